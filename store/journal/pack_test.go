package journal

import (
	"encoding/binary"
	"errors"
	"testing"

	"github.com/wasmactor/wasmactor/internal/fuzz"
	"github.com/wasmactor/wasmactor/store/record"
)

func TestACommitIsNotGivenMoreMemoryThanItsBlockCouldFill(t *testing.T) {
	fuzz.Within(t, 1<<20, func() {
		if _, err := unpack(append(binary.AppendUvarint(nil, 1<<30), "\x00x"...), 7); !errors.Is(err, record.ErrDamaged) {
			t.Errorf("got %v; want damage", err)
		}
	})
	const size = 40 << 20 // Zeros pack best.
	if commit, err := unpack(new(Log).pack(make([]byte, size)), 7); err != nil || len(commit) != size {
		t.Errorf("got %d bytes, %v", len(commit), err)
	}
}
