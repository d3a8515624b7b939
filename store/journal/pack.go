package journal

import (
	"fmt"

	"github.com/klauspost/compress/s2"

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

func unpack(packed []byte, seq uint64) ([]byte, error) {
	commit, err := s2.Decode(nil, packed)
	if err != nil {
		return nil, fmt.Errorf("%w: the commit that ends at record %d: %w", record.ErrDamaged, seq, err)
	}
	return commit, nil
}
