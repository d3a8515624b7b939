package disk

import (
	"bytes"
	"errors"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/wasmactor/wasmactor/store/entry"
)

// Splits, checkpoints and rehearsals read clones, also after the original has gone.
func TestACloneHasWhatWasFlushedAndOutlastsItsOriginal(t *testing.T) {
	dir, log, large := t.TempDir(), slog.New(slog.DiscardHandler), bytes.Repeat([]byte("v"), 2*largeValue)
	must := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	original, err := Open(filepath.Join(dir, "original"), nil, entry.Whole, log)
	must(err)
	rows := original.Bulk()
	must(rows.Put([]byte("a"), large), rows.Put([]byte("b"), large), rows.Close(), original.Flushed(t.Context()))
	rows = original.Bulk()
	must(rows.RemoveRange([]byte("b"), []byte("c")), rows.Close(), original.Flushed(t.Context()))
	rows = original.Bulk()
	must(rows.Put([]byte("unflushed"), large), rows.Close())
	must(original.Clone(filepath.Join(dir, "clone")), original.Close(), vfs.Default.RemoveAll(original.dir))

	clone, err := OpenToScan(filepath.Join(dir, "clone"), log)
	must(err)
	defer clone.Close()
	var keys []byte
	must(clone.Scan(nil, nil, func(key, value []byte) bool {
		if keys = append(keys, key...); !bytes.Equal(value, large) {
			t.Errorf("%s has %d bytes", key, len(value))
		}
		return true
	}))
	if blobs, _ := filepath.Glob(filepath.Join(clone.dir, "*.blob")); string(keys) != "a" || len(blobs) == 0 {
		t.Errorf("the clone has the keys %q and the blob files %q", keys, blobs)
	}
	// Pebble never lowers a folder's format, so a higher one would shut out the release before.
	if got := clone.db.FormatMajorVersion(); got != pebble.FormatMajorVersion(24) {
		t.Errorf("the format is %d", got)
	}
}
