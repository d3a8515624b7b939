package journal

import (
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/wasmactor/wasmactor/internal/nudge"
)

// A host that lost its journal has forgotten what it acknowledged. NATS does not
// count the vote of an empty log, with exceptions that are closed here.

// restrain keeps hosts with empty logs from electing each other. NATS lets them
// if all are agreed, but guesses how many that is from the length of --peers.
func (m *member) restrain() {
	meta := m.server.meta()
	if meta == nil {
		return
	}
	known := m.dir.Membership()
	if known.Founded {
		m.tasks.Go(func() { m.distrustNewCopies(meta) })
	}
	if index, _, _ := meta.Progress(); index == 0 {
		meta.SetObserver(known.Founded)
		_ = meta.AdjustBootClusterSize(known.Founders) // It fails once a leader has told the true size.
	}
}

// distrustNewCopies runs until the host has learnt of every stream. If a stream's
// assignment is the last entry of the cluster's log, its commit arrives after the
// catch-up, and NATS takes it for a new stream, in which empty logs may vote.
func (m *member) distrustNewCopies(meta server.RaftNode) {
	for done := false; !done && nudge.Sleep(m.life, time.Millisecond, nil); {
		index, _, applied := meta.Progress()
		done = applied == index && !meta.Leaderless() && meta.Current()
		for _, node := range m.server.groups() {
			if node.Leaderless() {
				distrust(node)
			}
		}
	}
}
