package journal_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wasmactor/wasmactor/store/record"
)

func TestAStreamThatACrashLeftHalfMadeKeepsItsLaterRecords(t *testing.T) {
	dir := t.TempDir()
	t.Run("made", func(t *testing.T) { check(t, start(t, dir).CreateStream(t.Context(), "P0")) })
	check(t, os.Remove(filepath.Join(dir, "journal/jetstream/WASMACTOR/streams/P0/meta.sum")))
	t.Run("made again", func(t *testing.T) { write(t, start(t, dir), "kept") })
	if got, err := replay(t, start(t, dir), record.Mark{}); !slices.Equal(got, []string{"kept"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
