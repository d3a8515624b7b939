package sandbox

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/tetratelabs/wazero/experimental"
)

// maxMemory caps any limit, so that sizes fit an int and a signed Wasm address.
const maxMemory = math.MaxInt32

// memory is one instance's linear memory, and the allocator that hands it to wazero.
type memory struct {
	limit   int
	backing []byte
	bytes   []byte // The part that the guest has.
	size    atomic.Int64
}

func newMemory(limit int) (*memory, error) {
	backing, err := reserve(limit)
	if err != nil {
		return nil, fmt.Errorf("reserve %d bytes for a guest: %w; lower the memory limit or give the host more", limit, err)
	}
	return &memory{limit: limit, backing: backing}, nil
}

// Allocate implements [experimental.MemoryAllocator].
func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

// Reallocate implements [experimental.LinearMemory]. Nil refuses the growth.
func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(m.limit) {
		return nil
	}
	if missing := int(size) - len(m.backing); missing > 0 { // Only where nothing was reserved.
		m.backing = append(m.backing, make([]byte, missing)...)
	}
	m.bytes = m.backing[:size:size]
	m.size.Store(int64(size))
	return m.bytes
}

// Free implements [experimental.LinearMemory]. It leaves the work to close, as
// wazero does not call it after every failed instantiation.
func (m *memory) Free() {}

func (m *memory) close() error {
	backing := m.backing
	m.backing, m.bytes = nil, nil
	m.size.Store(0)
	return unreserve(backing)
}
