package replica

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/wasmactor/wasmactor/store/disk"
	"github.com/wasmactor/wasmactor/store/state"
)

// Work that walks a whole partition rests as long as it works, in spells so short that no commit waits for a core.
const (
	spell     = time.Millisecond
	rowsALook = 256
)

func (r *Replica) viewDir() string { return r.Dir + "-view" }

// view lets walk read the state as it is on disk now. It reads a clone, since
// a walk through the partition's own database would fill and flush its cache.
func (r *Replica) view(ctx context.Context, walk func(pacedDisk) error) (err error) {
	defer func() { err = cmp.Or(ctx.Err(), errors.Join(err, os.RemoveAll(r.viewDir()))) }()
	if err := r.Clone(ctx, r.viewDir()); err != nil {
		return err
	}
	db, err := disk.OpenToScan(r.viewDir(), r.Logger)
	if err != nil {
		return err
	}
	return errors.Join(walk(pacedDisk{db, &throttle{ctx: ctx, resumed: time.Now()}}), db.Close())
}

// A throttle puts a walk to sleep between its spells, even on an idle host.
type throttle struct {
	ctx     context.Context
	rows    int
	resumed time.Time
}

// row returns an error once the work should end.
func (t *throttle) row() error {
	if t.rows++; t.rows%rowsALook != 0 {
		return nil
	}
	if worked := time.Since(t.resumed); worked > spell {
		time.Sleep(min(worked, 2*spell)) // Any longer was spent waiting.
		t.resumed = time.Now()
	}
	return t.ctx.Err()
}

type pacedDisk struct {
	state.Disk
	*throttle
}

func (d pacedDisk) Scan(from, to []byte, visit func(key, value []byte) bool) (ended error) {
	err := d.Disk.Scan(from, to, func(key, value []byte) bool {
		ended = d.row()
		return ended == nil && visit(key, value)
	})
	return cmp.Or(err, ended)
}

type pacedEraser struct {
	state.Eraser
	*throttle
}

func (e pacedEraser) Remove(key []byte) error { return cmp.Or(e.Eraser.Remove(key), e.row()) }
