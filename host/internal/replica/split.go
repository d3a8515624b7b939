package replica

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/wasmactor/wasmactor/store/state"
)

// DraftSuffix ends the name of a folder that is still being made.
const DraftSuffix = ".new"

// build lets fill make a folder under another name, so that a crash leaves all of it or none.
func build(dir string, fill func(draft string) error) error {
	draft := dir + DraftSuffix
	err := os.RemoveAll(draft)
	if err == nil {
		err = fill(draft)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(draft))
	}
	return os.Rename(draft, dir)
}

// Bequeath gives a half its folder, once [Progress.Closed]. It may be called from any goroutine.
func (r *Replica) Bequeath(ctx context.Context, dir string) error {
	if err := flushed(ctx, r.Disk); err != nil {
		return err
	}
	return build(dir, r.Disk.Clone)
}

// startShedding removes the other half's rows, resting twice as long as it works.
func (r *Replica) startShedding() {
	ctx, cancel := context.WithCancel(context.Background())
	if r.shed, r.stopShed = make(chan struct{}), cancel; !r.Half {
		close(r.shed)
		return
	}
	var resumed time.Time
	rest := func(length time.Duration) error {
		select {
		case <-time.After(length):
		case <-ctx.Done():
		}
		resumed = time.Now()
		return ctx.Err()
	}
	go func() {
		defer close(r.shed)
		// Callers are waiting for the half to open.
		if r.shedErr = rest(Beat / 2); r.shedErr == nil {
			out := r.Disk.Bulk(func() error { return rest(min(2*time.Since(resumed), Beat)) })
			view := r.Disk.View()
			r.shedErr = errors.Join(state.Shed(view, r.Range, out), out.Close(), view.Close())
		}
	}()
}

// HasShed reports whether the disk holds only the partition's own rows. It may be called from any goroutine.
func (r *Replica) HasShed() bool {
	select {
	case <-r.shed:
		return r.shedErr == nil
	default:
		return false
	}
}
