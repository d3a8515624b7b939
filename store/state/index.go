package state

import (
	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
)

func (s *State) termKey(term entry.Term, actor abi.Address) []byte {
	return entry.AppendAddress(append(s.key(tableTerm), term[:]...), actor)
}

func (s *State) indexedKey(typ string) []byte { return append(s.key(tableIndexed), typ...) }

// Indexed returns how far a type's index has come, which is zero if it never had one.
func (s *State) Indexed(typ string) entry.Indexed {
	if found := lookUp[entry.Indexed](s, s.indexedKey(typ)); found != nil {
		return *found
	}
	return entry.Indexed{Type: typ}
}

// Terms returns those that an actor is found by.
func (s *State) Terms(actor abi.Address) entry.TermSet {
	if r, _ := s.get(s.addressKey(tableTerms, actor)); r != nil {
		return r.(*entry.Terms).Terms
	}
	return nil
}

// Having visits the ids of a type's actors that have a term, in order, starting at from.
func (s *State) Having(term entry.Term, typ, from string, visit func(id string) bool) {
	s.scanPrefix(s.termKey(term, abi.Address{Type: typ}), from, func(id []byte, _ row) bool {
		return !s.span.Holds(abi.Address{Type: typ, ID: string(id)}) || visit(string(id))
	})
}

func (s *State) setTerms(e *entry.Terms) {
	old := s.Terms(e.Actor)
	for _, term := range old {
		if !e.Terms.Has(term) {
			s.remove(s.termKey(term, e.Actor))
		}
	}
	for _, term := range e.Terms {
		if !old.Has(term) {
			s.insert(s.termKey(term, e.Actor), nothing{})
		}
	}
	if key := s.addressKey(tableTerms, e.Actor); len(e.Terms) == 0 {
		s.remove(key)
	} else {
		s.put(key, e)
	}
}
