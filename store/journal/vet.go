package journal

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/store/record"
)

// JetStream cuts a block off where it finds damage, sound records and all. It also trusts the sequence numbers
// in a block before it has checked them, and fills a gap one number at a time: one flipped bit can take all the
// machine's memory. So the blocks that it is about to load are looked at first.
const harmlessGap = 1 << 20

func streamsFolder(dir string) string { return filepath.Join(dir, "jetstream", account, "streams") }

func blocksFolder(dir, stream string) string {
	return filepath.Join(streamsFolder(dir), stream, "msgs")
}

// foldersIn leaves out those that NATS has renamed in order to delete them.
func foldersIn(parent string) (names []string, _ error) {
	found, err := os.ReadDir(parent)
	for _, f := range found {
		if f.IsDir() && !strings.HasPrefix(f.Name(), ".") {
			names = append(names, f.Name())
		}
	}
	return names, unlessMissing(err) // A new journal has none.
}

// vetAlone checks what JetStream loads as it starts, and brings the indexes up to date so that this is little.
func vetAlone(dir string, ends witnesses) error {
	streams, unread := foldersIn(streamsFolder(dir))
	for _, stream := range streams {
		if err := vetAtStart(blocksFolder(dir, stream), stream, ends.seq(stream)); err != nil {
			return err
		}
	}
	return unread
}

func vetAtStart(folder, stream string, noted uint64) error {
	if err := checkDescription(filepath.Dir(folder)); errors.Is(err, errUndescribed) {
		return fmt.Errorf("%w: %w", record.ErrDamaged, err)
	} else if err != nil {
		return err
	}
	blocks, err := blockNumbers(folder)
	if err != nil {
		return err
	}
	loaded := blocks[max(len(blocks)-1, 0):]
	if stream == moduleStream && slices.ContainsFunc(blocks, func(n uint64) bool { return malformed(blockPath(folder, n)) }) {
		loaded = blocks
	}
	end, err := vetBlocks(folder, stream, loaded)
	if err != nil {
		return err
	}
	if end.torn != nil {
		switch stored := end.stored(); {
		case stream != moduleStream && end.tail.last > 0 && end.tail.last < max(noted, stored):
			return fmt.Errorf("%w: %w", record.ErrDamaged, end.torn)
		case stream == moduleStream || stored == end.tail.last && !cutShort(blockPath(folder, loaded[len(loaded)-1])):
			_ = os.Remove(filepath.Join(folder, indexFile)) // By its index JetStream would load that end unchecked.
		}
	}
	if stream == moduleStream {
		if x, _ := os.ReadFile(filepath.Join(folder, indexFile)); sealed(stream, x) {
			return nil
		}
	} else if updateIndex(folder, stream) == nil {
		return nil
	}
	all, err := vetBlocks(folder, stream, blocks) // JetStream is about to read it all.
	if err == nil && all.overshoots() {
		// JetStream would skip that record for good. If it was acknowledged, the note says so.
		return os.Remove(filepath.Join(folder, indexFile))
	}
	return err
}

// vet checks a stream's blocks, from the one that holds a record to the last.
func vet(dir, stream string, from uint64) error {
	folder := blocksFolder(dir, stream)
	blocks, err := blockNumbers(folder)
	if err != nil {
		return err
	}
	start := len(blocks) - 1
	for ; start > 0; start-- {
		if first, _ := vetBlock(blockPath(folder, blocks[start])); first != 0 && first <= from {
			break
		}
	}
	_, err = vetBlocks(folder, stream, blocks[max(start, 0):])
	return err
}

// vetBelow checks the blocks that JetStream loads for a trim.
func (st *Stream) vetBelow(keep uint64) error {
	if st.server.cluster != nil { // Each copy is trimmed by its own host.
		return nil
	}
	folder := blocksFolder(st.server.folder, st.name)
	blocks, err := blockNumbers(folder)
	if err != nil {
		return err
	}
	if end := slices.IndexFunc(blocks, func(n uint64) bool {
		first, _ := vetBlock(blockPath(folder, n))
		return first > keep
	}); end >= 0 {
		blocks = blocks[:end+1]
	}
	_, err = vetBlocks(folder, st.name, blocks)
	return err
}

// vetBlocks leaves a torn end to JetStream, and a gap to whoever reads that far.
func vetBlocks(folder, stream string, blocks []uint64) (*survey, error) {
	s, err := surveyOf(folder, stream, blocks, nil)
	if err == nil && s.flaw != nil {
		err = fmt.Errorf("%w: %w", record.ErrDamaged, s.flaw)
	}
	return s, err
}

// malformed looks only at the heads of a block's entries.
func malformed(path string) bool {
	_, err := vetBlock(path)
	return err != nil || cutShort(path)
}

func cutShort(path string) bool {
	left, err := walkBlock(path, func(blockEntry) bool { return true })
	return left > 0 || err != nil
}

// vetBlock returns the block's first sequence. It leaves any other damage, and a torn end, to JetStream.
func vetBlock(path string) (first uint64, err error) {
	var last uint64
	_, unread := walkBlock(path, func(m blockEntry) bool {
		switch seq := m.seq &^ erasedBit; {
		case seq&tombstoneBit != 0:
		case first == 0:
			first, last = seq, seq
		case seq > last+harmlessGap:
			err = fmt.Errorf("%w: in %s, record %d follows record %d", record.ErrDamaged, path, seq, last)
		default:
			last = max(last, seq)
		}
		return err == nil
	})
	return first, cmp.Or(unread, err)
}
