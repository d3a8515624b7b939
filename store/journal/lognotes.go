package journal

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/wasmactor/wasmactor/internal/nudge"
)

// A Raft log that has lost its end looks like one that a crash tore, and its host would
// vote as if it had never acknowledged the rest. So each group's folder has witnesses too.
// A note may lag, but one that led would have a sound log emptied.
const (
	notedEnd     = "noted.end"
	notedTerm    = "noted.term"
	noteInterval = 20 * time.Millisecond
)

// logNote is a witness that is open only while its number changes, so that it never keeps NATS from deleting the folder.
type logNote struct {
	path  string
	noted uint64
}

// set leaves a note that it cannot write for the next time.
func (n *logNote) set(number uint64) {
	if number == n.noted {
		return
	}
	file, err := os.OpenFile(n.path, os.O_WRONLY, 0)
	if err != nil {
		return
	}
	if err = (witness{file}).note(number); err == nil && number < n.noted {
		err = file.Sync()
	}
	if errors.Join(err, file.Close()) == nil {
		n.noted = number
	}
}

type logNotes struct {
	mu        sync.Mutex
	end, term logNote
	cuts      int
}

// startNotes must wait until what the node found in its log has been synced.
func (m *member) startNotes(node server.RaftNode) {
	folder := witnesses(filepath.Join(groupsFolder(m.server.folder), node.Group()))
	found := func(name string) logNote {
		if w, err := folder.open(name); err == nil { // Or there is no such note until the next start.
			_ = w.close()
		}
		return logNote{filepath.Join(string(folder), name), folder.seq(name)}
	}
	m.notes.LoadOrStore(node, &logNotes{end: found(notedEnd), term: found(notedTerm)})
}

// beforeCut is called under the node's lock, when a new leader has it drop the entries after an index.
func (m *member) beforeCut(node server.RaftNode, index uint64) {
	if notes, ok := m.notes.Load(node); ok {
		n := notes.(*logNotes)
		n.mu.Lock()
		defer n.mu.Unlock()
		n.cuts++
		n.end.set(min(index, n.end.noted))
	}
}

func (n *logNotes) follow(node server.RaftNode) {
	n.mu.Lock()
	cuts := n.cuts
	n.mu.Unlock()
	index, _, _ := node.Progress()
	term := storedTerm(node)
	n.mu.Lock()
	defer n.mu.Unlock()
	if cuts == n.cuts {
		n.end.set(index)
	}
	if term > 0 {
		n.term.set(term)
	}
}

// noteLogs runs until the host stops.
func (m *member) noteLogs() {
	for running := true; running; {
		running = nudge.Sleep(m.life, noteInterval, nil)
		for key, notes := range m.notes.Range {
			node := key.(server.RaftNode)
			if node.State() == server.Closed { // So this is its last.
				m.notes.Delete(node)
			}
			if now := lookupRaftNode(m.server.nats, node.Group()); now == nil || now == node { // Or the folder is its successor's.
				notes.(*logNotes).follow(node)
			}
		}
	}
}
