package journal

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/wasmactor/wasmactor/internal/durable"
)

// keepOnly leaves a stopped store with just its sound messages in a span. If aside is
// not empty, the blocks that change are kept there as they were. It can be cut short and repeated.
func (s *survey) keepOnly(keep span, aside string) error {
	if err := remove(filepath.Join(s.folder, indexFile)); unlessMissing(err) != nil {
		return err
	}
	blocks := slices.Clone(s.blocks)
	if keep.first <= s.head().first { // From the end inwards, so that what is left at any time has no new gap.
		slices.Reverse(blocks)
	}
	for _, block := range blocks {
		if err := s.keepInBlock(block, keep, aside); err != nil {
			return err
		}
	}
	return nil
}

// emptyAfter leaves a stopped store with no messages, and to go on after a sequence. It too can be cut short and repeated.
func (s *survey) emptyAfter(seq uint64) error {
	if err := errors.Join(durable.MkdirAll(s.folder), s.keepOnly(span{}, "")); err != nil {
		return err
	}
	last := slices.Max(append([]uint64{1}, s.blocks...))
	return replaceContent(blockPath(s.folder, last), tombstone(s.name, last, seq))
}

func (s *survey) keepInBlock(block uint64, keep span, aside string) error {
	wanted := func(e blockEntry) bool {
		seq := e.seq &^ (tombstoneBit | erasedBit)
		return seq >= keep.first && seq <= keep.last
	}
	var kept int64
	size, err := siftBlock(s.folder, s.name, block, func(e blockEntry, _ io.ReaderAt) bool {
		if wanted(e) {
			kept += e.size
		}
		return true
	})
	if err != nil || kept == size {
		return err
	}
	path := blockPath(s.folder, block)
	if aside != "" {
		_ = os.Link(path, filepath.Join(aside, filepath.Base(path))) // It is only for an operator's last resort.
	}
	if kept == 0 {
		return remove(path)
	}
	return replaceFile(path, func(out io.Writer) (err error) {
		_, unread := siftBlock(s.folder, s.name, block, func(e blockEntry, file io.ReaderAt) bool {
			if wanted(e) {
				_, err = io.Copy(out, io.NewSectionReader(file, e.offset, e.size))
			}
			return err == nil
		})
		return errors.Join(err, unread)
	})
}

// replaceFile leaves the old file or the new one, whenever the power fails.
func replaceFile(path string, write func(io.Writer) error) error {
	draft, err := os.OpenFile(path+".tmp", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(draft)
	if err := errors.Join(write(out), out.Flush(), draft.Sync(), draft.Close()); err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return durable.Rename(draft.Name(), path)
}

func replaceContent(path string, content []byte) error {
	return replaceFile(path, func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	})
}

func remove(path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	return durable.SyncFolder(filepath.Dir(path))
}
