// Package wholefile writes a large, private file whole or not at all.
package wholefile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/wasmactor/wasmactor/internal/durable"
)

// syncEvery keeps one long fsync at the end from holding up a journal on the same disk.
const syncEvery = 32 << 20

// Write lets fill write a file of mode 0600, which takes the place of any at path once all of it is on disk.
func Write(path string, fill func(io.Writer) error) (size int64, _ error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if old, err := os.Lstat(path); err == nil && !old.Mode().IsRegular() {
		return 0, fmt.Errorf("%s is not a plain file; name a file, or - for standard output", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.partial")
	if err != nil {
		return 0, fmt.Errorf("cannot write %s: %w", path, err)
	}
	d := &draft{file: file}
	if err = fill(d); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return 0, errors.Join(err, os.Remove(file.Name()))
	}
	return d.size, durable.SyncFolder(filepath.Dir(path))
}

type draft struct {
	file         *os.File
	size, synced int64
}

func (d *draft) Write(b []byte) (int, error) {
	n, err := d.file.Write(b)
	if d.size += int64(n); err == nil && d.size-d.synced >= syncEvery {
		d.synced, err = d.size, d.file.Sync()
	}
	return n, err
}
