package service

import (
	"context"
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/entry"
)

// feedWatcher has a wait open at each partition, which it shares with all that are
// at the same place. Its position is an offset for each slot, so it outlasts splits.
type feedWatcher struct {
	service   Service
	feed, key string
	at        entry.Watermarks
	printer   feed.Printer
	waits     map[entry.Range]func() // How to leave each.

	mu      sync.Mutex
	results []polled
	heard   nudge.Chan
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

func (s Service) watchFeed(ctx context.Context, w Watching) (*Watcher, *problem.Problem) {
	p := intake.Topic(w.Topic, w.Key)
	if w.Type != "" {
		p = failure(s.Type(ctx, w.Type))
	}
	if p != nil {
		return nil, p
	}
	f := &feedWatcher{service: s, feed: catalog.Origin{Type: w.Type, Topic: w.Topic}.Feed(), key: w.Key, waits: map[entry.Range]func(){}, heard: nudge.New()}
	switch w.After {
	case "", catalog.FromNow:
		p = everywhere(ctx, s, feedEnd, f.feed, func(end share[uint64]) { f.at = f.at.Raised(end.Range, end.Answer) })
	case catalog.FromStart:
	default:
		if raw, err := base64.RawURLEncoding.DecodeString(w.After); err != nil || f.at.UnmarshalBinary(raw) != nil {
			p = badAfter(w.After, "the id of a frame of this view")
		}
	}
	if p != nil {
		return nil, p
	}
	return &Watcher{f}, nil
}

func (w *feedWatcher) Close() {
	for _, leave := range w.waits {
		leave()
	}
}

func (w *feedWatcher) Position() string {
	raw, _ := w.at.Raised(entry.Whole, 0).MarshalBinary() // It cannot fail.
	return base64.RawURLEncoding.EncodeToString(raw)
}

func (w *feedWatcher) Next(ctx context.Context) ([]Frame, *problem.Problem) {
	for {
		_, changed := w.service.Mesh.Routes()
		for _, r := range w.service.ranges() {
			if w.waits[r] == nil && (w.key == "" || r.Holds(abi.Address{Type: w.feed, ID: w.key})) {
				w.waits[r] = w.wait(r)
			}
		}
		if got, ok := w.result(); ok {
			if delete(w.waits, got.asked); got.problem != nil {
				return nil, got.problem
			}
			return w.frames(&got), nil
		}
		select {
		case <-changed:
		case <-w.heard:
		case <-ctx.Done():
			return nil, nil
		}
	}
}

func (w *feedWatcher) wait(r entry.Range) (leave func()) {
	s, from := w.service, w.at.Lowest(r)
	q := partition.Tail{Feed: w.feed, Key: w.key, From: entry.Watermarks{}.Raised(entry.Whole, from)}
	return s.tails.Join(fmt.Sprint(r, from, " ", w.feed, " ", w.key), func(ctx context.Context) (got polled) {
		got.asked = r
		got.share, got.problem = tail.At(ctx, s.Mesh, r.Lo, q)
		return got
	}, func(got polled) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.results = append(w.results, got)
		w.heard.Send()
	})
}

func (w *feedWatcher) result() (got polled, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if ok = len(w.results) > 0; ok {
		got = w.results[0]
		w.results = slices.Delete(w.results, 0, 1)
	}
	return got, ok
}

// frames allows for a split: the answer may be for another range than was asked, and two waits may bring the same entry.
func (w *feedWatcher) frames(got *polled) (frames []Frame) {
	r := entry.Range{Lo: got.asked.Lo, Hi: min(got.asked.Hi, got.Range.Hi)}
	for i := range got.Answer.Entries {
		if e := &got.Answer.Entries[i]; r.Has(e.ID.Slot()) && e.Offset >= w.at.At(e.ID.Slot()) {
			w.at = w.at.Raised(r, e.Offset+1)
			frames = append(frames, Frame{w.Position(), w.printer.Append(nil, e, nil)})
		}
	}
	w.at = w.at.Raised(r, got.Answer.Next)
	return frames
}
