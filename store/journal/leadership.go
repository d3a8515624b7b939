package journal

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/wasmactor/wasmactor/internal/nudge"
)

// Role is what this host is to a stream, as far as it knows.
type Role struct {
	Held  bool   // It has a copy.
	Leads bool   // It should own the stream. A host that was cut off may believe so wrongly.
	Term  uint64 // Grows with each election, and is exact while Leads. It is 0 on a standalone host.
}

// seenTerm spares [Stream.Role] a lock that Raft holds while it syncs.
type seenTerm struct {
	leaderSince *time.Time
	term        uint64
}

// Role is cheap enough to poll.
func (st *Stream) Role() Role {
	r, held := st.server.replica(st.name)
	m := st.server.cluster
	if m == nil || !held {
		return Role{Held: held, Leads: held}
	}
	node := r.node()
	if node == nil {
		return Role{Held: true}
	}
	since := node.LeaderSince()
	cached, _ := m.terms.Load(st.name)
	seen, ok := cached.(seenTerm)
	if !ok || seen.leaderSince != since || since == nil && !busy(node) {
		seen = seenTerm{since, node.Term()}
		m.terms.Store(st.name, seen)
	}
	return Role{Held: true, Leads: since != nil && node.Leader() && node.LeaderSince() == since, Term: seen.term}
}

func (st *Stream) node() server.RaftNode {
	if r, held := st.server.replica(st.name); held {
		return r.node()
	}
	return nil
}

// StepDown hands the lead to another host that has a copy, or to any if to is
// empty or has not been heard from lately. It does not wait for the election.
func (st *Stream) StepDown(to string) error {
	node := st.node()
	if node == nil {
		return fmt.Errorf("this host does not lead %s in a cluster", st.name)
	}
	if to == "" {
		return doing("handing over "+st.name, node.StepDown())
	}
	if to == st.server.name || !slices.Contains(node.VotingPeerNames(), peerID(to)) {
		return fmt.Errorf("cannot hand %s to %q, which is not another host with a copy of it", st.name, to)
	}
	return doing("handing over "+st.name, node.StepDown(peerID(to)))
}

// groups returns every Raft group of which this host is a part.
func (s *Server) groups() []server.RaftNode {
	if s.cluster == nil {
		return nil
	}
	return raftNodes(s.nats)
}

// Abdicate hands over whatever this host leads, and keeps it from being elected
// again. It waits a moment for the successors.
func (s *Server) Abdicate(ctx context.Context) {
	if s.cluster == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	var handed []server.RaftNode
	for {
		for _, node := range s.groups() {
			node.SetObserver(true)
			if node.StepDown() == nil {
				handed = append(handed, node)
			}
		}
		if !slices.ContainsFunc(handed, server.RaftNode.Leaderless) || !nudge.Sleep(ctx, 5*time.Millisecond, nil) {
			return
		}
	}
}
