package record_test

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/store/record"
)

// FuzzRecord gives the reader a record whose checksum is right. What it accepts must be what the writer would write.
func FuzzRecord(f *testing.F) {
	var written []byte
	store := func(_ uint64, b []byte) error { //nolint:unparam // The writer wants this signature.
		written = b
		return nil
	}
	seed := func(record.Mark, error) { f.Add(written[:len(written)-8]) }
	owner, _ := record.Mark{}.Fence(7, store)
	seed(owner.Commit([]byte("commit"), store))
	seed(owner.Barrier(store))
	seed(owner.Fence(8, store))
	f.Fuzz(func(t *testing.T, unsealed []byte) {
		if _, err := record.MarkOf(2, unsealed); err == nil && xxhash.Sum64(unsealed[:len(unsealed)-8]) != binary.BigEndian.Uint64(unsealed[len(unsealed)-8:]) {
			t.Errorf("%x passes without a checksum", unsealed)
		}
		b, r := binary.BigEndian.AppendUint64(bytes.Clone(unsealed), xxhash.Sum64(unsealed)), record.Reader{Mark: owner}
		switch commit, err := r.Next(owner.Seq+1, b); {
		case err != nil && r.Mark != owner, err == nil && r.Mark.Epoch < owner.Epoch:
			t.Errorf("after %v the reader has gone from %v to %v", err, owner, r.Mark)
		case len(commit) > 0:
			if end, _ := owner.Commit(commit, store); end != r.Mark || !bytes.Equal(written, b) {
				t.Errorf("%x is read as the commit %q, which is written as %x", b, commit, written)
			}
		}
	})
}
