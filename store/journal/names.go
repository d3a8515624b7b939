package journal

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/wasmactor/wasmactor/internal/durable"
)

// JetStream syncs a block's bytes, but neither its name nor those of the folders that lead to it, and a purge exchanges
// whole folders unsynced. So each store, of a stream or of Raft's log, has its names synced before it acknowledges anything.

// names keeps those of one store on disk.
type names struct {
	server *Server
	store  hookedStore
	node   server.RaftNode // Whose log it is, if any.

	mu     sync.Mutex
	block  any // The last when the names were synced.
	failed error
}

// guard starts to keep a store's names on disk. It also syncs what a killed process may have left unsynced, which now passes for stored.
func (s *Server) guard(store any, node server.RaftNode) {
	n := &names{server: s, store: hooked(store), node: node}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.store.afterEachChange(n.changed)
	n.block = n.store.lastBlock()
	blocks, err := blocksIn(n.store.blocksFolder())
	if n.note(err); len(blocks) > 0 {
		n.note(durable.SyncFile(blocks[len(blocks)-1]))
	}
	n.syncUpTo(filepath.Dir(s.folder))
}

// changed is called before whoever changed the store learns the outcome.
func (n *names) changed(messages int64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if block := n.store.lastBlock(); block != n.block || messages < 0 {
		n.block = block
		n.syncUpTo(filepath.Dir(n.store.blocksFolder()))
	}
	if n.failed != nil && n.node != nil && messages > 0 {
		silence(n.node) // There is no way to fail the call.
	}
}

func (n *names) syncUpTo(top string) {
	for folder := n.store.blocksFolder(); ; folder = filepath.Dir(folder) {
		if n.note(durable.SyncFolder(folder)); folder == top || folder == filepath.Dir(folder) {
			return
		}
	}
}

func (n *names) note(err error) {
	if unlessMissing(err) != nil { // Or it is being deleted.
		n.failed = err
		n.server.fail(fmt.Errorf("%w: %w", ErrWrite, err))
		n.store.refuseWrites(err)
	}
}

// SyncDeletions keeps a power cut from bringing back any file that has been deleted.
func (s *Server) SyncDeletions() error {
	err := durable.SyncFolders(s.folder)
	if err != nil { // A second sync could pass without having written.
		s.fail(fmt.Errorf("%w: %w", ErrWrite, err))
	}
	return err
}

func (s *Server) guardStream(name string) {
	if store := s.Stream(name).store(); store != nil && !s.unsynced {
		s.guard(store, nil)
	}
}

// guardAlone comes before any write to a standalone host's stream, which takes records only from this package.
func (s *Server) guardAlone(name string) error {
	if s.cluster != nil || s.Stream(name).store() == nil {
		return nil
	}
	once, _ := s.guarded.LoadOrStore(name, new(sync.Once))
	once.(*sync.Once).Do(func() { s.guardStream(name) })
	return context.Cause(s.broken)
}

// guardRecovered makes sure of what a standalone host is about to read.
func (s *Server) guardRecovered() error {
	streams, err := foldersIn(streamsFolder(s.folder))
	for _, name := range streams {
		err = cmp.Or(err, s.guardAlone(name))
	}
	return err
}

// hearDebugging follows NATS's debugging, which is the only call that it makes between opening a cluster's
// store and writing to it. A Raft node says something before it votes, leads or follows, and nothing in a steady state.
func (s *Server) hearDebugging(format string, args []any) {
	if strings.HasPrefix(format, "Starting stream monitor") {
		s.guardStream(fmt.Sprint(args[1]))
	} else if rest, ofRaft := strings.CutPrefix(format, "RAFT ["); ofRaft {
		_, rest, _ = strings.Cut(rest, " - ")
		group, says, _ := strings.Cut(rest, "] ")
		node := lookupRaftNode(s.nats, group)
		if node == nil {
			return
		}
		if !hooked(raftLog(node)).hasHook() {
			s.guard(raftLog(node), node)
			s.cluster.startNotes(node)
		}
		if strings.HasPrefix(says, "Truncating and repairing WAL") {
			s.cluster.beforeCut(node, args[1].(uint64))
		}
	}
}
