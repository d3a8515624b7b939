package replica

import (
	"context"
	"errors"
	"os"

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

// Clone makes a folder of all that is written, as for a half once [Progress.Closed]. It may be called from any goroutine.
func (r *Replica) Clone(ctx context.Context, dir string) error {
	if err := r.Disk.Flushed(ctx); err != nil {
		return err
	}
	return build(dir, r.Disk.Clone)
}

// shedding lets one half at a time in this process remove the other half's rows.
var shedding = make(chan struct{}, 1)

func (r *Replica) startShedding() {
	ctx, cancel := context.WithCancel(context.Background())
	r.shed, r.stopShed = make(chan struct{}), cancel
	go func() {
		defer close(r.shed)
		if r.Half {
			r.shedErr = r.shedGently(ctx)
		}
	}()
}

func (r *Replica) shedGently(ctx context.Context) error {
	select {
	case shedding <- struct{}{}:
		defer func() { <-shedding }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return r.view(ctx, func(view pacedDisk) error {
		out := r.Disk.Bulk()
		return errors.Join(state.Shed(view, r.Range, pacedEraser{out, view.throttle}), out.Close())
	})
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
