package disk

import (
	"errors"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// openPebble is [pebble.Open], which would never return if it could not write its manifest. So from the
// first write that fails, all seem to work and none is done, as after a crash; and then the database is closed.
func openPebble(dir string, opts *pebble.Options) (*pebble.DB, error) {
	fs := &openingFS{FS: opts.FS}
	opts.FS = fs
	db, err := pebble.Open(dir, opts)
	if failure := fs.failure.Load(); failure != nil {
		if err == nil {
			err = db.Close()
		}
		return nil, errors.Join(*failure, err)
	}
	fs.open.Store(true)
	return db, err
}

type openingFS struct {
	vfs.FS
	open    atomic.Bool
	failure atomic.Pointer[error]
}

func (fs *openingFS) change(do func() error) error {
	if fs.open.Load() {
		return do()
	}
	if fs.failure.Load() == nil {
		if err := do(); err != nil {
			fs.failure.Store(&err)
		}
	}
	return nil
}

func (fs *openingFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if fs.open.Load() {
		return fs.FS.Create(name, category)
	}
	file := vfs.NewMemFile(nil)
	err := fs.change(func() error {
		made, err := fs.FS.Create(name, category)
		if err == nil {
			file = made
		}
		return err
	})
	return openingFile{file, fs}, err
}

func (fs *openingFS) Rename(from, to string) error {
	return fs.change(func() error { return fs.FS.Rename(from, to) })
}

func (fs *openingFS) Remove(name string) error {
	if fs.failure.Load() != nil {
		return nil
	}
	return fs.FS.Remove(name)
}

type openingFile struct {
	vfs.File
	fs *openingFS
}

func (f openingFile) Write(b []byte) (int, error) {
	if f.fs.open.Load() {
		return f.File.Write(b)
	}
	return len(b), f.fs.change(func() error {
		_, err := f.File.Write(b)
		return err
	})
}

func (f openingFile) Sync() error     { return f.fs.change(f.File.Sync) }
func (f openingFile) SyncData() error { return f.fs.change(f.File.SyncData) }
