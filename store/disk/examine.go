package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// unlockedFS spares a folder the lock file, which Pebble writes even when it only reads.
type unlockedFS struct{ vfs.FS }

func (unlockedFS) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

// OpenToExamine opens a database without writing anything. The caller must keep hosts away.
func OpenToExamine(dir string, log *slog.Logger) (*DB, error) {
	return open(dir, unlockedFS{vfs.Default}, tuning{cacheSize: scanCache, memtable: ownMemtable, readOnly: true}, log)
}

// Examine reads every row for put, and then every block of every table, since a scan passes over their filters.
func (d *DB) Examine(put func(key, value []byte) error) (refused error) {
	err := d.Scan(nil, nil, func(key, value []byte) bool {
		refused = put(key, value)
		return refused == nil
	})
	if err := cmp.Or(refused, d.Damage(), err); err != nil {
		return err
	}
	levels, err := d.db.SSTables()
	for _, level := range levels {
		for _, table := range level {
			path := d.fs.PathJoin(d.dir, table.BackingSSTNum.String()+".sst")
			if err := d.checkTable(path); err != nil {
				return fmt.Errorf("%s is damaged: %w", path, err)
			}
		}
	}
	return err
}

func (d *DB) checkTable(path string) error {
	file, err := d.fs.Open(path)
	if err != nil {
		return err
	}
	readable, err := sstable.NewSimpleReadable(file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	table, err := sstable.NewReader(context.Background(), readable, sstable.ReaderOptions{})
	if err != nil {
		return errors.Join(err, readable.Close())
	}
	return errors.Join(table.ValidateBlockChecksums(), table.Close())
}
