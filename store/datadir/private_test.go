//go:build unix

package datadir

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestOtherUsersAreKeptOutOfTheStateFolder(t *testing.T) {
	path := t.TempDir()
	state := filepath.Join(path, "state")
	if err := errors.Join(os.Mkdir(state, 0o700), os.Chmod(state, 0o755)); err != nil {
		t.Fatal(err)
	}
	d, err := Open(path, "")
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	if info, err := os.Stat(state); err != nil || info.Mode().Perm() != 0o700 {
		t.Fatalf("the state folder is %v (%v), want mode 0700", info, err)
	}
}
