package disk

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wasmactor/wasmactor/store/state"
)

const (
	// slimAbove is the size of memtables that is worth a reopening, and slimPatience how long writes may wait for one to begin.
	slimAbove    = 2 << 20
	slimPatience = 100 * time.Millisecond
)

// Slim gives back the memory that a burst of work has left: the cached blocks, and memtables that
// have grown, which Pebble never shrinks. A database that is still busy keeps the latter.
func (d *DB) Slim() {
	grown := false
	_ = d.use(func() error { // A closed one holds nothing.
		d.cache.Reserve(int(d.cache.MaxSize()))()
		grown = d.db.Metrics().MemTable.Size > slimAbove
		return nil
	})
	d.writing.Lock()
	defer d.writing.Unlock()
	if !grown || d.next != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), slimPatience)
	defer cancel()
	resume, err := d.compactions.pause(ctx) // Closing would wait for one.
	if err != nil {
		return
	}
	defer resume()
	if await(ctx, d.startFlush) == nil {
		_ = d.reopen(ctx, func() error { return nil }) // [DB.Damage] tells of one that does not open.
	}
}

// reopen holds up reads while the database is closed. It needs d.writing, and all that was written to be flushed.
func (d *DB) reopen(ctx context.Context, meanwhile func() error) error {
	// Lock would bar new readers, and so a Get within a Scan that it waits for.
	for !d.using.TryLock() {
		if time.Sleep(50 * time.Microsecond); ctx.Err() != nil {
			return fmt.Errorf("a read of %s does not end: %w", d.dir, ctx.Err())
		}
	}
	defer d.using.Unlock()
	if d.db == nil {
		return errors.New("the database has been closed")
	}
	err := d.close()
	if err == nil {
		err = meanwhile()
	}
	if err == nil {
		err = d.open()
	}
	if err != nil {
		d.damage.Store(&err)
		return state.Failure{Err: err}
	}
	return nil
}
