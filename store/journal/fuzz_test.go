package journal

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/wasmactor/wasmactor/internal/fuzz"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/internal/wire"
)

// filesOfJetStream returns the block of a stream of four records, and the index that was saved after two.
func filesOfJetStream(f *testing.F) (block, stale []byte) {
	dir, err := datadir.Open(f.TempDir(), "")
	if err != nil {
		f.Fatal(err)
	}
	defer dir.Close()
	folder := blocksFolder(dir.Journal(), "P0")
	for round := range 2 {
		stale, _ = os.ReadFile(filepath.Join(folder, indexFile)) // At first there is none.
		if err := Load(f.Context(), Config{Dir: dir, Logger: slog.New(slog.DiscardHandler)}, func(l *Loader) error {
			err := l.Start(f.Context(), "P0", 0)
			for n := 0; n < 2 && err == nil; n++ {
				err = l.Record("P0", []byte("a record"), n == round)
			}
			return err
		}); err != nil {
			f.Fatal(err)
		}
	}
	if block, err = os.ReadFile(blockPath(folder, 1)); err != nil || len(stale) == 0 {
		f.Fatalf("JetStream left an index of %d bytes; %v", len(stale), err)
	}
	return block, stale
}

// FuzzBlockAndIndex makes the index's checksum right, and has the index extended over the block.
func FuzzBlockAndIndex(f *testing.F) {
	block, stale := filesOfJetStream(f)
	f.Add(block, stale)
	f.Add(block[:len(block)-3], stale)
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, block, saved []byte) {
		var x index
		fuzz.InProportion(t, len(saved), func() { x.code(&wire.Coder{Buf: saved, Reading: true}) })
		path := blockPath(folder, 1)
		for name, content := range map[string][]byte{path: block, filepath.Join(folder, indexFile): x.file("P0")} {
			if err := os.WriteFile(name, content, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		fuzz.InProportion(t, len(block)+len(saved), func() {
			var whole int64
			left, err := walkBlock(path, func(e blockEntry) bool {
				_, _ = checksumOf(e, folder, "P0", 1) // It need only not panic.
				whole += e.size
				return true
			})
			if err != nil || left < 0 || whole+left != int64(len(block)) {
				t.Errorf("of %d bytes, %d are whole entries and %d are left; %v", len(block), whole, left, err)
			}
			_ = updateIndex(folder, "P0") // It may refuse.
			if now, err := os.ReadFile(path); err != nil || !bytes.HasPrefix(block, now) || int64(len(now)) < whole {
				t.Errorf("the block had %d bytes of whole entries, and now has %d; %v", whole, len(now), err)
			}
		})
	})
}

func FuzzPack(f *testing.F) {
	f.Add(new(Log).pack(bytes.Repeat([]byte("order/42 paid "), 20)))
	f.Fuzz(func(t *testing.T, b []byte) {
		if again, err := unpack(new(Log).pack(b), 1); len(b) > 0 && (err != nil || !bytes.Equal(again, b)) {
			t.Errorf("it comes back as %x, %v", again, err)
		}
		// Five bytes of S2 can rightly stand for 16 MB, so only a record's checksum vouches for the length.
		if size, _ := s2.DecodedLen(b); size <= 1<<20 {
			if commit, err := unpack(b, 1); err == nil && len(commit) != size {
				t.Errorf("it unpacks to %d bytes, and says %d", len(commit), size)
			}
		}
	})
}
