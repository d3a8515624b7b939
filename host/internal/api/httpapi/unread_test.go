package httpapi

import (
	"bufio"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wasmactor/wasmactor/internal/machine"
)

func TestWhileManyAnswersAreUnreadOnlyThoseWhoReadKeepTheirs(t *testing.T) {
	others := machine.Scale[int64](maxUnread) - 1
	t.Run("reading", func(t *testing.T) {
		slowly(t, func(t *testing.T, client *slow) {
			client.server.unread.Add(others)
			client.send(post("/large", 0), "", 0, 0)
			res, err := http.ReadResponse(bufio.NewReader(client), nil)
			must(t, err)
			for range largeAnswer / writeStride {
				time.Sleep(time.Second / 2)
				_, err := io.CopyN(io.Discard, res.Body, writeStride)
				must(t, err)
			}
			if synctest.Wait(); client.server.unread.Load() != others {
				t.Error("the answer still counts as unread")
			}
		})
	})
	t.Run("not reading", func(t *testing.T) {
		slowly(t, func(t *testing.T, client *slow) {
			client.server.unread.Add(others)
			client.send(post("/large", 0), "", 0, 0)
			_, err := io.CopyN(io.Discard, client, smallBody)
			must(t, err)
			client.isDropped(2 * time.Second)
		})
	})
}
