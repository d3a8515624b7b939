package power

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/powerfs"
)

// A killed process leaves writes that the next one can read, though they are not on disk.
func TestWhatAKilledHostLeftUnsyncedIsNotTakenForStored(t *testing.T) {
	Parallel(t)
	s := busySite(t, 1)
	h, killed := s.hosts[0], make(chan struct{})
	kill := sync.OnceFunc(func() { h.Signal(syscall.SIGKILL); close(killed) })
	s.before(func(_ int, op powerfs.Op) error {
		if op.Kind == powerfs.Sync && strings.Contains(op.Path, "OBJ_modules") && s.counterIsWritten() {
			kill()
			return powerfs.ErrSkip
		}
		return nil
	})
	h.Do(t, "PUT", "/v1/types/counter/module", string(counter.Wasm)).Is(0)
	<-killed
	h.End(syscall.SIGKILL)
	s.hook.Store(nil)
	s.start()
	s.insist("PUT", "/v1/types/counter/module", string(counter.Wasm)).Has(`{"version":1}`)
	s.cut(powerfs.Loss{}, 0)
	s.start()
	h.TypeOf(t, counter).Fresh().Insist("add", `{"by":1}`).Replies(Value(1))
	s.check()
}

// counterIsWritten reports whether the counter's description has been written, which follows its chunks.
func (s *site) counterIsWritten() bool {
	for path, content := range powerfs.Images(powerfs.Loss{Keep: 1}, s.allDisks()...)[0].Files() {
		if strings.Contains(path, "OBJ_modules") && strings.Contains(content, fmt.Sprintf("%x", sha256.Sum256(counter.Wasm))) {
			return true
		}
	}
	return false
}
