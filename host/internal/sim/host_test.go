package sim

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/inmem"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// host is an owner, with all that the engine's goroutines would have under way.
type host struct {
	*inmem.Owner
	part    *part
	now     int64 // The latest time that it has been told.
	skew    int64
	sent    uint64 // Of its last durable commit.
	sealing bool
	pools   map[string]*inmem.Pool
	flushed state.Memory // What of its disk would survive a power cut.

	toRun, toFinish []*turn.Job
	appending       *partition.Commit
	spare           partition.Commit
	checkBacks      []partition.CheckBack

	batches [][]*call
	reads   []*partition.Read
	waiting int // Callers of any kind.

	feedWork
}

// do is the engine's way into the partition.
func (s *sim) do(h *host, work func()) {
	h.now = max(h.now, s.wall+h.skew)
	h.SetTime(s.wall + h.skew)
	work()
	h.toRun = append(h.toRun, h.TakeJobs()...)
}

// release returns a ticket's Release.
func (h *host) release(check func()) func() {
	h.waiting++
	released := false
	return func() {
		require(!released, "a caller was answered twice")
		released = true
		h.waiting--
		check()
	}
}

func (s *sim) pool(h *host, job *turn.Job) *inmem.Pool {
	name := fmt.Sprint(job.Type.Name, job.Type.Version)
	if h.pools[name] == nil {
		h.pools[name] = h.NewPool(s.newGuest)
	}
	return h.pools[name]
}

func (s *sim) newGuest() inmem.Guest {
	g := s.behaviour.NewGuest()
	return func(op *abi.Op) abi.Result {
		if op.Kind != abi.OpApply && s.breaks(s.deathOdds, "guest died") { // A long replay must be able to end.
			return abi.Result{}
		}
		return g.Do(op)
	}
}

// runJobs runs any few jobs, together where they share a pool.
func (s *sim) runJobs(h *host) {
	var batch []*turn.Job
	for n := 1 + s.rand.IntN(3+len(h.toRun)/16); n > 0 && len(h.toRun) > 0; n-- {
		job := take(s.rand, &h.toRun)
		if len(batch) > 0 && (job.Type.Name != batch[0].Type.Name || job.Type.Version != batch[0].Type.Version) {
			s.pool(h, batch[0]).Run(batch)
			batch = nil
		}
		batch, h.toFinish = append(batch, job), append(h.toFinish, job)
	}
	if len(batch) > 0 {
		s.pool(h, batch[0]).Run(batch)
	}
}

func (s *sim) finishJobs(h *host) {
	s.do(h, func() {
		for n := 1 + s.rand.IntN(3+len(h.toFinish)/16); n > 0 && len(h.toFinish) > 0; n-- {
			job := take(s.rand, &h.toFinish)
			if job.Refolded {
				s.seen["history refolded"]++
			}
			h.Finish(job)
		}
	})
}

func (s *sim) tick(h *host) {
	s.do(h, func() {
		if h.NextTick() <= h.now {
			h.Tick()
		}
	})
}

// commit takes the next commit or stores the one taken, so that other steps come between the two.
func (s *sim) commit(h *host) {
	if h.appending != nil {
		s.store(h)
		return
	}
	s.do(h, func() {
		if seal := s.rand.IntN(s.sealOdds) == 0 || h.sealing; seal || h.CommitDue() {
			h.appending = new(h.TakeCommit(h.spare, seal))
		}
	})
}

func (s *sim) store(h *host) {
	c := h.appending
	s.trace("store %d bytes, %d tickets in %v", len(c.Entries), len(c.Tickets), h.Range)
	if err := h.Store(c); err != nil {
		s.lost(err)
		s.crash(h)
		return
	}
	for _, check := range c.CheckBacks {
		l := s.oracle.letters[check.Message]
		require(l != nil && l.been[entry.Prepared], "not durable: %s was checked back, and is not in the journal", check.Message)
	}
	s.stored(h, c)
	h.checkBacks, h.appending, h.spare = append(h.checkBacks, c.CheckBacks...), nil, *c
	if h.sent = c.Sent; h.part.sealed && h.sealing {
		for h.WriteDisk() {
		}
		s.crash(h)
	}
}

func (s *sim) writeDisk(h *host) {
	if h.WriteDisk() && s.rand.IntN(3) == 0 {
		h.flushed = maps.Clone(h.Disk)
	}
}

func (s *sim) answerCheckBack(h *host) {
	if len(h.checkBacks) > 0 {
		check, said := take(s.rand, &h.checkBacks), pick(s.rand, verdicts)
		s.oracle.verdict(check.Message, said)
		s.seen["check-back with an endpoint"]++
		s.do(h, func() { h.Decide(check, []byte(said)) })
	}
}

func (s *sim) forgetStates(h *host) {
	if len(h.pools) == 0 {
		return
	}
	if pool := h.pools[pick(s.rand, slices.Sorted(maps.Keys(h.pools)))]; s.rand.IntN(4) == 0 {
		pool.Lose()
	} else {
		pool.Evict(s.anyActor())
	}
}
