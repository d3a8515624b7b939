package partition

import (
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// What a change of code needs to look at. The checking itself happens outside the partition.

// lookStep is how many events, messages or actors one call hands out.
const lookStep = 512

// codeOf returns the version that runs an actor, or nil.
func (p *Partition) codeOf(actor abi.Address) *catalog.Type {
	return p.catalog.Types[actor.Type].For(actor)
}

// Score is how a version's turns have gone since this owner took over.
type Score struct {
	Turns       uint64 `json:"turns"`
	Failures    uint64 `json:"failures"`
	LastFailure string `json:"last_failure,omitzero"`

	lastFailed string // Its actor's id.
}

func (l *load) score(job *turn.Job) {
	s := l.scores[job.Type.Version]
	if s == nil {
		s = new(Score)
		l.scores[job.Type.Version] = s
	}
	if s.Turns++; job.Problem != nil && job.Problem.Status == problem.Failed {
		s.Failures, s.LastFailure, s.lastFailed = s.Failures+1, job.Problem.Detail, job.Actor.ID
	}
}

func (p *Partition) forgetFailure(actor abi.Address) {
	if l := p.loads[actor.Type]; l != nil {
		for _, s := range l.scores {
			if s.lastFailed == actor.ID {
				s.LastFailure, s.lastFailed = "", ""
			}
		}
	}
}

// Scores returns a type's, by version.
func (p *Partition) Scores(typ string) map[uint32]Score {
	scores := map[uint32]Score{}
	if l := p.loads[typ]; l != nil {
		for version := range l.scores {
			scores[version] = *l.scores[version]
		}
	}
	return scores
}

// EventsNamed takes a step through a type's stored events of those names, or of any with none, from an offset of its feed.
func (p *Partition) EventsNamed(typ string, names []string, from uint64) (found []feed.Entry, next uint64, more bool) {
	next, more = p.scan(typ, from, everything, func(offset uint64, item *state.Item) bool {
		if len(found) == lookStep {
			return false
		}
		if (len(names) == 0 || slices.Contains(names, item.Name)) && p.shared(typ, item) {
			found = append(found, p.entryOf(typ, offset, item))
		}
		return true
	})
	f, _ := p.state.Feed(typ)
	return found, next, more || f.Filling
}

// MailNamed takes a step through a type's waiting commands of those names, in order of id.
func (p *Partition) MailNamed(typ string, names []string, from entry.ID) (found []*entry.Message, next entry.ID, more bool) {
	left, size := 8*lookStep, 0
	p.state.Messages(from, func(m *state.Message) bool {
		if left--; left < 0 || size > stepBytes {
			next, more = m.ID, true
		} else if size += m.Size(); m.Place.Pending() && !p.state.IsBuried(m) && m.To.Type == typ && slices.Contains(names, m.Command) {
			found = append(found, &m.Message)
		}
		return !more
	})
	return found, next, more
}

// Subject is an actor to rehearse: the read of its state under its own code.
type Subject struct {
	*turn.Job
	Events   []*state.Event // All of a short history, or else none.
	Snapshot *state.Snapshot
	Trimmed  bool
}

// Subjects takes a step through a type's actors that have events, and returns the id to go on from, or "".
func (p *Partition) Subjects(typ, from string) (subjects []Subject, next string) {
	var weight uint64
	step := p.newStep(lookStep)
	p.state.Actors(typ, from, func(id string, a *state.Actor) bool {
		if !step.take() || weight > stepBytes/8 {
			next = id
			return false
		}
		if actor := (abi.Address{Type: typ, ID: id}); a.Seq > 0 {
			s := Subject{Job: p.jobFor(abi.OpState, p.codeOf(actor), actor, a)}
			if weight += a.Weight; a.Snapshot.Size > 0 {
				s.Snapshot, s.Trimmed, weight = p.state.Snapshot(a.Incarnation), p.state.FirstKept(a) > 1, weight+a.Snapshot.Size
			} else if a.Weight < minReplay {
				s.Events = turn.ReadEvents(p.state, a.Incarnation, 1, a.Seq)
			}
			subjects = append(subjects, s)
		}
		return true
	})
	return subjects, next
}

// Exporting returns the first line of an actor's export.
func (p *Partition) Exporting(actor abi.Address, _ struct{}) (view.Export, *problem.Problem) {
	a, t := p.state.Actor(actor), p.codeOf(actor)
	if a == nil || a.Seq == 0 || t == nil {
		return view.Export{}, noEvents(actor)
	}
	head := view.Export{Address: view.Address(actor), Version: t.Version, Seq: a.Seq, Incarnation: a.Incarnation}
	if p.state.FirstKept(a) > 1 {
		s := p.state.Snapshot(a.Incarnation)
		head.Snapshot = view.Snapshot{Seq: s.Seq, Format: s.Format, Data: s.Data}
	}
	return head, nil
}

// Import stores events that another host's code wrote, for a test's host. The actor must have none.
func (p *Partition) Import(actor abi.Address, base view.Snapshot, events []*state.Event) {
	p.emit(&entry.Clock{Time: p.now}) // So that the next entry is the first event.
	incarnation := p.state.Position() + 1
	if a := p.state.Actor(actor); a != nil {
		incarnation = a.Incarnation
	}
	if base.Seq > 0 {
		for seq := range base.Seq { // They only take their numbers.
			p.emit(&entry.Event{Actor: actor, Incarnation: incarnation, Seq: seq + 1})
		}
		weight := p.state.Actor(actor).Weight
		p.emit(&entry.Snapshot{Actor: actor, Incarnation: incarnation, Seq: base.Seq, Weight: weight, Format: base.Format, Data: base.Data})
		p.emit(&entry.Prune{Actor: actor, Before: base.Seq + 1})
	}
	for _, e := range events {
		p.emit(&entry.Event{Actor: actor, Incarnation: incarnation, Seq: e.Seq, Time: e.Time, Name: e.Name, Data: e.Data})
	}
}
