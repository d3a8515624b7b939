package disk

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/wasmactor/wasmactor/internal/yield"
)

// yieldingFS makes flushes and compactions give way to requests, between the blocks of their tables.
type yieldingFS struct{ vfs.FS }

func (fs yieldingFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.FS.Create(name, category)
	if err != nil || !strings.HasSuffix(name, ".sst") {
		return file, err
	}
	return &yieldingFile{File: file}, nil
}

type yieldingFile struct {
	vfs.File
	pacer yield.Pacer
}

func (f *yieldingFile) Write(b []byte) (int, error) {
	f.pacer.Step()
	return f.File.Write(b)
}
