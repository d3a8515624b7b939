package journal

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// JetStream keeps a description beside each store's blocks, and ignores a stream whose description is damaged.

var errUndescribed = errors.New("meta.inf or meta.sum is damaged or missing")

func readDescription(folder string) (d server.FileStreamInfo, _ error) {
	text, err := os.ReadFile(filepath.Join(folder, server.JetStreamMetaFile))
	sum, unread := os.ReadFile(filepath.Join(folder, server.JetStreamMetaFileSum))
	if err := errors.Join(unlessMissing(err), unlessMissing(unread)); err != nil {
		return d, err
	}
	if string(sum) != hex.EncodeToString(checksum(filepath.Base(folder), text)) {
		return d, fmt.Errorf("in %s, %w", folder, errUndescribed)
	}
	return d, json.Unmarshal(text, &d)
}

// checkDescription passes a stream that a crash left half made, or half deleted.
func checkDescription(folder string) error {
	if _, err := readDescription(folder); err != nil && holdsRecords(folder) {
		return err
	}
	return nil
}

// describeAnew writes the description that a stream is made with.
func describeAnew(folder string, clustered bool) error {
	s, name := new(Server), filepath.Base(folder)
	if clustered {
		s.cluster = new(member)
	}
	config := s.Stream(name).config()
	if name == moduleStream {
		config = s.modulesConfig()
	}
	d := server.FileStreamInfo{Created: time.Now().UTC()}
	text, err := json.Marshal(config)
	if err == nil {
		err = json.Unmarshal(text, &d.StreamConfig)
	}
	if err == nil {
		text, err = json.Marshal(d)
	}
	if err == nil {
		err = replaceContent(filepath.Join(folder, server.JetStreamMetaFile), text)
	}
	if err != nil {
		return err
	}
	return replaceContent(filepath.Join(folder, server.JetStreamMetaFileSum), hex.AppendEncode(nil, checksum(name, text)))
}
