package journal

import (
	"errors"
	"path/filepath"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// A Raft log that has lost its end looks like one that a crash tore, and its host would
// vote as if it had never acknowledged the rest. So each group's folder has witnesses too.
const (
	notedEnd     = "noted.end"
	notedTerm    = "noted.term"
	noteInterval = 20 * time.Millisecond
)

// logNote is a witness that is written only when its number changes.
type logNote struct {
	witness
	noted uint64
}

func (n *logNote) set(number uint64) error {
	if number == n.noted {
		return nil
	}
	err := n.note(number)
	if err == nil && number < n.noted { // A new leader has cut the log, and a note must not lead.
		err = n.file.Sync()
	}
	if err == nil {
		n.noted = number
	}
	return err
}

type logNotes struct{ end, term logNote }

// openNotes holds the node's lock, as NATS does when it deletes the folder.
func (m *member) openNotes(node server.RaftNode) *logNotes {
	folder := witnesses(filepath.Join(groupsFolder(m.server.folder), node.Group()))
	node.(sync.Locker).Lock()
	defer node.(sync.Locker).Unlock()
	if node.State() == server.Closed {
		return nil
	}
	end, err := folder.open(notedEnd)
	term, failed := folder.open(notedTerm)
	notes := &logNotes{logNote{end, folder.seq(notedEnd)}, logNote{term, folder.seq(notedTerm)}}
	if errors.Join(err, failed) != nil {
		notes.close()
		return nil
	}
	return notes
}

func (n *logNotes) close() { _, _ = n.end.close(), n.term.close() }

// noteLogs runs until the host stops. A note that cannot be written lags, which any may.
func (m *member) noteLogs() {
	open := map[server.RaftNode]*logNotes{}
	for running := true; running; {
		running = sleep(m.life, noteInterval)
		for _, node := range m.server.groups() {
			if open[node] == nil {
				if notes := m.openNotes(node); notes != nil {
					open[node] = notes
				}
			}
		}
		for node, notes := range open {
			index, _, _ := node.Progress()
			_, _ = notes.end.set(index), notes.term.set(node.Term())
			if !running || node.State() == server.Closed {
				notes.close()
				delete(open, node)
			}
		}
	}
}
