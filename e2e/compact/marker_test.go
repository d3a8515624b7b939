package compact

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// A marker is random text. However a block is compressed, its first copy there is stored as it is, but for
// a chance match of a few bytes. So a search for each of its parts needs to decode nothing.
type marker string

func newMarker() marker { return marker(rand.Text() + rand.Text()) }

func (m marker) in(h *Host) (paths []string) {
	const part = 13
	_ = filepath.WalkDir(h.Dir, func(path string, _ fs.DirEntry, _ error) error { // Files come and go.
		content, _ := os.ReadFile(path)
		for at := 0; at < len(m); at += part {
			if bytes.Contains(content, []byte(m[at:at+part])) {
				paths = append(paths, path)
				break
			}
		}
		return nil
	})
	return paths
}

// reaches waits until the marker is in the journal and in the state of each host.
func (m marker) reaches(t *testing.T, hosts ...*Host) {
	t.Helper()
	for _, h := range hosts {
		Eventually(t, func() error {
			found := strings.Join(m.in(h), " ")
			if strings.Contains(found, ".blk") && strings.Contains(found, ".sst") {
				return nil
			}
			time.Sleep(300 * time.Millisecond) // A search reads the modules too.
			return fmt.Errorf("the marker is only in %q", found)
		})
	}
}

func (m marker) isGone(t *testing.T, hosts ...*Host) {
	t.Helper()
	for _, h := range hosts {
		if found := m.in(h); found != nil {
			t.Fatalf("the marker is still in %q", found)
		}
	}
}

// store puts the marker in a secret, which every journal has, and in an actor's id, commands, events, replies, mail and feed.
func (m marker) store(t *testing.T, h *Host) {
	t.Helper()
	h.Insist(t, "PUT", m.endpoint(), ToJSON(Object{"url": "http://127.0.0.1:1/never-called", "headers": Object{"X-Key": m}})).Is(200)
	h.Insist(t, "PUT", "/v1/subscriptions/unread", `{"source":{"type":"probe"},"sink":{"pull":{}}}`).Has(`{"name":"unread"}`)
	for _, a := range m.actors(t, h) {
		a.Insist("append", Value(m), Key(string(m))).Is(200)
		a.Insist("echo", Value(m), Key("echo")).Is(200)
		a.Insist("append", Value(m), Key("later"), Async, Param("delay", "1h")).Is(202)
	}
}

// actors are enough to be in most partitions.
func (m marker) actors(t *testing.T, h *Host) (all []Actor) {
	for i := range 6 {
		all = append(all, h.TypeOf(t, probe).Actor(fmt.Sprint(m, i)))
	}
	return all
}

func (m marker) erase(t *testing.T, h *Host) {
	t.Helper()
	h.Insist(t, "DELETE", m.endpoint(), "").Is(204)
	for _, a := range m.actors(t, h) {
		h.Insist(t, "DELETE", a.Path(""), "").Is(204)
	}
}

func (m marker) endpoint() string { return "/v1/endpoints/e" + strings.ToLower(string(m[:8])) }
