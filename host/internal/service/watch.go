package service

import (
	"context"
	"math"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Watching says what a live view shows: an actor, a type's events, a topic, or one key of a topic.
type Watching struct {
	Type, Topic, Key string
	// After is a frame's ID, "start" or "now". With none, an actor is watched from its start, and a feed from now.
	After string
}

// Frame is an event or a feed's entry, with the position after it.
type Frame struct {
	ID   string
	JSON []byte
}

// Watcher is a live view. The host keeps nothing for it but its position, so it can resume anywhere.
type Watcher struct{ watcher }

type watcher interface {
	// Position is the After that resumes from here.
	Position() string
	// Next returns the next frames, or none after a long wait. It waits through a change of owner.
	Next(context.Context) ([]Frame, *problem.Problem)
	Close()
}

// Watch starts a live view.
func (s Service) Watch(ctx context.Context, w Watching) (*Watcher, *problem.Problem) {
	if w.Type != "" && w.Key != "" {
		return s.watchActor(ctx, abi.Address{Type: w.Type, ID: w.Key}, w.After)
	}
	return s.watchFeed(ctx, w)
}

func badAfter(after, wanted string) *problem.Problem {
	return problem.New(problem.Invalid, "invalid_parameter", `after is %.100q, and must be "start", "now" or %s`, after, wanted)
}

type actorWatcher struct {
	service Service
	actor   abi.Address
	at      bookmark
}

// A bookmark is the last event seen. If its actor is erased, the next incarnation is shown from its start.
type bookmark struct{ Incarnation, Seq uint64 }

type news struct {
	Incarnation uint64
	Events      []view.Event
}

var lastSeq = onActor("seq", mesh.Freely, func(p *partition.Partition, actor abi.Address, _ nothing) (bookmark, *problem.Problem) {
	return bookmark{p.Incarnation(actor), p.Seq(actor)}, nil
})

var eventsAfter = mesh.Define(mesh.Op[about[bookmark], news]{
	Name: "events-after", Repeat: mesh.Freely,
	Run: func(ctx context.Context, s *engine.Session, q about[bookmark]) (n news, _ *problem.Problem) {
		p := s.Poll(ctx, longPoll, func(p *partition.Partition, durable uint64) (bool, int64, *problem.Problem) {
			seen := q.Question
			if n.Incarnation = p.Incarnation(q.Actor); seen.Incarnation != 0 && seen.Incarnation != n.Incarnation {
				seen.Seq = 0
			}
			n.Events = p.EventsAfter(q.Actor, seen.Seq, durable)
			return len(n.Events) > 0, math.MaxInt64, nil
		}, q.Actor)
		return n, p
	},
})

func (s Service) watchActor(ctx context.Context, actor abi.Address, after string) (*Watcher, *problem.Problem) {
	w := &actorWatcher{service: s, actor: actor}
	last, p := lastSeq.Do(ctx, s, actor, nothing{})
	switch w.at.Incarnation = last.Incarnation; after {
	case "", catalog.FromStart:
	case catalog.FromNow:
		w.at = last
	default:
		var err error
		if w.at.Seq, err = strconv.ParseUint(after, 10, 63); err != nil {
			p = badAfter(after, "the seq of an event")
		}
	}
	if p != nil {
		return nil, p
	}
	return &Watcher{w}, nil
}

func (w *actorWatcher) Position() string { return strconv.FormatUint(w.at.Seq, 10) }
func (w *actorWatcher) Close()           {}

func (w *actorWatcher) Next(ctx context.Context) ([]Frame, *problem.Problem) {
	n, p := eventsAfter.At(ctx, w.service.Mesh, entry.SlotOf(w.actor), about[bookmark]{w.actor, w.at})
	if p != nil {
		return nil, p
	}
	frames := make([]Frame, len(n.Events))
	for i, e := range n.Events {
		w.at, frames[i].ID = bookmark{n.Incarnation, e.Seq}, strconv.FormatUint(e.Seq, 10)
		frames[i].JSON, _ = json.Marshal(e, jsontext.PreserveRawStrings(true)) // It was checked when the guest gave it.
	}
	return frames, nil
}
