package disk

import (
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/wasmactor/wasmactor/internal/yield"
)

// yieldingFS makes flushes and compactions give way to requests, between the blocks that they write.
type yieldingFS struct{ vfs.FS }

func (fs yieldingFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.FS.Create(name, category)
	if err != nil {
		return nil, err
	}
	return yieldingFile{file}, nil
}

type yieldingFile struct{ vfs.File }

func (f yieldingFile) Write(b []byte) (int, error) {
	yield.Every(yield.Slice)
	return f.File.Write(b)
}

// rowPace is [yield.Every] for work on rows, each of which takes less time than a look at the clock.
type rowPace uint8

func (p *rowPace) step() {
	if *p++; *p == 0 {
		yield.Every(yield.Slice)
	}
}
