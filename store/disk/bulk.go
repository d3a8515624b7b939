package disk

import (
	"errors"

	"github.com/cockroachdb/pebble/v2"
)

// bulkSize is how much a [Bulk] writes at a time.
const bulkSize = 1 << 20

// Bulk writes any number of rows in order, though not as one. It implements [state.Eraser].
type Bulk struct{ batch *pebble.Batch }

// Bulk returns a writer, which must be closed.
func (d *DB) Bulk() *Bulk { return &Bulk{d.db.NewBatch()} }

// Put sets a key.
func (b *Bulk) Put(key, value []byte) error { return b.added(b.batch.Set(key, value, nil)) }

// Remove removes a key.
func (b *Bulk) Remove(key []byte) error { return b.added(b.batch.Delete(key, nil)) }

// RemoveRange removes the keys in [from, to).
func (b *Bulk) RemoveRange(from, to []byte) error { return b.added(b.batch.DeleteRange(from, to, nil)) }

func (b *Bulk) added(err error) error {
	// A memtable spends far more on a small row than its bytes.
	const rowOverhead = 64
	if err != nil || b.batch.Len()+rowOverhead*int(b.batch.Count()) < bulkSize {
		return err
	}
	if err := b.batch.Commit(pebble.NoSync); err != nil {
		return err
	}
	b.batch.Reset()
	return nil
}

// Close writes the rest.
func (b *Bulk) Close() error { return errors.Join(b.batch.Commit(pebble.NoSync), b.batch.Close()) }
