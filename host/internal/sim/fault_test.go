package sim

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/inmem"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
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

func (s *sim) land(seq uint64, b []byte) error {
	err := s.log.Append(seq, b)
	if err == nil {
		s.oracle.landed(seq, b)
	}
	return err
}

// append is the network between an owner and the log.
func (s *sim) append(seq uint64, b []byte) error {
	if s.rand.IntN(2) == 0 {
		s.landLate()
	}
	odds := s.appendOdds
	if n := len(s.log); n > 0 && len(s.log[n-1]) > record.MaxPayload { // The rare chance to tear a commit.
		odds = 4
	}
	switch {
	case s.breaks(odds, "append lost"):
	case s.breaks(odds, "append landed, and reported failed"):
		_ = s.land(seq, b)
	case s.breaks(odds, "append delayed"):
		s.late = append(s.late, lateRecord{seq, b})
	default:
		return s.land(seq, b)
	}
	return errAppend
}

func (s *sim) landLate() {
	if len(s.late) == 0 {
		return
	}
	if r := take(s.rand, &s.late); s.land(r.seq, r.data) == nil {
		s.seen["late record landed before the next fence"]++
	} else {
		s.seen["late record refused"]++
	}
}

// crash ends a host, and decides what is left of its disk.
func (s *sim) crash(h *host) {
	s.trace("crash")
	s.hosts = slices.DeleteFunc(s.hosts, func(other *host) bool { return other == h })
	switch s.disk = h.Disk; {
	case s.breaks(6, "disk deleted"):
		s.disk = state.Memory{}
	case s.breaks(3, "disk lost its last writes"):
		s.disk = h.flushed
	}
}

// claim starts a host on the disk of the last that crashed, while any others carry on.
func (s *sim) claim() {
	s.trace("claim")
	cfg := partition.Config{Range: entry.Whole, IDs: s.ids, Rand: rand.New(rand.NewPCG(s.rand.Uint64(), 0)), Retention: s.oracle.retention}
	owner, err := inmem.Claim(&s.log, s.append, maps.Clone(s.disk), cfg)
	if err != nil {
		s.lost(err)
		return
	}
	require(owner.State.Position() == s.oracle.position, "a new owner starts at entry %d of %d", owner.State.Position(), s.oracle.position)
	s.hosts = append(s.hosts, &host{Owner: owner, now: owner.State.Time(), pools: map[string]*inmem.Pool{}, flushed: maps.Clone(s.disk)})
}

func (s *sim) jumpClock() {
	if jump := span(s.rand) * 3; s.breaks(2, "clock jumped back") {
		s.wall -= jump
	} else {
		s.wall += jump
	}
}
