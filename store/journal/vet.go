package journal

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wasmactor/wasmactor/store/record"
)

// JetStream trusts the sequence numbers in a block before it has checked them,
// and fills a gap one number at a time: one flipped bit can take all the
// machine's memory. So the blocks that it is about to load are looked at first.
// This is the only code that knows their layout.
const (
	blockHeader  = 12 // A message starts with its length (4 bytes) and sequence (8).
	lengthFlag   = 1 << 31
	tombstoneBit = 1 << 62
	erasedBit    = 1 << 63
	harmlessGap  = 1 << 20
)

func streamsFolder(dir string) string { return filepath.Join(dir, "jetstream", account, "streams") }

// vetAll checks what JetStream loads as it starts, and all of the modules.
func vetAll(dir string) error {
	streams, _ := os.ReadDir(streamsFolder(dir)) // A new journal has none.
	for _, stream := range streams {
		from := uint64(math.MaxUint64)
		if stream.Name() == moduleStream {
			from = 0
		}
		if err := vet(dir, stream.Name(), from); err != nil {
			return err
		}
	}
	return nil
}

// vet checks a stream's blocks, from the last back to the one that holds from.
func vet(dir, stream string, from uint64) error {
	folder := filepath.Join(streamsFolder(dir), stream, "msgs")
	for _, path := range slices.Backward(blocksIn(folder)) {
		first, err := vetBlock(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil // Trimmed meanwhile, like all before it.
		}
		if err != nil || first != 0 && first <= from {
			return err
		}
	}
	return nil
}

// blocksIn returns the paths of a store's blocks, in order.
func blocksIn(folder string) (paths []string) {
	files, _ := os.ReadDir(folder) // A stream that is new or gone has none.
	var blocks []int
	for _, file := range files {
		if n, err := strconv.Atoi(strings.TrimSuffix(file.Name(), ".blk")); err == nil {
			blocks = append(blocks, n)
		}
	}
	slices.Sort(blocks)
	for _, n := range blocks {
		paths = append(paths, filepath.Join(folder, strconv.Itoa(n)+".blk"))
	}
	return paths
}

// vetBlock returns the block's first sequence. It leaves any other damage, and a torn end, to JetStream.
func vetBlock(path string) (first uint64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	in := bufio.NewReaderSize(file, 64<<10)
	var header [blockHeader]byte
	for last := uint64(0); ; {
		if _, err := io.ReadFull(in, header[:]); err != nil {
			return first, nil
		}
		length, seq := binary.LittleEndian.Uint32(header[:])&^lengthFlag, binary.LittleEndian.Uint64(header[4:])&^erasedBit
		if _, err := in.Discard(int(length) - blockHeader); err != nil {
			return first, nil
		}
		switch {
		case seq&tombstoneBit != 0:
		case first == 0:
			first, last = seq, seq
		case seq > last+harmlessGap:
			return first, fmt.Errorf("%w: in %s, record %d follows record %d", record.ErrDamaged, path, seq, last)
		default:
			last = max(last, seq)
		}
	}
}
