package sandbox

import (
	"errors"
	"sync"
)

// Module is a compiled behaviour. It is safe for concurrent use.
type Module struct {
	owner         *Runtime
	program       *program
	image         image
	size          int64
	initialMemory int64
	log           *moduleLog

	mu     sync.Mutex
	closed bool
	users  int // Open instances, and the module itself until it is closed.
}

// memoryPerCodeByte is about what a byte of Wasm code takes once it is compiled.
const memoryPerCodeByte = 6

// Size estimates the memory that the module holds, besides its instances'.
func (m *Module) Size() int64 { return m.size }

// Close refuses new instances, and frees the code once the last one is closed.
func (m *Module) Close() error {
	m.mu.Lock()
	wasClosed := m.closed
	m.closed = true
	m.mu.Unlock()
	if wasClosed {
		return nil
	}
	m.owner.forget(m)
	return m.release()
}

func (m *Module) acquire() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return ErrClosed
	}
	m.users++
	return nil
}

func (m *Module) release() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.users--; m.users > 0 {
		return nil
	}
	return errors.Join(m.program.close(), m.image.close())
}
