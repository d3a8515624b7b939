package watch

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestSavesAreSeenAndNoiseIsNot(t *testing.T) {
	t.Chdir(t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	write := func(name string) {
		t.Helper()
		must(os.MkdirAll(filepath.Dir(name), 0o755))
		must(os.WriteFile(name, []byte("package main"), 0o644))
	}
	f, err := New(".", []string{"data", ""}, nil)
	must(err)
	defer f.Close()
	changesWithin := func(d time.Duration) bool {
		ctx, cancel := context.WithTimeout(t.Context(), d)
		defer cancel()
		return f.Wait(ctx) == nil
	}

	for _, name := range []string{"data/journal/1.blk", ".git/index", ".main.go.swp", "main.go~", "dev.log", "out.wasm"} {
		write(name)
	}
	if changesWithin(3 * quiet) {
		t.Fatal("files that are not sources counted as a save")
	}

	byRename := func() { write(".main.go.new"); must(os.Rename(".main.go.new", "main.go")) }
	for _, save := range []struct {
		name string
		do   func()
	}{
		{"a write", func() { write("main.go") }},
		{"a rename", byRename},
		{"a second rename", byRename},
		{"a new folder", func() { write("a/b/lib.go") }},
		{"a write in the new folder", func() { write("a/b/lib.go") }},
		{"a removal", func() { must(os.Remove("main.go")) }},
	} {
		save.do()
		if !changesWithin(10 * time.Second) {
			t.Fatalf("%s was not seen", save.name)
		}
	}
}
