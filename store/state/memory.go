package state

import (
	"bytes"
	"maps"
	"slices"

	"github.com/wasmactor/wasmactor/store/record"
)

// Memory is a [Disk] for simulated hosts, which hold little.
type Memory map[string][]byte

// Get implements [Disk].
func (m Memory) Get(key []byte, found func([]byte)) error {
	if value, ok := m[string(key)]; ok {
		found(value)
	}
	return nil
}

// Scan implements [Disk].
func (m Memory) Scan(from, to []byte, visit func(key, value []byte) bool) error {
	var keys []string
	for key := range maps.Keys(m) {
		if key >= string(from) && key < string(to) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		if !visit([]byte(key), m[key]) {
			break
		}
	}
	return nil
}

// Write stores a generation.
func (m Memory) Write(g *Generation, mark record.Mark) {
	g.Writes(mark, func(key, value []byte) {
		if value == nil {
			delete(m, string(key))
		} else {
			m[string(key)] = bytes.Clone(value)
		}
	})
}

// Remove implements [Eraser].
func (m Memory) Remove(key []byte) error {
	delete(m, string(key))
	return nil
}

// RemoveRange implements [Eraser].
func (m Memory) RemoveRange(from, to []byte) error {
	maps.DeleteFunc(m, func(key string, _ []byte) bool { return key >= string(from) && key < string(to) })
	return nil
}

// Put implements [Eraser].
func (m Memory) Put(key, value []byte) error {
	m[string(key)] = bytes.Clone(value)
	return nil
}
