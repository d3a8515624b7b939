package events

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func replay(t *testing.T, h *Host) {
	t.Helper()
	h.Kill(t)
	h.LoseState(t)
	h.Start(t)
}

// restore leaves the host with only what a checkpoint has kept.
func restore(t *testing.T, h *Host) {
	t.Helper()
	h.Args = append(h.Args, "--checkpoint-after", "1KiB")
	h.Crash(t)
	filler, largest := newTopic(t, h), 0
	filler.set(`{"max_bytes":1}`).Is(200) // A journal that is mostly kept messages gets no checkpoint.
	Eventually(t, func() error {
		filler.batch(rounds(spread, 0, 50)).Is(202)
		r := h.Get(t, "/v1/cluster").Is(200)
		size := Decode[struct {
			Partitions []struct {
				JournalBytes int `json:"journal_bytes"`
			}
		}](r).Partitions[0].JournalBytes
		largest = max(largest, size)
		return Unless(size < largest, "%s\nwant the journal to be trimmed", r)
	})
	replay(t, h)
	filler.get().Is(200)
	Mentions(t, h.Output.String(), "restoring from a checkpoint")
}

var upheavals = map[string]func(*testing.T, *Host){
	"a kill":                  func(t *testing.T, h *Host) { h.Crash(t) },
	"a shutdown":              func(t *testing.T, h *Host) { h.Terminate(t); h.Start(t) },
	"a lost state folder":     replay,
	"a checkpoint":            restore,
	"a split":                 func(t *testing.T, h *Host) { h.Split(t, 1) },
	"splits and a lost state": func(t *testing.T, h *Host) { h.Split(t, 1); h.Split(t, 2); replay(t, h) },
	"a split and a checkpoint": func(t *testing.T, h *Host) {
		h.Split(t, 1)
		restore(t, h)
	},
}

// A promise sets something up, and returns the check that it has lasted.
type promise func(*testing.T, *Host) (check func())

const spread = 12 // Enough keys to be on both sides of a split.

var promises = map[string]promise{
	"messages and their idempotency keys": func(t *testing.T, h *Host) func() {
		o := newTopic(t, h)
		o.fill(spread, 0, 50)
		singles := func() (ids []string) {
			for k := range spread {
				ids = append(ids, o.publish(fmt.Sprint("k", k), Object{"value": 50}, Key(fmt.Sprint(k))).ID)
			}
			return ids
		}
		ids, shown := singles(), o.get()
		return func() {
			o.fill(spread, 0, 50)
			o.batch(rounds(1, 0, 1), Key("from 0")).FailsAs(409, "key_reused")
			Equal(t, "ids", singles(), ids)
			for k, id := range ids {
				o.post("other", Value(50), Key(fmt.Sprint(k))).FailsAs(409, "key_reused")
				h.Type(t, "").Message(id).Is("done")
			}
			o.get().Replies(shown.Body)
			o.fill(spread, 51, 52)
			inOrder(t, o.subscribe(`{}`).drain(spread*52), spread, 0, 52)
		}
	},
	"held messages": func(t *testing.T, h *Host) func() {
		o := newTopic(t, h)
		var prepared, delayed []Message
		for k := range spread {
			key := fmt.Sprint("k", k)
			prepared, delayed = append(prepared, o.publish(key, Object{"value": 1}, Prepare)), append(delayed, o.publish(key, 2, Param("delay", "1h")))
			o.publish(key, Object{"value": 0}, Param("delay", "500ms"))
		}
		return func() {
			s := o.subscribe(`{}`)
			inOrder(t, s.drain(spread), spread, 0, 1)
			for k := range spread {
				prepared[k].Commit().Is(204)
				delayed[k].Is("scheduled")
				delayed[k].Cancel().Is(204)
			}
			inOrder(t, s.drain(spread), spread, 1, 2)
		}
	},
	"a cursor with holes": func(t *testing.T, h *Host) func() {
		o := newTopic(t, h)
		s := o.subscribe(`{}`)
		o.fill(spread, 0, 800) // Over several pages of its holes.
		var last, done []item
		for _, i := range s.pull(most(10_000), lease("1ms")) {
			switch i.value() {
			case 1, 2:
			case 799:
				last = append(last, i)
			default:
				done = append(done, i)
			}
		}
		s.ack(done...)
		return func() {
			s.lags(3 * spread)
			s.ack(last...) // The work was done, though its lease is over.
			inOrder(t, s.drain(2*spread), spread, 1, 3)
		}
	},
	"a type's events and where subscriptions start": func(t *testing.T, h *Host) func() {
		k := h.TypeOf(t, probe)
		appendRounds(t, k, spread, 0, 2)
		from := eventsOf(t, k)
		all, newer, rewound, paused, deleted := from.subscribe(`{}`), from.subscribe(`{"from":"now"}`), from.subscribe(`{}`), from.subscribe(`{}`), from.subscribe(`{}`)
		before := rewound.drain(2 * spread)
		rewound.rewind("start")
		paused.do("pause", "").Is(204)
		deleted.remove()
		appendRounds(t, k, spread, 2, 3)
		return func() {
			appendRounds(t, k, spread, 3, 4)
			inOrder(t, all.drain(4*spread), spread, 0, 4)
			inOrder(t, newer.drain(2*spread), spread, 2, 4)
			rewound.ack(before...)
			same := map[string]bool{}
			for _, i := range rewound.drain(4 * spread) {
				same[fmt.Sprint(i.ID, i.Key, i.Seq, i.Time)] = true
			}
			for _, i := range before {
				Check(t, Unless(same[fmt.Sprint(i.ID, i.Key, i.Seq, i.Time)], "%v has changed", i))
			}
			are(t, paused.pull(), "")
			paused.lags(4 * spread)
			deleted.get().Is(404)
		}
	},
	"dead letters and their redrives": func(t *testing.T, h *Host) func() {
		o := newTopic(t, h)
		s, other := o.subscribe(`{"retry_after":[]}`), o.subscribe(`{}`)
		o.fill(spread, 0, 1)
		s.nack(s.pull()...)
		for _, letter := range awaitLetters(t, s.letters(), spread)[:spread/2] {
			s.letters().Message(letter.MessageID).Redrive().Is(202)
		}
		return func() {
			s.lags(spread / 2)
			for _, letter := range awaitLetters(t, s.letters(), spread/2) {
				s.letters().Message(letter.MessageID).Redrive().Is(202)
			}
			inOrder(t, s.drain(spread), spread, 0, 1)
			other.lags(spread)
			o.holds(spread)
			inOrder(t, other.drain(spread), spread, 0, 1)
		}
	},
	"retention": func(t *testing.T, h *Host) func() {
		o := newTopic(t, h)
		s := o.subscribe(`{}`)
		o.set(`{"max_bytes":1}`).Is(200)
		o.fill(spread, 0, 30)
		held := s.pull(most(10_000))
		o.fill(spread, 30, 100)
		s.ack(held...)
		o.comesTo(70 * spread)
		return func() {
			o.holds(70 * spread)
			s.rewind("start")
			inOrder(t, s.drain(70*spread), spread, 30, 100)
			o.comesTo(0)
		}
	},
	"an index": func(t *testing.T, h *Host) func() {
		k := h.OwnType(t, counter, `{"indexes":["value"]}`)
		ones := counters(t, k, 3*spread)
		finds(t, k, "where.value=1", ones...)
		add(k.Actor(ones[0]), 10).Is(200) // Which no search has asked for yet.
		return func() {
			finds(t, k, "where.value=1", ones[1:]...)
			add(k.Actor(ones[1]), 10).Is(200)
			finds(t, k, "where.value=11", ones[:2]...)
			h.Get(t, "/v1/types/"+k.Name+"/count").Replies(Count(3 * spread))
		}
	},
}

func promiseAll(t *testing.T, h *Host) (check func()) {
	var checks []func()
	for _, what := range slices.Sorted(maps.Keys(promises)) {
		checks = append(checks, promises[what](t, h))
	}
	return func() {
		for _, check := range checks {
			check()
		}
	}
}

func TestEveryPromiseOutlasts(t *testing.T) {
	Parallel(t)
	for name, upheaval := range upheavals {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := StartHost(t, probe)
			check := promiseAll(t, h)
			upheaval(t, h)
			check()
		})
	}
}
