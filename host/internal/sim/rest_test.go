package sim

import (
	"math"
	"reflect"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/entry"
)

// patience bounds the rounds of any wait for the owners, so that a livelock fails the test.
const patience = 20_000

// rest stops the faults and the clock until each partition's owner has done all that it knows
// of, and returns them, the control journal's first. Nothing here wakes an actor, as a restart would.
func (s *sim) rest() []*host {
	s.trace("rest")
	defer func(healthy bool) { s.healthy = healthy }(s.healthy)
	s.healthy = true
	owners := s.owners()
	for round, busy := 0, true; busy; round++ {
		require(round < patience, "the owners never come to rest")
		busy = false
		for _, h := range owners {
			busy = s.work(h) || busy
		}
		busy = busy || s.exchange(owners)
	}
	for _, h := range owners {
		require(h.part.followed == owners[0].part.followed, "%v stays at revision %d of the catalog", h.Range, h.part.followed)
		s.oracle.checkAtRest(h.part.ledger, h.now)
	}
	for _, member := range s.temper.cast {
		s.oracle.checkFamily(addressOf(member))
	}
	return owners
}

// owners ends any splits, and returns for each partition a host that has just passed a barrier.
func (s *sim) owners() (owners []*host) {
	for len(owners) < len(s.parts) {
		p := s.parts[len(owners)]
		var h *host
		for _, other := range s.hosts {
			if other.part == p {
				h = other
			}
		}
		switch {
		case h == nil:
			s.claim(p)
		case h.sealing, h.appending != nil:
			s.commit(h)
		default:
			s.do(h, func() { h.Barrier(&partition.Ticket{Release: func() { owners = append(owners, h) }}) })
			s.commit(h)
			s.store(h)
		}
	}
	return owners
}

// work takes one step with what a host has under way, and reports whether there was any.
func (s *sim) work(h *host) bool {
	switch s.tick(h); {
	case len(h.toRun)+len(h.toFinish) > 0:
		s.runJobs(h)
		s.finishJobs(h)
	case h.CommitDue() || h.Uncommitted() > 0:
		h.appending = new(h.TakeCommit(h.spare, false))
		s.store(h)
		require(h.appending == nil, "the owner of %v was deposed by nobody", h.Range)
	default:
		return h.NextTick() <= h.now
	}
	return true
}

// exchange passes on what idle owners have for each other, and reports whether there was anything.
func (s *sim) exchange(owners []*host) (busy bool) {
	for _, h := range owners[1:] {
		s.do(h, func() { must(h.Follow(owners[0].Catalog())) })
		for _, to := range owners[1:] {
			p, had := s.outgoing(h, to.Range)
			if busy = busy || had || h.Uncommitted() > 0; p != nil {
				s.receive(to, p, func() { s.delivered(p) })
			}
		}
	}
	return busy
}

// drain ends the faults and all new work. Then whatever was begun must end.
func (s *sim) drain() {
	s.healthy, s.temper.calm = true, true
	for len(s.frozen) > 0 {
		s.thaw()
	}
	owners := s.rest()
	for _, h := range slices.Clone(s.hosts) {
		if slices.Contains(owners, h) {
			s.checkDisk(h)
		} else {
			s.crash(h)
		}
	}
	for len(s.orphans) > 0 {
		s.resendAny()
	}
	for _, name := range typeNames {
		if owners[0].Catalog().Types[name] == nil {
			s.deploy(name)
		}
	}
	for round, busy := 0, true; busy; round++ {
		require(round < patience, "the mail never drains")
		for _, h := range owners {
			for len(h.checkBacks) > 0 { // A real owner's time out, and so all come back.
				s.answerCheckBack(h)
			}
		}
		s.rest()
		next := int64(math.MaxInt64)
		for _, h := range owners {
			if due, ok := h.NextAlarm(); ok {
				next = min(next, due)
			} else if len(h.checkBacks) > 0 {
				next = min(next, s.wall)
			}
		}
		if busy = next < math.MaxInt64; busy {
			s.wall = max(s.wall, next+s.rand.Int64N(500))
		}
		for _, address := range s.everyone() {
			if a := s.oracle.actor(address); a.life != entry.Running && len(a.mailbox) > 0 {
				s.resume(s.owner(address), address)
				busy = true
			}
		}
	}
	s.checkMoney()
	s.checkExpiry(owners)
	for _, h := range owners {
		require(h.waiting == 0, "%d callers were never answered", h.waiting)
		s.checkDisk(h)
		checkMemory(h.Partition)
	}
}

// checkMoney reads every balance: all that came in is there, or in a payment known not to have arrived.
func (s *sim) checkMoney() {
	var reads []*partition.Read
	for _, address := range s.temper.cast {
		reads = append(reads, s.read(s.owner(addressOf(address)), addressOf(address)))
	}
	s.rest()
	var paidIn, found int64
	for _, r := range reads {
		if r.Problem == nil {
			found += decode[Sight](r.Reply).Balance
		}
	}
	for _, id := range s.oracle.ids {
		for l := s.oracle.letters[id]; l != nil; l = l.earlier {
			if l.Sender.IsZero() && l.handled {
				paidIn += l.amount
			} else if !l.Sender.IsZero() && !l.handled {
				found += l.amount
			}
		}
	}
	require(found == paidIn, "%d was paid in, and %d is accounted for", paidIn, found)
}

// checkExpiry waits until only dead letters and watches should be left.
func (s *sim) checkExpiry(owners []*host) {
	var longest uint64
	for _, h := range owners {
		s.wall, longest = max(s.wall, h.now), max(longest, h.part.position)
	}
	s.wall += s.oracle.retention + 1000
	for range longest/512 + 2 { // Each tick expires one bucket.
		s.wall++
		s.rest()
	}
	for _, id := range s.oracle.ids {
		l := s.oracle.letters[id]
		require(l.forgotten || l.Place == entry.Dead || l.Place == entry.Awaiting, "%s is left over", l)
		_, missing := s.owner(l.To).Message(id)
		require((missing != nil) == l.forgotten, "a look-up of %s gives %v", l, missing)
	}
}

// checkMemory looks inside the partition, so that it needs no way to tell.
func checkMemory(p *partition.Partition) {
	fields := reflect.ValueOf(p).Elem()
	for _, name := range []string{"callers", "ready", "signals", "active", "jobs"} {
		require(fields.FieldByName(name).Len() == 0, "an idle partition still holds %d %s", fields.FieldByName(name).Len(), name)
	}
	require(fields.FieldByName("stalled").Int() == 0, "an idle partition counts stalled callers")
	for _, load := range fields.FieldByName("loads").Seq2() {
		out, snapshots := load.Elem().FieldByName("out").Int(), load.Elem().FieldByName("snapshots").Len()
		require(out == 0 && snapshots == 0, "an idle partition counts a load of %d and %d snapshots", out, snapshots)
	}
}
