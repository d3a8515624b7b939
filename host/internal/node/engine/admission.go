package engine

import (
	"slices"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/machine"
)

// A request weighs its body, and this for what else it holds.
const requestWeight = 4 << 10

type bounds struct {
	// The requests inside the host may weigh this much together. Beyond that, new ones get 429.
	most int64
	// A type whose own requests weigh at most modestWeight may use modestRoom more, so that no other's flood shuts it out.
	modestWeight, modestRoom int64
	// stalled is the part for callers of actors that are stuck.
	stalled int64
}

var fullBounds = bounds{most: 256 << 20, modestWeight: 8 << 20, modestRoom: 64 << 20, stalled: partition.MaxStalled}

func (b bounds) scaled() bounds {
	return bounds{machine.Scale(b.most), machine.Scale(b.modestWeight), machine.Scale(b.modestRoom), machine.Scale(b.stalled)}
}

// admission weighs the requests that wait.
type admission struct {
	bounds
	total  atomic.Int64
	byType [1024]atomic.Int64 // By the name's hash, since callers can invent names.
}

// admitted is a request's place inside the host.
type admitted struct {
	total, own *atomic.Int64
	weight     int64
}

func (a *admission) enter(typ string, weight int64) (admitted, *problem.Problem) {
	in := admitted{&a.total, &a.byType[xxhash.Sum64String(typ)%uint64(len(a.byType))], weight}
	total, own := in.total.Add(weight), in.own.Add(weight)
	if alone := total == weight; !alone && (total > a.most && own > a.modestWeight || total > a.most+a.modestRoom) {
		in.leave()
		return in, problem.New(problem.Overloaded, "overloaded", "the host has too many requests waiting; nothing was accepted, so try again shortly")
	}
	return in, nil
}

func (in admitted) leave() {
	in.total.Add(-in.weight)
	in.own.Add(-in.weight)
}

// admit makes room for requests of that weight, until the caller leaves.
func (s *Session) admit(typ string, weight int64) (admitted, *problem.Problem) {
	if s.running.Err() != nil {
		return admitted{}, s.unavailable()
	}
	return s.engine.admission.enter(typ, weight)
}

// admitInput is admit for requests that add to the disk.
func (s *Session) admitInput(typ string, weight int64) (admitted, *problem.Problem) {
	if refusal := s.engine.refusal.Load(); refusal != nil {
		return admitted{}, refusal
	}
	return s.admit(typ, weight)
}

// RefuseInput gives that answer to all commands and messages from outside, until it is called with nil.
func (e *Engine) RefuseInput(refusal *problem.Problem) { e.refusal.Store(refusal) }

// fullTypes are those whose queues are too long. Asking takes no lock, so a refusal waits for nothing.
type fullTypes struct{ names atomic.Pointer[[]string] }

func (f *fullTypes) now() []string {
	if names := f.names.Load(); names != nil {
		return *names
	}
	return nil
}

// set needs the session's lock.
func (f *fullTypes) set(typ string, full bool) {
	names := slices.DeleteFunc(slices.Clone(f.now()), func(name string) bool { return name == typ })
	if full {
		names = append(names, typ)
	}
	f.names.Store(&names)
}

func queueTooLong(typ string) *problem.Problem {
	return &problem.Problem{Status: problem.Overloaded, Code: "overloaded",
		Detail: "the type " + typ + " has more work than it can keep up with; nothing was accepted, so try again shortly"}
}

// shedder refuses the asks for full types among commands that are sent together.
type shedder struct {
	full    []string
	refused map[abi.Address]*problem.Problem
}

func (s *shedder) refusal(c *intake.Command) *problem.Problem {
	if c.Resent || !slices.Contains(s.full, c.To.Type) { // An earlier owner may have accepted one that is resent.
		return nil
	}
	if earlier := s.refused[c.To]; earlier != nil {
		return partition.NotAfter(earlier)
	}
	if c.Tell {
		return nil
	}
	if s.refused == nil {
		s.refused = map[abi.Address]*problem.Problem{}
	}
	s.refused[c.To] = queueTooLong(c.To.Type)
	return s.refused[c.To]
}
