package sim

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/inmem"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// control is the range of the journal that deploys and settings go to.
var control entry.Range

// controlSlot stands for that journal where a slot picks a partition.
const controlSlot = entry.Slots

// part is a partition: its log, and the disks that its next owner may start from.
type part struct {
	*ledger
	log  inmem.Log
	late []lateRecord

	origin     state.Memory // Empty, or its sealed parent's.
	checkpoint state.Memory // The origin, until there is one.
	standby    state.Memory
	left       state.Memory // By the last owner that crashed.
}

func (s *sim) addPart(at *ledger, origin state.Memory) {
	p := &part{ledger: at, origin: origin, checkpoint: origin, standby: maps.Clone(origin), left: origin}
	s.parts, s.allParts = append(s.parts, p), append(s.allParts, p)
}

func (p *part) has(slot entry.Slot) bool {
	return p.span.Has(slot) || p.span == control && slot == controlSlot
}

// cut returns a slot at which to divide a range, often right at an actor.
func (s *sim) cut(span entry.Range) entry.Slot {
	for range 4 {
		if at := entry.SlotOf(s.anyActor()) + entry.Slot(s.rand.IntN(2)); span.Lo < at && at < span.Hi {
			return at
		}
	}
	return (span.Lo + span.Hi) / 2
}

// route returns a host that takes itself for the owner of a slot.
func (s *sim) route(slot entry.Slot) *host {
	for {
		var found []*host
		for _, h := range s.hosts {
			if h.part.has(slot) {
				found = append(found, h)
			}
		}
		if len(found) == 0 {
			s.claim(s.parts[slices.IndexFunc(s.parts, func(p *part) bool { return p.has(slot) })])
		} else if h := pick(s.rand, found); h.sealing {
			s.commit(h)
		} else {
			return h
		}
	}
}

func (s *sim) owner(actor abi.Address) *host { return s.route(entry.SlotOf(actor)) }

// claim starts a host, while any others carry on.
func (s *sim) claim(p *part) {
	s.trace("claim %v", p.span)
	disk := p.left
	switch {
	case s.breaks(6, "start from a checkpoint"):
		disk = p.checkpoint
	case s.breaks(3, "standby took over"):
		disk = p.standby
	}
	cfg := partition.Config{Range: p.span, IDs: s.ids, Rand: rand.New(rand.NewPCG(s.rand.Uint64(), 0)), Retention: s.oracle.retention, Tracer: newTracer()}
	cfg.Door = s.rand.IntN(3)
	owner, err := inmem.Claim(&p.log, func(seq uint64, b []byte) error { return s.append(p, seq, b) }, maps.Clone(disk), cfg)
	if errors.Is(err, partition.ErrSealed) {
		s.divide(p, maps.Clone(disk))
		return
	} else if err != nil {
		s.lost(err)
		return
	}
	require(!p.sealed, "%v has an owner after its seal", p.span)
	h := &host{Owner: owner, part: p, now: owner.State.Time(), pools: map[string]*inmem.Pool{}, flushed: maps.Clone(disk)}
	if s.breaks(3, "clock ahead of the others") {
		h.skew = span(s.rand)
	}
	_, h.sent = owner.State.Outbox()
	assigns := uint64(min(owner.Uncommitted(), 1))
	require(owner.State.Position() == p.position+assigns, "a new owner starts at entry %d of %d", owner.State.Position(), p.position)
	h.feedWork = newFeedWork(p.position)
	s.hosts = append(s.hosts, h)
}

// seal begins a split. From here on the host only commits.
func (s *sim) seal(h *host) {
	if h.Range.Width() < 2 || len(s.parts) > s.mostParts {
		return
	}
	if len(h.part.outbox) == 0 && s.rand.IntN(8) > 0 { // Most splits should have mail to divide.
		return
	}
	s.trace("seal %v", h.Range)
	s.do(h, func() { h.Note(&entry.Seal{}) })
	h.sealing = true
}

// divide ends a split, given any disk of the sealed partition.
func (s *sim) divide(p *part, disk state.Memory) {
	require(p.sealed, "%v passes for sealed", p.span)
	p.replayOnto(disk)
	at := s.cut(p.span)
	s.trace("divide %v at %d", p.span, at)
	s.parts = slices.DeleteFunc(s.parts, func(other *part) bool { return other == p })
	s.addPart(p.half(entry.Range{Lo: p.span.Lo, Hi: at}), disk)
	s.addPart(p.half(entry.Range{Lo: at, Hi: p.span.Hi}), disk)
	s.seen["split"]++
	if slices.ContainsFunc(p.outbox, func(f *flight) bool { return !f.arrived }) {
		s.seen["split with signals in the outbox"]++
	}
}

// replayOnto brings a disk to the end of the log, which must not be inside a commit.
func (p *part) replayOnto(disk state.Memory) *state.State {
	replayed, mark, err := p.log.Replay(disk, p.span)
	must(err)
	disk.Write(replayed.Seal(), mark)
	replayed.Written()
	return replayed
}

// follow hands a host one of the control journal's committed catalogs, not always the last.
func (s *sim) follow(h *host) {
	if h.Range != control {
		c := recent(s, s.catalogs)
		if c.Revision < h.State.Configured() {
			s.seen["stale catalog"]++
		}
		s.do(h, func() { must(h.Follow(c)) })
	}
}
