package partition

import (
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/field"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// searchStep is how many actors of each term one step of a search looks at.
const searchStep = 2048

// Condition asks for a value of a field.
type Condition struct{ Field, Value string }

// Search takes one step through the actors that meet all the conditions, in order of id, until visit returns false.
// It returns the id to go on from, or "" at the end.
func (p *Partition) Search(typ string, where []Condition, from string, visit func(id string) bool) (next string) {
	if len(where) == 0 {
		step := p.newStep(actorStep)
		p.state.Actors(typ, from, func(id string, a *state.Actor) bool {
			if !step.take() {
				next = id
			}
			return next == "" && (a.Seq == 0 || visit(id))
		})
		return next
	}
	// The condition whose actors lie furthest apart leads, and the others are looked up.
	terms := make([][]entry.Term, len(where))
	var leading []string
	for i, c := range where {
		for _, value := range field.Meanings(c.Value) {
			terms[i] = append(terms[i], TermOf(c.Field, value))
		}
		ids := p.havingAny(terms[i], typ, from)
		if i == 0 || len(ids) < len(leading) || len(ids) > searchStep && len(leading) > searchStep && ids[searchStep] > leading[searchStep] {
			leading = ids
		}
	}
	if len(leading) > searchStep {
		leading, next = leading[:searchStep], leading[searchStep]
	}
	for _, id := range leading {
		if (len(where) == 1 || meets(p.state.Terms(abi.Address{Type: typ, ID: id}), terms)) && !visit(id) {
			return ""
		}
	}
	return next
}

// havingAny returns the first ids with any of the terms: one more than a step, if there are that many.
func (p *Partition) havingAny(terms []entry.Term, typ, from string) (ids []string) {
	for _, term := range terms {
		most := len(ids) + searchStep
		p.state.Having(term, typ, from, func(id string) bool {
			ids = append(ids, id)
			return len(ids) <= most
		})
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	return ids[:min(len(ids), searchStep+1)]
}

func meets(has entry.TermSet, conditions [][]entry.Term) bool {
	for _, either := range conditions {
		if !slices.ContainsFunc(either, has.Has) {
			return false
		}
	}
	return true
}

// Find is [Partition.Actors] for those that meet all the conditions.
func (p *Partition) Find(typ string, where []Condition, from string, page *Pager[view.Actor]) (next string) {
	return p.Search(typ, where, from, func(id string) bool { return p.list(typ, id, p.state.Actor(abi.Address{Type: typ, ID: id}), page) })
}
