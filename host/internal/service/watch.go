package service

import (
	"context"
	"encoding/base64"
	"math"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/engine"
	"github.com/wasmactor/wasmactor/host/internal/feed"
	"github.com/wasmactor/wasmactor/host/internal/intake"
	"github.com/wasmactor/wasmactor/host/internal/mesh"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/view"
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
	p := intake.Topic(w.Topic, w.Key)
	if w.Type != "" {
		p = failure(s.Type(ctx, w.Type))
	}
	if p != nil {
		return nil, p
	}
	f := &feedWatcher{service: s, tail: partition.Tail{Feed: catalog.Origin{Type: w.Type, Topic: w.Topic}.Feed(), Key: w.Key}}
	switch w.After {
	case "", catalog.FromNow:
		p = everywhere(ctx, s, feedEnd, f.tail.Feed, func(end share[uint64]) { f.tail.From = f.tail.From.Raised(end.Range, end.Answer) })
	case catalog.FromStart:
	default:
		if raw, err := base64.RawURLEncoding.DecodeString(w.After); err != nil || f.tail.From.UnmarshalBinary(raw) != nil {
			p = badAfter(w.After, "the id of a frame of this view")
		}
	}
	if p != nil {
		return nil, p
	}
	f.ctx, f.cancel = context.WithCancel(context.WithoutCancel(ctx))
	f.polling, f.polled = map[entry.Range]bool{}, make(chan polled)
	return &Watcher{f}, nil
}

func badAfter(after, wanted string) *problem.Problem {
	return problem.New(problem.Invalid, "invalid_parameter", `after is %.100q, and must be "start", "now" or %s`, after, wanted)
}

type actorWatcher struct {
	service Service
	actor   abi.Address
	seq     uint64
}

var lastSeq = onActor("seq", mesh.Freely, func(p *partition.Partition, actor abi.Address, _ nothing) (uint64, *problem.Problem) {
	return p.Seq(actor), nil
})

var eventsAfter = mesh.Define(mesh.Op[about[uint64], []view.Event]{
	Name: "events-after", Repeat: mesh.Freely,
	Run: func(ctx context.Context, s *engine.Session, q about[uint64]) (events []view.Event, _ *problem.Problem) {
		p := s.Poll(ctx, longPoll, func(p *partition.Partition, durable uint64) (bool, int64, *problem.Problem) {
			events = p.EventsAfter(q.Actor, q.Question, durable)
			return len(events) > 0, math.MaxInt64, nil
		}, q.Actor)
		return events, p
	},
})

func (s Service) watchActor(ctx context.Context, actor abi.Address, after string) (*Watcher, *problem.Problem) {
	w := &actorWatcher{service: s, actor: actor}
	last, p := lastSeq.Do(ctx, s, actor, nothing{})
	switch after {
	case "", catalog.FromStart:
	case catalog.FromNow:
		w.seq = last
	default:
		var err error
		if w.seq, err = strconv.ParseUint(after, 10, 63); err != nil {
			p = badAfter(after, "the seq of an event")
		}
	}
	if p != nil {
		return nil, p
	}
	return &Watcher{w}, nil
}

func (w *actorWatcher) Position() string { return strconv.FormatUint(w.seq, 10) }
func (w *actorWatcher) Close()           {}

func (w *actorWatcher) Next(ctx context.Context) ([]Frame, *problem.Problem) {
	events, p := eventsAfter.At(ctx, w.service.Mesh, entry.SlotOf(w.actor), about[uint64]{w.actor, w.seq})
	if p != nil {
		return nil, p
	}
	frames := make([]Frame, len(events))
	for i, e := range events {
		w.seq, frames[i].ID = e.Seq, strconv.FormatUint(e.Seq, 10)
		frames[i].JSON, _ = json.Marshal(e, jsontext.PreserveRawStrings(true)) // It was checked when the guest gave it.
	}
	return frames, nil
}

// feedWatcher has a wait open at each partition. Its position is an offset for each slot, so it outlasts splits.
type feedWatcher struct {
	service Service
	tail    partition.Tail
	printer feed.Printer

	ctx     context.Context
	cancel  context.CancelFunc
	polling map[entry.Range]bool
	polled  chan polled
}

type tailed struct {
	Entries []feed.Entry
	Next    uint64
}

type polled struct {
	asked entry.Range
	share[tailed]
	problem *problem.Problem
}

var feedEnd = walk("feed-end", mesh.Freely, func(name string, end *share[uint64]) func(*partition.Partition) bool {
	return func(p *partition.Partition) bool {
		*end = share[uint64]{p.Range, p.FeedEnd(name)}
		return false
	}
})

var tail = mesh.Define(mesh.Op[partition.Tail, share[tailed]]{
	Name: "tail", Repeat: mesh.Freely,
	Run: func(ctx context.Context, s *engine.Session, q partition.Tail) (mine share[tailed], _ *problem.Problem) {
		mine.Range = s.Range()
		p := s.Poll(ctx, longPoll, func(p *partition.Partition, durable uint64) (_ bool, again int64, _ *problem.Problem) {
			var more bool
			if mine.Answer.Entries, mine.Answer.Next, more = p.Tail(&q, durable); !more {
				again = math.MaxInt64
			}
			q.From = q.From.Raised(p.Range, mine.Answer.Next)
			return len(mine.Answer.Entries) > 0, again, nil
		}, abi.Address{Type: q.Feed, ID: q.Key})
		return mine, p
	},
})

func (w *feedWatcher) Close() { w.cancel() }

func (w *feedWatcher) Position() string {
	raw, _ := w.tail.From.Raised(entry.Whole, 0).MarshalBinary() // It cannot fail.
	return base64.RawURLEncoding.EncodeToString(raw)
}

func (w *feedWatcher) Next(ctx context.Context) ([]Frame, *problem.Problem) {
	for {
		_, changed := w.service.Mesh.Routes()
		for _, r := range w.service.ranges() {
			if !w.polling[r] {
				w.polling[r] = true
				go w.poll(r, w.tail)
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, nil
		case got := <-w.polled:
			if delete(w.polling, got.asked); got.problem != nil {
				return nil, got.problem
			}
			return w.frames(got.Range, &got.Answer), nil
		}
	}
}

func (w *feedWatcher) poll(r entry.Range, q partition.Tail) {
	got := polled{asked: r}
	got.share, got.problem = tail.At(w.ctx, w.service.Mesh, r.Lo, q)
	select {
	case w.polled <- got:
	case <-w.ctx.Done():
	}
}

// frames leaves out what has been shown: around a split, two waits may bring the same entry.
func (w *feedWatcher) frames(r entry.Range, got *tailed) (frames []Frame) {
	for i := range got.Entries {
		if e := &got.Entries[i]; e.Offset >= w.tail.From.At(e.ID.Slot()) {
			w.tail.From = w.tail.From.Raised(r, e.Offset+1)
			frames = append(frames, Frame{w.Position(), w.printer.Append(nil, e, nil)})
		}
	}
	w.tail.From = w.tail.From.Raised(r, got.Next)
	return frames
}
