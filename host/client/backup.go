package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/wasmactor/wasmactor/store/backup"
)

// backupSilence is how long a host may send nothing. It may wait two minutes before it starts.
const backupSilence = 3 * time.Minute

// Backup copies to out a consistent backup of the whole cluster or, after an earlier one's manifest, an
// increment of that. It checks every byte, so after nil the backup is whole. The client's time limit does not apply.
func (c *Client) Backup(ctx context.Context, out io.Writer, after *backup.Manifest) (_ *backup.Manifest, err error) {
	r := request{method: http.MethodPost, path: apiPath("backup")}
	if after != nil {
		if r.body, err = json.Marshal(after); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(backupSilence, func() { cancel(fmt.Errorf("nothing was copied for %s", backupSilence)) })
	defer silence.Stop()
	unlimited := *c.HTTP
	unlimited.Timeout = 0
	resp, err := c.open(ctx, &unlimited, r)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	m, err := backup.Check(ctx, &copying{resp.Body, out, silence})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// copying writes what is read from it.
type copying struct {
	from    io.Reader
	to      io.Writer
	silence *time.Timer
}

func (c *copying) Read(b []byte) (int, error) {
	c.silence.Reset(backupSilence)
	n, err := c.from.Read(b)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the host closed the connection before the backup's end; try again, or try another host")
	}
	if _, failed := c.to.Write(b[:n]); failed != nil {
		return 0, failed
	}
	return n, err
}
