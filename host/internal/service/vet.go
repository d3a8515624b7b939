package service

import (
	"context"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/entry"
)

// A module is vetted against what is really stored, and only where its schemas differ from the running code's.

// CodeIncompatible is the refusal of a module that could not read what is stored.
const CodeIncompatible = "incompatible_module"

type vetting struct {
	Module entry.Deploy
	Names  []string // Of the events, commands or snapshot versions in doubt.
}

func incompatible(format string, args ...any) *problem.Problem {
	return problem.New(problem.Conflict, CodeIncompatible, format, args...)
}

// candidateAt returns a type at a partition, and what it would be under a module.
func candidateAt(s *engine.Session, d *entry.Deploy) (now, next *catalog.Type, _ *problem.Problem) {
	now, missing := s.Catalog().Type(d.Type)
	if missing != nil {
		return nil, nil, missing
	}
	next, err := now.Candidate(d)
	if err != nil {
		return nil, nil, engine.InvalidModule(err)
	}
	return now, next, nil
}

var vetEvents = sweeping("vet-events", func(ctx context.Context, s *engine.Session, q vetting, at *stride[uint64, nothing]) *problem.Problem {
	now, next, p := candidateAt(s, &q.Module)
	if p != nil {
		return p
	}
	vet := next.Manifest.Vetter(now.Manifest)
	return s.InSpell(ctx, func() (bool, *problem.Problem) {
		var events []feed.Entry
		before := at.Next
		p := s.Look(func(p *partition.Partition) { events, at.Next, at.More = p.EventsNamed(next.Name, q.Names, at.Next) })
		if at.More && at.Next == before { // The feed is still being filled.
			nudge.Sleep(ctx, regroupPause, nil)
		}
		for _, e := range events {
			if misfit := vet(e.Name, e.Data); misfit != "" {
				return false, settled(ctx, s, incompatible(
					"the module could not read the stored event %q (number %d of %s): %s. Give it an alias or an upcaster for that event, or deploy with force",
					e.Name, e.Seq, abi.Address{Type: e.Type, ID: e.Key}, misfit))
			}
		}
		return at.More, p
	})
})

var vetMail = sweeping("vet-mail", func(ctx context.Context, s *engine.Session, q vetting, at *stride[entry.ID, nothing]) *problem.Problem {
	now, next, p := candidateAt(s, &q.Module)
	if p != nil {
		return p
	}
	return s.InSpell(ctx, func() (bool, *problem.Problem) {
		var mail []*entry.Message
		p := s.Look(func(p *partition.Partition) { mail, at.Next, at.More = p.MailNamed(next.Name, q.Names, at.Next) })
		for _, m := range mail {
			// Mail from an actor may fit no version, and is not this module's fault.
			if misfit := next.Takes(m.Command, m.Body); misfit != nil && now.For(m.To).Takes(m.Command, m.Body) == nil {
				return false, settled(ctx, s, incompatible(
					"the module could not take the waiting command %q (message %s for %s): %s. Keep that command or give it an alias, wait until such mail is handled, or deploy with force",
					m.Command, m.ID, m.To, catalog.Misfit(misfit)))
			}
		}
		return at.More, p
	})
})

var vetSnapshots = sweeping("vet-snapshots", func(ctx context.Context, s *engine.Session, q vetting, at *stride[string, nothing]) *problem.Problem {
	_, next, p := candidateAt(s, &q.Module)
	if p != nil {
		return p
	}
	return s.InSpell(ctx, func() (bool, *problem.Problem) {
		var stranded string
		p := s.Look(func(p *partition.Partition) { stranded, at.Next = p.Unloadable(next, at.Next) })
		if at.More = at.Next != ""; stranded != "" {
			p = settled(ctx, s, incompatible(
				"the module could not load the snapshot of %s, whose history is trimmed. Give it a migration from the snapshot version %q, or an earlier one that `wasmactord versions` shows",
				abi.Address{Type: next.Name, ID: stranded}, q.Names[0]))
		}
		return at.More, p
	})
})

// settled returns a refusal once what it names is durable.
func settled(ctx context.Context, s *engine.Session, refusal *problem.Problem) *problem.Problem {
	if p := s.Barrier(ctx); p != nil {
		return p
	}
	return refusal
}

// vet refuses a module that could not read what is stored for a type. It returns the same check for what has come since.
func (s Service) vet(ctx context.Context, now *catalog.Catalog, t *catalog.Type, d *entry.Deploy) (again func() *problem.Problem, _ *problem.Problem) {
	next, err := t.Candidate(d)
	if err != nil {
		return nil, engine.InvalidModule(err)
	}
	events, commands, snapshots := t.Doubts(next)
	unvetted := now.Unvetted(t)
	if unvetted { // The running code proves nothing.
		events, snapshots = nil, append(snapshots, t.Manifest.SnapshotVersion)
	}
	var seen entry.Watermarks
	again = func() (p *problem.Problem) {
		if len(events) > 0 || unvetted {
			p = sweep(ctx, s, vetEvents, vetting{*d, events}, seen.Lowest, func(at stride[uint64, nothing]) { seen = seen.Raised(at.Range, at.Next) })
		}
		if p == nil && len(snapshots) > 0 {
			p = sweep(ctx, s, vetSnapshots, vetting{*d, snapshots}, fromTheStart, func(stride[string, nothing]) {})
		}
		return p
	}
	p := again()
	if p == nil && len(commands) > 0 {
		if p = sweep(ctx, s, vetMail, vetting{*d, commands}, fromTheStart, func(stride[entry.ID, nothing]) {}); p == nil {
			p = again()
		}
	}
	return again, p
}
