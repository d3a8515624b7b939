package journal

import (
	"context"
	"reflect"
	"sync"
	"unsafe"
)

//go:linkname raftTruncate github.com/nats-io/nats-server/v2/server.(*raft).truncateWAL
func raftTruncate(_ unsafe.Pointer, term, index uint64)

// DropLastEntry does to a stream's log what a new leader may, when the host has no time left to write its notes.
func (s *Server) DropLastEntry(name string) {
	s.cluster.stop()
	node := s.Stream(name).node()
	index, _, _ := node.Progress()
	term := node.Term()
	node.(sync.Locker).Lock()
	defer node.(sync.Locker).Unlock()
	raftTruncate(reflect.ValueOf(node).UnsafePointer(), term, index-1)
}

// PutModuleAgain does as a host would whose copy is behind.
func (s *Server) PutModuleAgain(ctx context.Context, wasm []byte) error {
	return s.insist(ctx, func(context.Context) error { return s.writeModule(ctx, ModuleHash(wasm), wasm) })
}

// Snapshot does what NATS does every few minutes.
func (s *Server) Snapshot(stream string) error {
	return s.nats.JetStreamSnapshotStream(account, stream)
}

// Silence stops the server's Raft groups where they stand, as a kill would.
func (s *Server) Silence() {
	for _, node := range s.groups() {
		node.Stop()
		node.WaitForStop()
	}
}

// Terms sums the terms of every group, which only an election raises.
func (s *Server) Terms() (sum uint64) {
	for _, node := range s.groups() {
		sum += node.Term()
	}
	return sum
}

// LeadsCluster reports whether the host is the one that assigns streams.
func (s *Server) LeadsCluster() bool { return s.meta().Leader() }

// LeadsAny reports whether the host leads any group.
func (s *Server) LeadsAny() (leads bool) {
	for _, node := range s.groups() {
		leads = leads || node.Leader()
	}
	return leads
}

// SilenceStream does so to one stream.
func (s *Server) SilenceStream(name string) {
	node := s.Stream(name).node()
	node.Stop()
	node.WaitForStop()
}

// HoldsModule asks this host's own copy.
func (s *Server) HoldsModule(ctx context.Context, wasm []byte) bool {
	modules := s.Stream(moduleStream)
	_, err := readModule(ctx, ModuleHash(wasm), modules.find)
	return err == nil && modules.Role().Held
}
