package journal

import (
	"fmt"

	"github.com/klauspost/compress/s2"

	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/store/record"
)

// Commits are stored as S2 blocks. Their entries repeat each other's names and
// ids, and squeezing those out costs less than writing and syncing them.

// maxScratch is the largest buffer that is kept from one commit to the next.
const maxScratch = 4 << 20

func (l *Log) pack(commit []byte) []byte {
	if len(commit) == 0 {
		return nil
	}
	packed := s2.Encode(l.scratch, commit)
	if cap(packed) <= maxScratch {
		l.scratch = packed
	}
	return packed
}

// maxExpansion is more than S2 can reach: its longest repeat, of 16 MiB, takes five bytes.
const maxExpansion = 4 << 20

func unpack(packed []byte, seq uint64) ([]byte, error) {
	// The length that a block claims is allocated before anything is read.
	switch size, _ := s2.DecodedLen(packed); { // Decode has the same error.
	case size/maxExpansion > len(packed):
		return nil, fmt.Errorf("%w: the commit that ends at record %d claims %d bytes, which its %d cannot hold", record.ErrDamaged, seq, size, len(packed))
	case int64(size) > machine.Memory():
		return nil, fmt.Errorf("the commit that ends at record %d has %d MiB, and this host only %d MiB of memory; give it more", seq, size>>20, machine.Memory()>>20)
	}
	commit, err := s2.Decode(nil, packed)
	if err != nil {
		return nil, fmt.Errorf("%w: the commit that ends at record %d: %w", record.ErrDamaged, seq, err)
	}
	return commit, nil
}
