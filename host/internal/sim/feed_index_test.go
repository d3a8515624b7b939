package sim

import (
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
)

func (s *sim) index(h *host) { s.indexed(h) }

// indexed takes the indexer's next step, and reports whether it had one.
func (s *sim) indexed(h *host) (busy bool) {
	s.do(h, func() {
		if h.round == nil {
			if h.round = h.PlanRound("agent"); h.round != nil {
				busy, h.unread = true, len(h.round.Reads)
				for _, read := range h.round.Reads {
					read.Release = h.release(func() { h.unread-- })
					h.Read(read)
				}
			}
		} else if h.unread == 0 {
			h.round.Digest()
			h.FinishRound(h.round)
			busy, h.round = true, nil
		}
	})
	return busy
}

// search is a query that waits for its index.
type search struct {
	where []partition.Condition
	end   uint64
	least map[abi.Address]int // How many states each actor had been in, durably, when it came.
}

func (s *sim) newSearch(h *host, where ...partition.Condition) *search {
	q := &search{where: where, end: h.FeedEnd("agent"), least: map[abi.Address]int{}}
	for _, shop := range s.shops {
		q.least[shop] = len(s.oracle.feeds.states[shop])
	}
	return q
}

func (s *sim) search(h *host) {
	if len(h.searches) < 3 && h.Range != control {
		both := []partition.Condition{{Field: "colour", Value: pick(s.rand, colours)}, {Field: "sign.labels", Value: pick(s.rand, labels)}}
		h.searches = append(h.searches, s.newSearch(h, pick(s.rand, [][]partition.Condition{both, both[:1], both[1:]})...))
	}
	h.searches = slices.DeleteFunc(h.searches, func(q *search) bool { return s.poll(h, q) })
}

// searchAll is for an index that has nothing left to do.
func (s *sim) searchAll(h *host) {
	for _, field := range h.Catalog().Types["agent"].Settings.Indexes {
		for _, value := range slices.Concat(colours, labels) {
			over := s.poll(h, s.newSearch(h, partition.Condition{Field: field, Value: value}))
			require(over || h.part.feed("agent").filling, "the index of %v on %s has nothing to do, and cannot be searched", h.Range, field)
		}
	}
}

// poll reports whether a search is over. Each actor must be judged by a state that it was in meanwhile.
func (s *sim) poll(h *host, q *search) (over bool) {
	ready, refusal := h.Searchable("agent", q.where, q.end)
	if refusal != nil || !ready {
		return refusal != nil && !refusal.Unsettled()
	}
	var found []string
	next := h.Search("agent", q.where, "", func(id string) bool {
		require(h.Range.Holds(abi.Address{Type: "agent", ID: id}), "%v finds %s, which is another partition's", h.Range, id)
		found = append(found, id)
		return true
	})
	require(next == "" && slices.IsSorted(found), "a search for %v gives %q, and goes on at %q", q.where, found, next)
	s.seen["search that finds"] += min(len(found), 1)
	h.Barrier(&partition.Ticket{Release: h.release(func() {
		for _, shop := range s.shops {
			states, listed := append([]Shop{{}}, s.oracle.feeds.states[shop]...)[q.least[shop]:], slices.Contains(found, shop.ID)
			fits := slices.ContainsFunc(states, func(state Shop) bool { return state.meets(q.where) == listed })
			require(fits || !h.Range.Holds(shop), "a search for %v gives %q, while %s was %v", q.where, found, shop, states)
		}
	})})
	return true
}

func (s Shop) meets(where []partition.Condition) bool {
	return !slices.ContainsFunc(where, func(c partition.Condition) bool {
		return c.Field == "colour" && c.Value != s.Colour || c.Field == "sign.labels" && !slices.Contains(s.Sign.Labels, c.Value)
	})
}
