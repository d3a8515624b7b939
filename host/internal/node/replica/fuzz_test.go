package replica

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/wasmactor/wasmactor/internal/fuzz"
	"github.com/wasmactor/wasmactor/store/entry"
)

// FuzzRows packs any bytes as a checkpoint's rows, so that they pass S2's checksums.
func FuzzRows(f *testing.F) {
	f.Add([]byte("\x03key\x05value\x01k\x00"))
	f.Add(binary.AppendUvarint(nil, 1<<62))
	f.Fuzz(func(t *testing.T, rows []byte) {
		var packed bytes.Buffer
		out := s2.NewWriter(&packed, s2.WriterConcurrency(1), s2.WriterBlockSize(segmentSize))
		if _, err := out.Write(rows); err != nil || out.Close() != nil {
			t.Fatal("the rows cannot be packed")
		}
		var commit entry.Writer
		commit.Add(2, &entry.Segment{Of: 1, Data: packed.Bytes()})
		next, size := func() ([]byte, error) { return commit.Swap(nil), nil }, 0 //nolint:unparam // ReadRows wants this signature.
		fuzz.InProportion(t, len(rows), func() {
			_ = ReadRows(&entry.Checkpoint{Of: 1, Size: uint64(packed.Len())}, next, func(key, value []byte) error { // It may refuse them.
				size += 2 + len(key) + len(value)
				return nil
			})
		})
		if size > len(rows) {
			t.Errorf("%d bytes gave rows of %d", len(rows), size)
		}
	})
}
