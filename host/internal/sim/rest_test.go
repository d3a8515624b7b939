package sim

import (
	"bytes"
	"maps"
	"reflect"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// patience bounds the rounds of any wait for the owner, so that a livelock fails the test.
const patience = 20_000

// rest stops the faults and the clock until the newest owner has done all that
// it knows of. Nothing here wakes an actor, as a restart or a deploy would.
func (s *sim) rest() *host {
	s.trace("rest")
	defer func(healthy bool) { s.healthy = healthy }(s.healthy)
	s.healthy = true
	for round := 0; ; round++ {
		require(round < patience, "the owner never comes to rest")
		if len(s.hosts) == 0 {
			s.claim()
			continue
		}
		h := s.hosts[len(s.hosts)-1]
		s.tick(h)
		switch {
		case h.appending != nil:
			s.store(h)
		case len(h.toRun)+len(h.toFinish) > 0:
			s.runJobs(h)
			s.finishJobs(h)
		case h.CommitDue() || h.Uncommitted() > 0:
			h.appending = new(h.TakeCommit(h.spare, false))
		case h.NextTick() > h.now:
			// A barrier shows that this is still the owner.
			h.appending = new(partition.Commit{})
			if s.store(h); slices.Contains(s.hosts, h) {
				s.oracle.checkAtRest(h.now)
				return h
			}
		}
	}
}

// checkRebuild compares a resting owner's disk with one made from the journal alone.
func (s *sim) checkRebuild(h *host) {
	must(h.Store(new(h.TakeCommit(partition.Commit{}, true))))
	for h.WriteDisk() {
	}
	rebuilt := state.Memory{}
	replayed, mark, err := s.log.Replay(rebuilt)
	must(err)
	rebuilt.Write(replayed.Seal(), mark)
	require(replayed.Position() == h.State.Position() && replayed.Time() == h.State.Time(), "a rebuild ends at another entry than the owner")
	both := maps.Clone(rebuilt)
	maps.Copy(both, h.Disk)
	for _, key := range slices.Sorted(maps.Keys(both))[1:] { // The first names the last record, which may be a later fence.
		own, owned := h.Disk[key]
		other, built := rebuilt[key]
		require(owned == built && bytes.Equal(own, other), "key %q differs\n  owner: %v %.200q\nrebuilt: %v %.200q", key, owned, own, built, other)
	}
}

// drain ends the faults and all new work. Then whatever was begun must end.
func (s *sim) drain() {
	s.healthy, s.temper.calm = true, true
	h := s.rest()
	s.checkRebuild(h)
	for _, name := range typeNames {
		if h.Catalog().Types[name] == nil {
			s.deploy(h, name)
		}
	}
	for round, busy := 0, true; busy; round++ {
		require(round < patience, "the mail never drains")
		for len(h.checkBacks) > 0 { // A real owner's time out, and so all come back.
			s.answerCheckBack(h)
		}
		s.rest()
		var due int64
		if due, busy = h.NextAlarm(); busy {
			s.wall = max(s.wall, due+s.rand.Int64N(500))
		}
		for _, address := range s.everyone() {
			if a := s.oracle.actor(address); a.life != entry.Running && len(a.mailbox) > 0 {
				s.resume(h, address)
				busy = true
			}
		}
	}
	require(h.waiting == 0, "%d callers were never answered", h.waiting)
	s.checkMoney(h)
	s.checkExpiry(h)
	s.checkRebuild(h)
	checkMemory(h.Partition)
}

// checkMoney reads every balance: all that came in is there, or in a payment known not to have arrived.
func (s *sim) checkMoney(h *host) {
	var reads []*partition.Read
	for _, address := range s.temper.cast {
		reads = append(reads, s.read(h, addressOf(address)))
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
func (s *sim) checkExpiry(h *host) {
	s.wall = h.now + s.oracle.retention + 1000
	for range s.oracle.position/512 + 2 { // Each tick expires one bucket.
		s.wall++
		s.rest()
	}
	for _, id := range s.oracle.ids {
		l := s.oracle.letters[id]
		require(l.forgotten || l.Place == entry.Dead || l.Place == entry.Awaiting, "%s is left over", l)
		_, missing := h.Message(id)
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
