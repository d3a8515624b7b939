package feed

import (
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// plainGroup is a [Group] as one list, which it walks for everything.
type plainGroup struct {
	entries []*plainEntry
	offered int
	leases  map[uint32]int64 // When each ends.
	rests   map[uint64]int64
	ladder  []int64
}

type plainEntry struct {
	offset, key uint64
	line        uint64 // The key, or one of its own.
	lease       uint32 // Zero if it is not out.
	done        bool   // If it is still out, an earlier holder has acknowledged it.
	failures    int
}

func (m *plainGroup) take(lease uint32, most int, now, until int64) (offsets []uint64) {
	maps.DeleteFunc(m.rests, func(_ uint64, end int64) bool { return end <= now })
	blocked := map[uint64]bool{}
	for _, e := range m.entries {
		blocked[e.line] = blocked[e.line] || e.lease != 0 || m.rests[e.line] != 0
	}
	for i, e := range m.entries {
		if len(offsets) == most {
			break
		}
		if m.offered = max(m.offered, i+1); !e.done && !blocked[e.line] {
			e.lease, m.leases[lease], offsets = lease, until, append(offsets, e.offset)
		}
	}
	return offsets
}

// takeBack returns the first entry of each key that goes back.
func (m *plainGroup) takeBack(lease uint32, chosen []uint64) (first []*plainEntry) {
	back := map[uint64]bool{}
	for _, e := range m.entries {
		if e.lease == lease && (chosen == nil || slices.Contains(chosen, e.offset) || back[e.line]) {
			if e.lease = 0; !e.done && !back[e.line] {
				back[e.line], first = true, append(first, e)
			}
		}
	}
	return first
}

func (m *plainGroup) blame(first []*plainEntry, rest bool, now int64) (failures []Failure) {
	for _, e := range first {
		if e.failures++; e.failures > len(m.ladder) {
			failures = append(failures, Failure{e.offset, e.failures})
		} else if rest && m.rests[e.line] == 0 {
			m.rests[e.line] = now + m.ladder[e.failures-1]
		}
	}
	return failures
}

func (m *plainGroup) expire(now int64) []Failure {
	var first []*plainEntry
	for lease, until := range m.leases {
		if until <= now {
			first = append(first, m.takeBack(lease, nil)...)
		}
	}
	slices.SortFunc(first, func(a, b *plainEntry) int { return int(a.offset) - int(b.offset) })
	return m.blame(first, false, now)
}

// forget ends a key's rest with the entry that was to go next.
func (m *plainGroup) forget(e *plainEntry) {
	if e == m.entries[max(slices.IndexFunc(m.entries, func(o *plainEntry) bool { return o.line == e.line && o.lease == 0 && !o.done }), 0)] && e.lease == 0 {
		delete(m.rests, e.line)
	}
	e.done = true
}

func (m *plainGroup) counts() (held, retrying int) {
	for _, e := range m.entries[:m.offered] {
		if !e.done || e.lease != 0 {
			held++
		}
		if !e.done && e.failures > 0 {
			retrying++
		}
	}
	return held, retrying
}

// twins does each thing to a group as a partition would, and to the model.
type twins struct {
	*testing.T
	seed  uint64
	group *Group
	model *plainGroup
	now   int64
	given []given
}

type given struct {
	lease   uint32
	offsets []uint64
}

func (w *twins) same(what string, got, want any) {
	w.Helper()
	if !reflect.DeepEqual(got, want) {
		w.Fatalf("seed %d, at %d: %s gives %v, and should give %v", w.seed, w.now, what, got, want)
	}
}

func (w *twins) setAside(what string, got, want []Failure) {
	w.same(what, got, want)
	for _, f := range got {
		w.group.Forget(f.Offset, w.model.entries[f.Offset].key)
		w.model.forget(w.model.entries[f.Offset])
	}
}

func (w *twins) take(most int, until int64) (offsets []uint64) {
	g, due, offered := w.group, w.group.Due(), w.group.Next
	w.setAside("Expire", g.Expire(w.model.ladder, w.now), w.model.expire(w.now))
	l := g.Begin(w.now, until)
	for len(offsets) < most {
		offset, ok := g.Waiting(l)
		if !ok {
			break
		}
		offsets = append(offsets, offset)
	}
	for ; len(offsets) < most && int(g.Next) < len(w.model.entries); g.Next++ {
		if g.Offer(l, g.Next, w.model.entries[g.Next].key) {
			offsets = append(offsets, g.Next)
		}
	}
	g.Grant(l)
	w.same("a lease", offsets, w.model.take(l.Number, most, w.now, until))
	if len(offsets) == 0 {
		w.same("whether a consumer that got nothing may sleep", g.Due() > w.now, true)
		return nil
	}
	w.same("whether it was due", offsets[0] >= offered || due <= w.now, true)
	w.given = append(w.given, given{l.Number, offsets})
	return offsets
}

func (w *twins) ack(lease uint32, offset uint64) {
	e := w.model.entries[offset]
	held := w.group.Ack(lease, offset)
	if w.same("Ack", held, e.lease == lease); held {
		e.lease, e.done = 0, true
	} else if !e.done {
		w.group.Forget(offset, e.key)
		w.model.forget(e)
	}
}

func (w *twins) step(r *rand.Rand, keys int) {
	g, m := w.group, w.model
	var some given
	if n := len(w.given); n > 0 {
		from := w.given[n-1-r.IntN(min(n, 6))]
		some.lease = from.lease
		for _, i := range r.Perm(len(from.offsets))[:1+r.IntN(len(from.offsets))] {
			some.offsets = append(some.offsets, from.offsets[i])
		}
	}
	switch choice := r.IntN(20); {
	case choice < 5:
		e := &plainEntry{offset: uint64(len(m.entries)), key: uint64(r.IntN(keys))}
		if e.line = e.key; e.key == 0 {
			e.line = 1000 + e.offset
		}
		m.entries = append(m.entries, e)
	case choice < 7:
		w.now += r.Int64N(20)
	case choice < 12 || some.lease == 0:
		w.take(1+r.IntN(8), w.now+1+r.Int64N(40))
	case choice < 15:
		for _, offset := range some.offsets {
			w.ack(some.lease, offset)
		}
	case choice < 18:
		w.setAside("Nack", g.Nack(some.lease, some.offsets, m.ladder, w.now), m.blame(m.takeBack(some.lease, some.offsets), true, w.now))
	case choice < 19:
		until, held := w.now+1+r.Int64N(40), m.entries[some.offsets[0]].lease == some.lease
		if w.same("Extend", g.Extend(some.lease, some.offsets[0], until), held); held {
			m.leases[some.lease] = until
		}
	default:
		g.Return(some.lease)
		m.takeBack(some.lease, nil)
	}
	held, retrying := m.counts()
	w.same("the count of held and of failing entries", []int{g.held, g.Retrying()}, []int{held, retrying})
}

func TestAGroupLeasesWhatAPlainListWould(t *testing.T) {
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		m := &plainGroup{leases: map[uint32]int64{}, rests: map[uint64]int64{}, ladder: []int64{0, 30, 5, 100}[:r.IntN(5)]}
		w, keys := &twins{T: t, seed: seed, group: NewGroup(0, 7), model: m, now: 1000}, 1+r.IntN(6)
		for range 300 {
			w.step(r, keys)
		}

		w.now += 1000
		for _, offset := range w.take(math.MaxInt, w.now+1) {
			w.ack(w.group.number, offset)
		}
		w.now++
		w.take(1, w.now+1)
		g := w.group
		w.same("whether an entry is left", slices.ContainsFunc(m.entries, func(e *plainEntry) bool { return !e.done }), false)
		w.same("what an idle group holds", []int{g.held, len(g.leases), len(g.lines), len(g.ready), len(g.resting), len(g.attempts)}, make([]int, 6))
		w.same("when an idle group is due", g.Due(), int64(math.MaxInt64))
	}
}

func TestAGroupIsFullUntilItsSlowKeyMoves(t *testing.T) {
	g := NewGroup(0, 0)
	first := g.Begin(1, 100)
	g.Offer(first, 0, 7)
	g.Grant(first)
	second := g.Begin(1, 100)
	for offset := uint64(1); !g.Full(); offset++ {
		if g.Offer(second, offset, 7) || offset == MaxHeld {
			t.Fatalf("entry %d overtakes the first of its key, or is one too many", offset)
		}
	}
	if g.Ack(first.Number, 0); g.Full() || g.Due() != 0 {
		t.Errorf("after an ack it is full: %v, and due at %d", g.Full(), g.Due())
	}
}
