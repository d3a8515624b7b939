package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// span is messages with none missing between them. The zero span has none.
type span struct{ first, last uint64 }

// survey is what one of JetStream's stores holds, going by its blocks alone.
type survey struct {
	folder, name string
	blocks       []uint64
	earlier      []span          // Each ends at a gap.
	tail         span            // After the last gap.
	gap          error           // The first.
	flaw         error           // The first damage that a message follows.
	torn         error           // Damage that none follows, as a crash leaves.
	buried       uint64          // The highest tombstone.
	deleted      map[uint64]bool // Only a module's messages are ever deleted singly.
}

// surveyOf reads blocks in full. It shows each sound message to visit, which may be nil, and ends at that one's error.
func surveyOf(folder, name string, blocks []uint64, visit func(block uint64, e blockEntry, file io.ReaderAt) error) (*survey, error) {
	s := &survey{folder: folder, name: name, blocks: blocks}
	for _, block := range blocks {
		var sound int64
		var ended error
		reach := func(offset int64) {
			if offset > sound {
				s.torn = cmp.Or(s.torn, fmt.Errorf("%s is damaged at byte %d", blockPath(folder, block), sound))
			}
		}
		size, err := siftBlock(folder, name, block, func(e blockEntry, file io.ReaderAt) bool {
			reach(e.offset)
			if sound = e.offset + e.size; s.add(e) && visit != nil {
				ended = visit(block, e, file)
			}
			return ended == nil
		})
		switch {
		case errors.Is(err, fs.ErrNotExist): // Trimmed meanwhile, like all before it.
			s = &survey{folder: folder, name: name, blocks: blocks}
		case err != nil || ended != nil:
			return s, cmp.Or(err, ended)
		default:
			reach(size)
		}
	}
	return s, nil
}

func surveyAll(folder, name string, visit func(uint64, blockEntry, io.ReaderAt) error) (*survey, error) {
	blocks, err := blockNumbers(folder)
	if err != nil {
		return nil, err
	}
	return surveyOf(folder, name, blocks, visit)
}

// add reports whether the entry is a message.
func (s *survey) add(e blockEntry) bool {
	if e.seq&tombstoneBit != 0 {
		s.buried = max(s.buried, e.seq^tombstoneBit)
		if s.name == moduleStream {
			s.passOver(e.seq ^ tombstoneBit)
		}
		return false
	}
	s.flaw, s.torn = cmp.Or(s.flaw, s.torn), nil
	// An erased entry stands for messages that another copy did not pass on.
	seq, erased := e.seq&^erasedBit, e.seq&erasedBit != 0
	switch {
	case erased && s.name != moduleStream:
		return false
	case s.tail.last == 0:
		s.tail = span{seq, seq}
	case seq == s.tail.last+1 || erased:
		s.tail.last = seq
	default:
		s.gap = cmp.Or(s.gap, fmt.Errorf("in %s, record %d follows record %d", s.folder, seq, s.tail.last))
		s.earlier, s.tail = append(s.earlier, s.tail), span{seq, seq}
	}
	return !erased
}

// passOver lets a tombstone stand for its message, which JetStream drops when it cuts a stream back to replay Raft's log.
func (s *survey) passOver(seq uint64) {
	if s.deleted == nil {
		s.deleted = map[uint64]bool{}
	}
	for s.deleted[seq] = true; s.tail.last > 0 && s.deleted[s.tail.last+1]; {
		s.tail.last++
	}
}

// from returns the span that a reader would be in who needs nothing before a message: the last to start by then, or else the first.
func (s *survey) from(seq uint64) span {
	spans := append(slices.Clip(s.earlier), s.tail)
	for _, found := range slices.Backward(spans) {
		if found.first <= seq {
			return found
		}
	}
	return spans[0]
}

// head is before the first gap.
func (s *survey) head() span { return s.from(0) }

// claimed is how far JetStream would say that the store reaches. If that is past its last message, it would leave a hole.
func (s *survey) claimed() uint64 {
	x, err := readIndex(s.folder, s.name)
	if err != nil { // One that cannot be read claims nothing.
		x = index{}
	}
	if s.tail.last == 0 {
		return x.last.seq
	}
	return max(x.last.seq, s.buried)
}

// overshoots reports whether the index counts a message that it has no bytes for, as after a write that failed in an empty block.
func (s *survey) overshoots() bool {
	x, _ := readIndex(s.folder, s.name) // An empty one can too.
	return x.last.seq == max(s.tail.last, s.buried)+1 && len(x.blocks) > 0 && x.blocks[len(x.blocks)-1].bytes == 0
}

// stored is how far a standalone host's stream has surely reached, going by its own files.
func (s *survey) stored() uint64 {
	if s.overshoots() {
		return max(s.tail.last, s.buried)
	}
	return s.claimed()
}

// checkIndex finds damage that JetStream finds too, and does without.
func (s *survey) checkIndex() error {
	path := filepath.Join(s.folder, indexFile)
	if saved, err := os.ReadFile(path); err == nil && !sealed(s.name, saved) {
		return fmt.Errorf("%s is damaged", path)
	}
	return nil
}
