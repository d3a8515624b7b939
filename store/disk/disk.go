// Package disk keeps a partition's tables in Pebble.
//
// Pebble's own log is off, because the journal is the log. After a crash it
// holds some prefix of whole generations, and each says where to replay from.
package disk

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/wasmactor/wasmactor/internal/yield"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

// DB implements [state.Disk]. Get, Refresh and Close must take turns; the rest
// may run beside them.
type DB struct {
	tuning
	dir string
	fs  vfs.FS
	log *slog.Logger

	writing sync.Mutex // Taken before using.
	next    *successor

	using       sync.RWMutex // Keeps [DB.Rewrite] from replacing what follows.
	db          *pebble.DB   // Nil once closed.
	cache       *pebble.Cache
	compactions *scheduler

	damage   atomic.Pointer[error]
	setbacks setbacks
	points   points
}

// use runs work unless a [DB.Rewrite] has failed to open the new files.
func (d *DB) use(work func() error) error {
	d.using.RLock()
	defer d.using.RUnlock()
	if d.db == nil {
		return errors.Join(pebble.ErrClosed, d.Damage())
	}
	return work()
}

// Damage returns a [state.Failure] if Pebble has met a bad file. No read may
// ever touch it, yet compactions would fail on it until writes stall.
func (d *DB) Damage() error {
	if err := cmp.Or(d.setbacks.fatal.Load(), d.damage.Load()); err != nil {
		return state.Failure{Err: *err}
	}
	return nil
}

// Get implements [state.Disk]. It sees the writes before the last [DB.Refresh].
func (d *DB) Get(key []byte, found func([]byte)) error {
	return d.use(func() error { return d.get(key, found) })
}

func (d *DB) get(key []byte, found func([]byte)) error {
	it, err := d.points.runOf(d.db, key)
	if err != nil {
		return err
	}
	if !it.find(key) {
		return it.Error()
	}
	value, err := it.ValueAndErr()
	if err == nil {
		found(value)
	}
	return err
}

// Refresh shows Get the latest writes, and lets go of the files that it was reading.
func (d *DB) Refresh() {
	d.using.RLock()
	defer d.using.RUnlock()
	d.points.close()
}

// Scan implements [state.Disk]. With nil bounds it visits every row.
func (d *DB) Scan(from, to []byte, visit func(key, value []byte) bool) error {
	return d.use(func() error { return d.scan(from, to, visit) })
}

func (d *DB) scan(from, to []byte, visit func(key, value []byte) bool) (err error) {
	it, err := d.db.NewIter(&pebble.IterOptions{LowerBound: from, UpperBound: to})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, it.Close()) }()
	for ok := it.First(); ok; ok = it.Next() {
		value, err := it.ValueAndErr()
		if err != nil || !visit(it.Key(), value) {
			return err
		}
	}
	return nil
}

// Write stores a generation whose last commit ended the journal at mark.
func (d *DB) Write(g *state.Generation, mark record.Mark) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	if next := d.next; next != nil && next.err == nil {
		next.err = next.write(g, mark, next.has)
	}
	return d.use(func() error { return d.write(g, mark, nil) })
}

// write stores the changes to the keys that are wanted, or to all.
func (d *DB) write(g *state.Generation, mark record.Mark, wanted func(key []byte) bool) error {
	if err := d.wouldStall(); err != nil {
		return err
	}
	batch := d.db.NewBatchWithSize(g.Size(), pebble.WithMaxRetainedSizeBytes(ownMemtable/2))
	var pacer yield.Pacer
	put := func(key, value []byte) {
		if batch.Count()%64 == 0 { // A row takes little longer than a look at the clock.
			pacer.Step()
		}
		// A batch without an index has no way to fail here.
		switch {
		case wanted != nil && !wanted(key):
		case value == nil:
			_ = batch.Delete(key, nil)
		default:
			_ = batch.Set(key, value, nil)
		}
	}
	g.Writes(mark, put)
	g.CensusWrites(put)
	return errors.Join(batch.Commit(pebble.NoSync), batch.Close())
}

// Flush starts to make the writes so far survive a crash, which shortens the
// next start. The channel closes when that is done.
func (d *DB) Flush() (done <-chan struct{}, _ error) {
	d.writing.Lock() // Or a rewrite could close the database before the channel.
	defer d.writing.Unlock()
	return d.startFlush()
}

// Flushed waits for a [DB.Flush]. It gives up at a setback, since Pebble tries for ever.
func (d *DB) Flushed(ctx context.Context) error {
	before := d.setbacks.last.Load()
	done, err := d.Flush()
	for err == nil {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(setbackPause / 10):
		}
		if last := d.setbacks.last.Load(); last != before {
			err = last.err
		}
	}
	return err
}

func (d *DB) startFlush() (done <-chan struct{}, _ error) {
	err := d.use(func() (err error) {
		done, err = d.db.AsyncFlush()
		return err
	})
	return done, err
}

func await(ctx context.Context, flush func() (<-chan struct{}, error)) error {
	done, err := flush()
	if err != nil {
		return err
	}
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Clone makes a database in dir of what has been flushed. It shares this one's files, so its size costs nothing.
func (d *DB) Clone(dir string) error {
	return d.use(func() error { return d.db.Checkpoint(dir) })
}

// Size is about the bytes that the rows take on disk.
func (d *DB) Size() (size uint64) {
	_ = d.use(func() error { // A closed one says so when it is next read.
		// Pebble's count of local blob files leaves out those that it was opened with, and wraps round as they go.
		m := d.db.Metrics()
		size = m.DiskSpaceUsage() - m.BlobFiles.Local.LiveSize + m.BlobFiles.LiveSize
		return nil
	})
	return size
}

// Close closes the database, without flushing.
func (d *DB) Close() error {
	d.using.Lock()
	defer d.using.Unlock()
	return d.close()
}

func (d *DB) close() error {
	db := d.db
	if db == nil {
		return nil
	}
	d.points.close()
	d.db = nil
	return db.Close()
}
