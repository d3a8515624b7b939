package datadir_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/store/datadir"
)

func TestOneHostAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "data")
	for range 2 {
		d, err := datadir.Open(path, "")
		if err != nil {
			t.Fatal(err)
		}
		if _, err := datadir.Open(path, ""); err == nil || !strings.Contains(err.Error(), "in use") {
			t.Errorf("a second Open gives %v", err)
		}
		if err := d.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestADirectoryThatWouldBeMisreadIsRefusedUnchanged(t *testing.T) {
	for _, tc := range []struct{ file, text, want string }{
		{"format.json", `{"format":3,"mode":"standalone","name":"a"}`, "upgrade wasmactord"},
		{"format.json", `{"format":1,"mode":"cluster","name":"a"}`, "standalone host"},
		{"format.json", `{"form`, "cannot read"},
		{"state/thesis.txt", "somebody's own", "choose an empty directory"},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, tc.file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(tc.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := datadir.Open(dir, ""); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("with %s: got %v, want %q", tc.text, err, tc.want)
		}
		if text, _ := os.ReadFile(path); string(text) != tc.text {
			t.Errorf("%s became %q", tc.file, text)
		}
	}
}
