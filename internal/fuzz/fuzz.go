// Package fuzz holds what the fuzz targets have in common. `go run ./internal/fuzz/all` runs them in turn.
package fuzz

import (
	"encoding/binary"
	"runtime/metrics"
	"slices"
	"testing"
)

const (
	// perByte allows for a byte that becomes a struct, in a list that grows by copying.
	perByte = 1024
	// fixed allows for buffers, and for whatever else the process is doing.
	fixed = 8 << 20
)

// InProportion runs read, and fails the test if that allocates far more than an input of size bytes explains,
// as it does by trusting a length. Time is left to the fuzzer, which fails an input that hangs.
func InProportion(t testing.TB, size int, read func()) {
	t.Helper()
	Within(t, fixed+perByte*uint64(size), read)
}

// Within is [InProportion] for a reader with a bound of its own.
func Within(t testing.TB, bytes uint64, read func()) {
	t.Helper()
	before := allocated()
	read()
	if used := allocated() - before; used > bytes {
		t.Fatalf("reading the input allocated %d bytes; want at most %d", used, bytes)
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// WithNumber returns b with a varint in place of one byte, or unchanged if it has no byte there.
// By itself the fuzzer seldom makes a large number and leaves the fields after it whole.
func WithNumber(b []byte, at uint16, n uint64) []byte {
	if int(at) >= len(b) {
		return b
	}
	return slices.Concat(b[:at], binary.AppendUvarint(nil, n), b[int(at)+1:])
}
