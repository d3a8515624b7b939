package engine

import (
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Outgoing returns the next committed signals for another partition, or nil.
func (s *Session) Outgoing(to entry.Range) (d *entry.Delivery) {
	if !s.do(func(p *partition.Partition) { d = p.Outgoing(to, s.sent.Load()) }) {
		return nil
	}
	return d
}

// Delivered notes that the receiver has committed them.
func (s *Session) Delivered(d *entry.Delivery) {
	s.do(func(p *partition.Partition) { p.Delivered(d) })
}
