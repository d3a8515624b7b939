package replica

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasmactor/wasmactor/store/disk"
)

// rewriteReserve is the free space at which a rewrite gives up, since Pebble would wait for ever on a full disk.
const rewriteReserve = 64 << 20

// rewriting is the latest rewrite since Open.
type rewriting struct {
	sync.Mutex
	from   uint64 // The disk had reached this position when it began.
	copied atomic.Uint64
	cancel context.CancelFunc
	done   chan struct{} // Closed when err is set.
	err    error
}

func (w *rewriting) stop() {
	w.Lock()
	defer w.Unlock()
	if w.done != nil {
		w.cancel()
		<-w.done
	}
}

// Rewrite sees to it that the folder's files hold nothing that had been removed by a position, which the disk must
// have reached, after [Replica.HasShed]. It does not wait: call it until it is done, from any goroutine, but not after Close.
func (r *Replica) Rewrite(position uint64) (done bool, copied uint64, err error) {
	w := &r.rewriting
	w.Lock()
	defer w.Unlock()
	if w.done != nil {
		select {
		case <-w.done:
		default:
			return false, w.copied.Load(), nil
		}
		if err = w.err; w.from >= position { // An earlier one's failure says nothing of this one.
			if err != nil {
				w.done = nil
			}
			return err == nil, w.copied.Load(), err
		}
	}
	reserve := min(r.Disk.Size(), rewriteReserve)
	if err := r.RoomForCopy(); err != nil {
		return false, 0, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended, resumed := make(chan struct{}), time.Now()
	w.from, w.cancel, w.done = r.position.Load(), cancel, ended
	w.copied.Store(0)
	go func() {
		defer close(ended)
		defer cancel()
		w.err = r.Disk.Rewrite(ctx, func(bytes int) error {
			w.copied.Add(uint64(bytes))
			// Twice as long as it worked, since flushes and compactions follow.
			time.Sleep(min(2*time.Since(resumed), 20*spell))
			resumed = time.Now()
			return r.needFree(reserve)
		})
	}()
	return false, 0, nil
}

// RoomForCopy returns an error if a copy of the state could fill the disk.
func (r *Replica) RoomForCopy() error { return r.needFree(r.Disk.Size()) }

func (r *Replica) needFree(size uint64) error {
	free, err := disk.Free(r.Dir)
	if err == nil && free < size {
		err = fmt.Errorf("a copy of %s could fill the disk; free %d bytes at least", r.Dir, size-free)
	}
	return err
}

// removeLeftovers deletes the views and drafts that a crash left beside the folder. If one stays, the next of its kind says so.
func (r *Replica) removeLeftovers() {
	parent, name := filepath.Split(r.Dir)
	beside, _ := os.ReadDir(parent)
	for _, f := range beside {
		if strings.HasPrefix(f.Name(), name+"-") || f.Name() == name+DraftSuffix {
			_ = os.RemoveAll(filepath.Join(parent, f.Name()))
		}
	}
}
