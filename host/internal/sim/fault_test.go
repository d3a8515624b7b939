package sim

import (
	"errors"
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/inmem"
	"github.com/wasmactor/wasmactor/store/record"
)

var errAppend = errors.New("the append failed, as far as its sender knows")

// lateRecord is one that its sender has given up on, and that may still land.
type lateRecord struct {
	seq  uint64
	data []byte
}

// breaks is true one time in odds, while faults are on.
func (s *sim) breaks(odds int, fault string) bool {
	if s.healthy || odds == 0 || s.rand.IntN(odds) != 0 {
		return false
	}
	s.trace("fault: %s", fault)
	s.seen[fault]++
	return true
}

// lost accepts only the errors that the simulation has caused.
func (s *sim) lost(err error) {
	if errors.Is(err, inmem.ErrDeposed) {
		s.seen["owner fenced off"]++
	} else if !errors.Is(err, errAppend) {
		must(err)
	}
}

func (s *sim) land(p *part, seq uint64, b []byte) error {
	err := p.log.Append(seq, b)
	if err == nil {
		s.oracle.landed(p.ledger, seq, b)
	}
	return err
}

// inCommit reports whether the log ends with a commit that more records must complete.
func (p *part) inCommit() bool {
	return len(p.log) > 0 && len(p.log[len(p.log)-1]) > record.MaxPayload
}

// append is the network between an owner and its log.
func (s *sim) append(p *part, seq uint64, b []byte) error {
	if s.rand.IntN(2) == 0 {
		s.landLate(p)
	}
	odds := s.appendOdds
	if p.inCommit() { // The rare chance to tear a commit.
		odds = 4
	}
	switch {
	case s.breaks(odds, "append lost"):
	case s.breaks(odds, "append landed, and reported failed"):
		_ = s.land(p, seq, b)
	case s.breaks(odds, "append delayed"):
		p.late = append(p.late, lateRecord{seq, b})
	default:
		return s.land(p, seq, b)
	}
	return errAppend
}

func (s *sim) landLate(p *part) {
	if len(p.late) == 0 {
		return
	}
	if r := take(s.rand, &p.late); s.land(p, r.seq, r.data) == nil {
		s.seen["late record landed before the next fence"]++
	} else {
		s.seen["late record refused"]++
	}
}

// crash ends a host, and decides what is left of its disk. Its callers will try another.
func (s *sim) crash(h *host) {
	s.trace("crash in %v", h.Range)
	s.hosts = slices.DeleteFunc(s.hosts, func(other *host) bool { return other == h })
	s.orphans = append(s.orphans, h.unanswered()...)
	switch p := h.part; {
	case s.breaks(6, "disk deleted"):
		p.left = p.origin
	case s.breaks(3, "disk lost its last writes"):
		p.left = h.flushed
	default:
		p.left = h.Disk
	}
}

// loseAnswers ends a host between storing a batch and answering it.
func (s *sim) loseAnswers(h *host, actor abi.Address) {
	if h.appending != nil || !s.breaks(1, "answers lost") {
		return
	}
	if s.oracle.feeds == nil {
		s.sendBatch(h, actor)
	}
	h.appending = new(h.TakeCommit(h.spare, false))
	h.appending.Tickets = nil
	if s.store(h); slices.Contains(s.hosts, h) {
		s.crash(h)
	}
	if s.rand.IntN(2) == 0 { // So that the next owner may judge the lines differently.
		s.resume(s.owner(actor), actor)
	}
}

// freeze stops an idle host, which learns nothing while others take its place.
func (s *sim) freeze() {
	owners := s.rest()
	if h := pick(s.rand, owners); s.breaks(1, "freeze") {
		s.hosts, s.frozen = slices.DeleteFunc(s.hosts, func(other *host) bool { return other == h }), append(s.frozen, h)
	}
}

// thaw brings one back, and has it read an actor before anything else shows that it is deposed.
func (s *sim) thaw() {
	h := take(s.rand, &s.frozen)
	s.hosts = slices.Insert(s.hosts, 0, h)
	if actor := s.anyActor(); h.Range.Holds(actor) {
		s.read(h, actor)
		s.runJobs(h)
		s.finishJobs(h)
		s.commit(h)
	}
}

func (s *sim) jumpClock() {
	if jump := span(s.rand) * 3; s.breaks(2, "clock jumped back") {
		s.wall -= jump
	} else {
		s.wall += jump
	}
}
