package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/wasmactor/wasmactor/store/record"
)

// JetStream trusts the sequence numbers in a block before it has checked them,
// and fills a gap one number at a time: one flipped bit can take all the
// machine's memory. So the blocks that it is about to load are looked at first.
const harmlessGap = 1 << 20

func streamsFolder(dir string) string { return filepath.Join(dir, "jetstream", account, "streams") }

func blocksFolder(dir, stream string) string {
	return filepath.Join(streamsFolder(dir), stream, "msgs")
}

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
	for _, path := range slices.Backward(blocksIn(blocksFolder(dir, stream))) {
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
