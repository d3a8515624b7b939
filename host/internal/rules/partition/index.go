package partition

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/field"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// An index follows its type's feed in rounds, and reads the state of each actor
// that has changed. So a turn pays nothing for it, and many turns share one read.
// A search waits for it to reach the feed's end.

const (
	roundActors = 256
	// MaxTerms bounds the different values that one actor is found by, since they are stored in one step.
	MaxTerms = 100_000
)

// Round is a step of an index. Its reads must be done, and given to [Round.Digest], before [Partition.FinishRound].
type Round struct {
	Reads []*Read
	More  bool

	fields []string
	terms  []*entry.Terms
	// incarnations has that of each actor, whose terms are void if it is erased meanwhile.
	incarnations []uint64
	after        entry.Indexed
}

// TermOf is what an actor whose field has that value is found by.
func TermOf(path, value string) entry.Term {
	sum := sha256.Sum256([]byte(path + "\x00" + value))
	return entry.Term(sum[:])
}

// definitionOf changes when all actors must be read again: other code may make
// another state of the same events, and other limits let one be read. It is zero with no index.
func definitionOf(t *catalog.Type) uint64 {
	s := &t.Settings
	if len(s.Indexes) == 0 {
		return 0
	}
	return xxhash.Sum64String(fmt.Sprintf("%s %d %d %q", t.SHA256, s.Fuel, s.MemoryMB, slices.Sorted(slices.Values(s.Indexes)))) | 1
}

// Refilling reports whether some actors of a type are still found by what earlier code made of them.
func (p *Partition) Refilling(typ string) bool {
	at := p.state.Indexed(typ)
	return at.Filling || at.Definition != definitionOf(p.catalog.Types[typ])
}

// PlanRound returns the next step of a type's index, or nil if that is up to date.
func (p *Partition) PlanRound(typ string) *Round {
	t, was := p.catalog.Types[typ], p.state.Indexed(typ)
	if f, _ := p.state.Feed(typ); t == nil || !p.hasFeeds() || f.Filling { // Until then the feed does not show every change.
		return nil
	}
	r := &Round{fields: t.Settings.Indexes, after: was}
	definition := definitionOf(t)
	at := &r.after
	if definition != was.Definition {
		at.Definition, at.Filling, at.Next = definition, true, ""
		at.Whole = slices.DeleteFunc(slices.Clone(was.Whole), func(path string) bool { return !slices.Contains(r.fields, path) })
		if len(at.Whole) == 0 {
			at.Offset = p.FeedEnd(typ)
		}
	}
	if !at.Filling && (definition == 0 || at.Offset == p.FeedEnd(typ)) {
		return nil
	}
	seen, weight := map[string]bool{}, uint64(0)
	add := func(id string, a *state.Actor, most int) bool {
		if seen[id] || a.Seq == 0 {
			return true
		}
		if len(seen) >= most || weight > stepBytes {
			return false
		}
		seen[id], weight = true, weight+a.Snapshot.Size+a.Weight-a.Snapshot.Weight
		r.terms = append(r.terms, &entry.Terms{Actor: abi.Address{Type: typ, ID: id}})
		r.incarnations = append(r.incarnations, a.Incarnation)
		return true
	}
	if definition != 0 {
		at.Offset, r.More = p.scan(typ, at.Offset, everything, func(_ uint64, item *state.Item) bool {
			return !p.shared(typ, item) || add(item.Key, p.state.Actor(abi.Address{Type: typ, ID: item.Key}), roundActors)
		})
	}
	if at.Filling {
		at.Filling, weight = false, 0
		step := p.newStep(actorStep)
		p.state.Actors(typ, at.Next, func(id string, a *state.Actor) bool {
			at.Filling, at.Next = !step.take() || !add(id, a, 2*roundActors), id
			return !at.Filling
		})
		if r.More = r.More || at.Filling; !at.Filling {
			at.Whole, at.Next = r.fields, ""
		}
	}
	for _, e := range r.terms {
		if definition != 0 {
			r.Reads = append(r.Reads, &Read{Actor: e.Actor})
		}
	}
	return r
}

// Digest finds the terms in the states that were read. It needs no partition. An actor whose read then has a problem has none.
func (r *Round) Digest() {
	for i, read := range r.Reads {
		var terms []entry.Term
		for _, path := range r.fields {
			field.Values(read.Reply, path, func(value string) { terms = append(terms, TermOf(path, value)) })
		}
		slices.SortFunc(terms, entry.Term.Compare)
		if terms = slices.Compact(terms); len(terms) > MaxTerms {
			terms, read.Problem = nil, problem.New(problem.TooLarge, "too_large", "its indexed fields have %d different values, and may have %d", len(terms), MaxTerms)
		}
		r.terms[i].Terms = terms
	}
}

// FinishRound stores a round. There is only one at a time for each type.
func (p *Partition) FinishRound(r *Round) {
	for i, e := range r.terms {
		if p.Incarnation(e.Actor) == r.incarnations[i] && !slices.Equal(e.Terms, p.state.Terms(e.Actor)) {
			p.emit(e)
		}
	}
	if at := &r.after; at.Next != "" && p.state.Actor(abi.Address{Type: at.Type, ID: at.Next}) == nil { // An erased id must not be stored.
		if was := p.state.Indexed(at.Type); was.Definition == at.Definition {
			at.Next = was.Next
		} else {
			at.Next = ""
		}
	}
	p.emit(&r.after)
}

// Searchable reports whether a type's index can answer for all events before an offset.
// If it lacks actors, the problem says so.
func (p *Partition) Searchable(typ string, where []Condition, offset uint64) (bool, *problem.Problem) {
	t, missing := p.catalog.Type(typ)
	if missing != nil {
		return false, missing
	}
	at := p.state.Indexed(typ)
	for _, c := range where {
		if !slices.Contains(t.Settings.Indexes, c.Field) {
			return false, problem.New(problem.Invalid, "not_indexed",
				`%s has no index on %.300q; it has %q. Declare the field in the behaviour, or add it to the type's setting "indexes"`, typ, c.Field, t.Settings.Indexes)
		}
	}
	for _, c := range where {
		if !slices.Contains(at.Whole, c.Field) {
			return false, problem.New(problem.Unavailable, "index_filling",
				"the index of %s on %q is new, and is being filled in order of id (now at %q); try again shortly", typ, c.Field, at.Next)
		}
	}
	return len(where) == 0 || at.Offset >= offset, p.catalog.NeedFeeds()
}
