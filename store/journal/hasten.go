package journal

import (
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Left to itself Raft waits 4 to 9 seconds before it replaces a leader.
const (
	// slot is the time that one candidate has to itself. It doubles with each try, for slow disks and networks.
	slot = 120 * time.Millisecond
	// vacancy is how long a group may be without a leader in the normal course of a handover.
	vacancy = 400 * time.Millisecond
	// firstContact is how long a host that has just started waits to hear of a leader, whose heartbeats can be 2 s apart.
	firstContact = 2500 * time.Millisecond
	// calm is how long after a campaign the next starts at full speed again. When two
	// hosts see a third but not each other, they would otherwise depose each other without pause.
	calm         = 10 * time.Second
	maxDoublings = 4
	// maxGap between two calls of Hasten. After a longer one, what was seen before says nothing.
	maxGap = time.Second
)

// election is this host's part in finding one group a leader.
type election struct {
	due   time.Time // When to campaign; zero while the group has a leader.
	term  uint64    // The last that is accounted for.
	tries int
	tried time.Time
}

// sighting is a group at one moment.
type sighting struct {
	led  bool          // It has a leader that is not lost.
	wait time.Duration // How long that may fail to be so before anything is wrong.
	rank int           // How many other survivors go first.
	term uint64
}

// step reports whether to campaign now.
func (e *election) step(now time.Time, group sighting) bool {
	if now.Sub(e.tried) > calm || !group.led && group.wait == 0 && e.due.IsZero() {
		e.tries = 0
	}
	doublings := min(e.tries, maxDoublings)
	switch {
	case group.led:
		e.due = time.Time{}
		return false
	case e.due.IsZero():
		e.due = now.Add(max(group.wait, min(group.wait, vacancy)<<doublings) + time.Duration(group.rank)*slot)
	case group.term > e.term: // Another host is campaigning.
		e.due = now.Add(time.Duration(group.rank+1) * slot << doublings)
	}
	e.term = max(e.term, group.term)
	if now.Before(e.due) {
		return false
	}
	e.tries, e.tried, e.term = e.tries+1, now, group.term+1
	e.due = now.Add(time.Duration(group.rank+3) * slot << doublings)
	return true
}

// Hasten starts an election in each group whose leader is lost, or which stays
// without one. Call it every few tens of milliseconds, but only while this host
// sees a majority: Raft here has no pre-vote, so a hopeless candidate deposes
// the leader when it comes back.
func (s *Server) Hasten(lost func(host string) bool) {
	m := s.cluster
	if m == nil {
		return
	}
	m.hastening.Lock()
	defer m.hastening.Unlock()
	if time.Since(m.hastened) > maxGap {
		m.elections = nil
	}
	lostPeer := func(id string) bool { return id != peerID(s.name) && lost(m.nameOf(id)) }
	elections := make(map[string]*election, len(m.elections))
	for _, node := range s.groups() {
		e := m.elections[node.Group()]
		if e == nil {
			e = new(election)
		}
		elections[node.Group()] = e
		if e.step(time.Now(), sight(node, lostPeer)) {
			s.log.Debug("campaigning", "group", node.Group(), "try", e.tries)
			campaign(node)
		}
	}
	m.elections, m.hastened = elections, time.Now()
}

func sight(node server.RaftNode, lost func(id string) bool) sighting {
	if node.State() == server.Leader {
		return sighting{led: true}
	}
	leader := node.GroupLeader()
	if leader != "" && !lost(leader) {
		return sighting{led: true}
	}
	voters := node.VotingPeerNames()
	survivors := slices.DeleteFunc(slices.Sorted(slices.Values(voters)), lost)
	group := sighting{rank: slices.Index(survivors, node.ID()), term: node.Term()}
	switch {
	case group.rank < 0 || len(survivors) <= len(voters)/2:
		return sighting{led: true} // There is no election to win.
	case !node.HadPreviousLeader():
		group.wait = firstContact
	case leader == "" && len(survivors) == len(voters):
		group.wait = vacancy
	case leader == "":
		group.wait = slot
	}
	return group
}
