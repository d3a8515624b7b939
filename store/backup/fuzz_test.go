package backup

import (
	"bytes"
	"context"
	"encoding/binary"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/internal/fuzz"
	"github.com/wasmactor/wasmactor/store/record"
)

// resealed makes the checksum of each whole frame right, so that a change gets past them.
func resealed(file []byte) []byte {
	file = bytes.Clone(file)
	for at := len(magic); at+headerSize <= len(file); at += sumSize {
		if at += headerSize + int(binary.BigEndian.Uint32(file[at+1:])); at+sumSize <= len(file) {
			binary.BigEndian.PutUint64(file[at:], xxhash.Sum64(file[:at]))
		}
	}
	return file
}

// strictTarget keeps what a journal would be given, and fails the test at what would not be a journal.
type strictTarget struct {
	*testing.T
	last map[string]record.Mark
}

func (s strictTarget) Start(_ context.Context, stream string, after uint64) error {
	if _, again := s.last[stream]; again {
		s.Errorf("%q is started twice", stream)
	}
	s.last[stream] = record.Mark{Seq: after}
	return nil
}

func (s strictTarget) Record(stream string, data []byte, _ bool) (err error) {
	last, started := s.last[stream]
	if s.last[stream], err = record.MarkOf(last.Seq+1, data); !started || err != nil {
		s.Errorf("a record of %q: started is %t; %v", stream, started, err)
	}
	return nil
}

func (strictTarget) PutModule(context.Context, []byte) error { return nil }

func FuzzChain(f *testing.F) {
	full := write(manifest("a", "", part("P0", 0, 4, false), part("P1", 2, 3, false)), 0, nil)
	f.Add(full, write(manifest("b", "a", part("P0", 4, 8, true), part("P1", 5, 6, false)), 0, nil))
	f.Add(full, write(manifest("b", "a", part("P0", 4, 5, true), part("P0", 4, 6, true)), 0, nil))
	f.Add(full, []byte{})
	f.Add(binary.BigEndian.AppendUint32([]byte(magic+"M"), maxPayload), []byte{})
	f.Fuzz(func(t *testing.T, full, increment []byte) {
		files := [][]byte{resealed(full), resealed(increment)}[:1+min(len(increment), 1)]
		var chain *Chain
		var err error
		if fuzz.InProportion(t, len(full)+len(increment), func() { chain, err = Open(t.Context(), sources(files...)...) }); err != nil {
			return
		}
		to := strictTarget{t, map[string]record.Mark{}}
		if err := chain.CopyTo(t.Context(), to); err != nil {
			t.Fatalf("it was found whole, and then: %v", err)
		}
		for _, s := range chain.Last().Streams {
			if to.last[s.Name].Seq != s.End.Seq {
				t.Errorf("%q ends at %d, and its manifest says %d", s.Name, to.last[s.Name].Seq, s.End.Seq)
			}
		}
	})
}
