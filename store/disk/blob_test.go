package disk

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/wasmactor/wasmactor/store/entry"
)

// withBlob returns a database that has been opened anew, and its blob file, which has several blocks.
func withBlob(t *testing.T) (*DB, string) {
	t.Helper()
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	db, err := OpenToFill(dir, nil, log)
	for key := byte(0); key < 8 && err == nil; key++ {
		err = db.db.Set([]byte{key}, bytes.Repeat([]byte{key}, 4*largeValue), pebble.NoSync)
	}
	if err != nil || db.Flushed(context.Background()) != nil || db.Close() != nil {
		t.Fatal("it cannot be filled:", err)
	}
	blobs, _ := filepath.Glob(filepath.Join(dir, "*.blob"))
	if db, err = OpenToFill(dir, nil, log); err != nil || len(blobs) != 1 {
		t.Fatal(blobs, err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db, blobs[0]
}

func TestABlobFileThatCannotBeOpenedIsDamage(t *testing.T) {
	for name, harm := range map[string]func(string) error{"missing": os.Remove, "cut": func(path string) error { return os.Truncate(path, 100) }} {
		db, path := withBlob(t)
		if err := harm(path); err != nil {
			t.Fatal(err)
		}
		if err := db.Get([]byte{3}, func([]byte) {}); err == nil || db.Damage() == nil {
			t.Errorf("%s: a read gives %v, and the damage is %v", name, err, db.Damage())
		}
	}
}

func TestADatabaseThatLacksABlobFileDoesNotOpen(t *testing.T) {
	db, path := withBlob(t)
	if err := errors.Join(db.Close(), os.Remove(path)); err != nil {
		t.Fatal(err)
	}
	for name, open := range map[string]func(string, *slog.Logger) (*DB, error){
		"to examine": OpenToExamine,
		"to scan":    OpenToScan,
		"to write":   func(dir string, log *slog.Logger) (*DB, error) { return Open(dir, nil, entry.Whole, log) },
	} {
		for range 2 { // The first leaves no lock behind.
			if _, err := open(db.dir, db.log); err == nil || !strings.Contains(err.Error(), path+" is damaged or missing") {
				t.Fatalf("opening it %s gives %v", name, err)
			}
		}
	}
}

func TestNoRewriteOfADamagedBlobFileBegins(t *testing.T) {
	db, path := withBlob(t)
	sound, _ := os.ReadFile(path) // It has just been written.
	for _, at := range []int{-1, 0, len(sound) / 2, len(sound) * 3 / 4} {
		content := bytes.Clone(sound)
		if at >= 0 {
			content[at] ^= 1
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		blobs := &blobFS{FS: vfs.Default, db: db}
		blobs.rewriting.Store(path, nil)
		out, err := blobs.Create(filepath.Join(t.TempDir(), "next.blob"), vfs.WriteCategoryUnspecified)
		if (err == nil) != (at < 0) {
			t.Errorf("with a flipped bit at %d, it gives %v", at, err)
		} else if err == nil {
			_ = out.Close()
		}
	}
}
