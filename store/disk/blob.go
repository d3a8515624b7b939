package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/sstable/blob"
	"github.com/cockroachdb/pebble/v2/sstable/block"
	"github.com/cockroachdb/pebble/v2/sstable/colblk"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// blobFS finds damage to a blob file before Pebble does, which would panic, on any goroutine: if it
// cannot open one, or meets a bad block as it rewrites one. Other errors it passes on.
type blobFS struct {
	vfs.FS
	db *DB

	rewriting sync.Map // The paths that are about to be rewritten.
}

func isBlob(name string) bool { return strings.HasSuffix(name, ".blob") }

func (b *blobFS) Open(name string, opts ...vfs.OpenOption) (vfs.File, error) {
	if isBlob(name) {
		if err := b.check(name, false); err != nil {
			return nil, err
		}
	}
	return b.FS.Open(name, opts...)
}

// beginRewrite is called under Pebble's lock, so the reading is left to the Create that follows.
func (b *blobFS) beginRewrite(info pebble.BlobFileRewriteInfo) {
	b.rewriting.Store(b.pathOf(info.Input.DiskFileNum), nil)
}

// endRewrite keeps one that failed early from having its file looked for, once that has been deleted.
func (b *blobFS) endRewrite(info pebble.BlobFileRewriteInfo) {
	b.rewriting.Delete(b.pathOf(info.Input.DiskFileNum))
}

func (b *blobFS) pathOf(number fmt.Stringer) string {
	return b.PathJoin(b.db.dir, number.String()+".blob")
}

// checkAll is for a database that has just opened. Pebble misses only tables then, and
// later would panic without asking for a blob file that it did not see in the folder.
func (b *blobFS) checkAll(db *pebble.DB) (err error) {
	// Pebble may already be dropping deleted ranges. An iterator keeps the files of the version that it was made in.
	version := db.DebugCurrentVersion()
	keeper, err := db.NewIter(nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, keeper.Close()) }()
	if version != db.DebugCurrentVersion() {
		return b.checkAll(db)
	}
	for file := range version.BlobFiles.All() {
		path := b.pathOf(file.Physical.FileNum)
		if _, err := b.Stat(path); err != nil {
			return b.judge(path, err)
		}
	}
	return nil
}

func (b *blobFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if isBlob(name) {
		for path := range b.rewriting.Range {
			if err := b.check(path.(string), true); err != nil {
				return nil, err
			}
			b.rewriting.Delete(path)
		}
	}
	return b.FS.Create(name, category)
}

func (b *blobFS) check(path string, values bool) error {
	return b.judge(path, checkBlob(b.FS, path, values))
}

// judge notes damage, and returns an error that Pebble does not take for that.
func (b *blobFS) judge(path string, err error) error {
	if pebble.IsCorruptionError(err) || errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is damaged or missing", path)
		b.db.damage.Store(&err)
	}
	return err
}

// checkBlob reads a file's footer and, if asked, every block.
func checkBlob(from vfs.FS, path string, values bool) error {
	file, err := from.Open(path)
	if err != nil {
		return err
	}
	readable, err := sstable.NewSimpleReadable(file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	ctx := context.Background()
	r, err := blob.NewFileReader(ctx, readable, blob.FileReaderOptions{})
	if err != nil {
		_ = readable.Close() // It was only read.
		return err
	}
	defer r.Close()
	if !values {
		return nil
	}
	index, err := r.ReadIndexBlock(ctx, block.NoReadEnv, nil)
	if err != nil {
		return err
	}
	defer index.Release()
	const headerSize, offsetsColumn = 4, 1 // Pebble does not export its decoder of the index.
	var columns colblk.BlockDecoder
	columns.Init(index.BlockData(), headerSize)
	offsets := colblk.DecodeColumn(&columns, offsetsColumn, columns.Rows()+1, colblk.DataTypeUint, colblk.DecodeUnsafeUints)
	for i := range columns.Rows() {
		value, err := r.ReadValueBlock(ctx, block.NoReadEnv, nil, block.Handle{Offset: offsets.At(i), Length: offsets.At(i+1) - offsets.At(i) - block.TrailerLen})
		if err != nil {
			return err
		}
		value.Release()
	}
	return nil
}
