package disk

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// No compaction is sure to rid Pebble of a row: it moves tables without reading them, lets blob
// files keep some garbage, and has keys in its manifest. A database that never held the row is.

const (
	// A step of the copy holds up writes, and so ends at either size.
	stepRows  = 2048
	stepBytes = 512 << 10
	// crowded is the number of layers at which the copy waits for compactions, well before Pebble would stall a write.
	crowded = 24

	nextSuffix, oldSuffix = "-next", "-old"
)

// successor is a database that has the rows below a key, and gets every write to those.
type successor struct {
	*DB
	below []byte
	whole bool
	err   error
}

func (s *successor) has(key []byte) bool { return s.whole || bytes.Compare(key, s.below) < 0 }

// Rewrite replaces the database's files with new ones that hold only its rows, while it is in use.
// It tells rest, which may end it, the bytes of each step. A crash leaves the old folder, the new one or none, and others
// whose names start with the folder's and a dash. There may be one at a time, and no [Bulk] or Close beside it.
func (d *DB) Rewrite(ctx context.Context, rest func(bytes int) error) (err error) {
	draft, old := d.dir+nextSuffix, d.dir+oldSuffix
	tidy := func() error { return errors.Join(d.fs.RemoveAll(draft), d.fs.RemoveAll(old)) }
	if err := tidy(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, tidy()) }()
	next := new(successor)
	if next.DB, err = OpenToFill(draft, d.fs, d.log); err != nil {
		return err
	}
	d.setSuccessor(next)
	defer func() {
		d.setSuccessor(nil)
		err = errors.Join(err, next.Close())
	}()
	for !next.whole {
		copied := 0
		if next.db.Metrics().Levels[0].Sublevels >= crowded {
			time.Sleep(10 * time.Millisecond)
		} else if copied, err = d.copyStep(next); err != nil {
			return err
		}
		if err := cmp.Or(rest(copied), ctx.Err()); err != nil {
			return err
		}
	}
	// Closing waits for compactions and flushes, so those are got out of the way while nobody waits.
	// Not for ever, since writes stall in the end while compactions are paused.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for _, db := range []*DB{next.DB, d} {
		resume, err := db.compactions.pause(ctx)
		if err != nil {
			return err
		}
		defer resume()
	}
	if err := d.flushWith(ctx, next); err != nil {
		return err
	}
	return d.changeOver(ctx, next, old)
}

func (d *DB) setSuccessor(next *successor) {
	d.writing.Lock()
	defer d.writing.Unlock()
	d.next = next
}

func (d *DB) copyStep(next *successor) (copied int, err error) {
	d.writing.Lock()
	defer d.writing.Unlock()
	batch, whole := next.db.NewBatch(), true
	err = d.Scan(bytes.Clone(next.below), nil, func(key, value []byte) bool {
		if whole = batch.Count() < stepRows && batch.Len() < stepBytes; whole {
			_ = batch.Set(key, value, nil) // A batch without an index has no way to fail here.
		} else {
			next.below = bytes.Clone(key)
		}
		return whole
	})
	next.whole, copied = whole, batch.Len()
	return copied, errors.Join(next.err, err, batch.Commit(pebble.NoSync), batch.Close())
}

func (d *DB) flushWith(ctx context.Context, next *successor) error {
	if err := await(ctx, next.startFlush); err != nil {
		return err
	}
	return await(ctx, d.startFlush)
}

// changeOver holds up writes for one flush, and reads while the folders are exchanged.
func (d *DB) changeOver(ctx context.Context, next *successor, old string) error {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	d.writing.Lock()
	defer d.writing.Unlock()
	d.next = nil
	if err := errors.Join(next.err, d.flushWith(ctx, next), next.Damage()); err != nil {
		return err
	}
	if err := next.Close(); err != nil {
		return err
	}
	return d.reopen(ctx, func() error {
		if err := d.fs.Rename(d.dir, old); err != nil {
			return err
		}
		return d.fs.Rename(next.dir, d.dir)
	})
}
