package sim

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/intake"
	"github.com/wasmactor/wasmactor/host/internal/partition"
)

func (s *sim) anyActor() abi.Address { return addressOf(pick(s.rand, s.temper.cast)) }

func (s *sim) newOrder(to abi.Address, work Work) *order {
	work.Tag = fmt.Sprint("order-", len(s.oracle.orders))
	body, err := json.Marshal(map[string]any{"tag": work.Tag, "depth": work.Depth, "amount": work.Amount, "pad": work.Pad})
	must(err)
	o := &order{tag: work.Tag, Command: intake.Command{To: to, Name: "work", Body: body, Tell: true}}
	s.oracle.orders[o.tag] = o
	return o
}

func (s *sim) randomOrder(to abi.Address) *order {
	r := s.rand
	o := s.newOrder(to, Work{Depth: r.IntN(4), Amount: r.Int64N(100)})
	switch r.IntN(12) {
	case 0:
		o.Tell, o.Name, o.Body = false, "peek", fmt.Appendf(nil, `{"tag":%q}`, o.tag)
	case 1:
		o.Delay = ms(span(r))
		o.notBefore = s.wall + o.Delay.Milliseconds()
	case 2:
		o.notBefore = s.wall + span(r) - 20
		o.At = time.UnixMilli(o.notBefore)
	case 3:
		o.Prepare = &intake.Prepare{CheckAfter: ms(span(r))}
		switch r.IntN(4) {
		case 0:
			o.Prepare.Endpoint = endpoint
		case 1:
			o.Prepare.Actor, o.Prepare.Command = s.anyActor(), "check"
		case 2:
			o.notBefore = s.wall + span(r)
			o.At = time.UnixMilli(o.notBefore)
		}
	case 4, 5, 6, 7:
		o.Tell = false
	}
	switch r.IntN(4) {
	case 0:
		o.Key = fmt.Sprint("shared-", r.IntN(3))
	case 1, 2:
		o.Key = o.tag
	}
	if o.Key != "" {
		s.keyed = append(s.keyed, o)
	}
	return o
}

// send submits orders for one actor as the lines of a batch.
func (s *sim) send(h *host, orders ...*order) {
	var first, last *call
	for _, o := range orders {
		r, refusal := intake.Request(h.Catalog(), o.Identify(s.ids))
		if refusal != nil {
			require(refusal.Code == "unknown_type", "%q was refused: %v", o.tag, refusal)
			continue
		}
		s.trace("send %q to %s, key %q, tell %v", o.tag, o.To, o.Key, o.Tell)
		c := &call{Request: r, order: o, since: s.oracle.position}
		c.Release = h.release(func() {
			h.calls = slices.DeleteFunc(h.calls, func(other *call) bool { return other == c })
			s.oracle.answered(c)
		})
		if o.tries++; last != nil {
			last.Next, o.before = r, last
		} else {
			first = c
		}
		if last = c; !o.Tell || len(orders) > 1 {
			h.calls = append(h.calls, c)
		}
	}
	if first != nil {
		s.do(h, func() { h.Submit(first.Request) })
	}
}

func (s *sim) sendOne(h *host) { s.send(h, s.randomOrder(s.anyActor())) }

func (s *sim) sendBatch(h *host) {
	to := s.anyActor()
	lines := make([]*order, 2+s.rand.IntN(4))
	for i := range lines {
		lines[i] = s.randomOrder(to)
	}
	s.send(h, lines...)
}

// sendAgain repeats a keyed order, whether or not it was answered.
func (s *sim) sendAgain(h *host) {
	if len(s.keyed) > 0 {
		o := recent(s, s.keyed)
		if o.Delay != 0 { // It counts from whichever try is accepted.
			o.notBefore = min(o.notBefore, s.wall+o.Delay.Milliseconds())
		}
		s.send(h, o)
	}
}

// recent favours the end of a list.
func recent[T any](s *sim, list []T) T {
	return pick(s.rand, list[max(len(list)-pick(s.rand, []int{3, 20, len(list)}), 0):])
}

// sendHeavy makes a commit that is too large for one record.
func (s *sim) sendHeavy(h *host) {
	for range 2 {
		s.send(h, s.newOrder(s.anyActor(), Work{Pad: strings.Repeat("p", 550<<10)}))
	}
	s.commit(h)
}

// crowdSize is more busy actors than a partition runs at once.
const crowdSize = 2600

func (s *sim) sendCrowd(h *host) {
	for _, i := range s.rand.Perm(crowdSize) {
		s.send(h, s.newOrder(abi.Address{Type: "agent", ID: fmt.Sprint("crowd-", i)}, Work{}))
	}
	require(len(h.toRun)+len(h.toFinish) < crowdSize, "the whole crowd has turns out; raise crowdSize above the partition's maxLoad")
	s.seen["crowd"]++
}

// abandon gives up all of one actor's calls, in order, as a batch does.
func (s *sim) abandon(h *host) {
	s.do(h, func() {
		if len(h.reads) > 0 {
			h.AbandonRead(pick(s.rand, h.reads))
		}
		to := s.anyActor()
		for _, c := range h.calls {
			if c.order.To == to {
				s.trace("abandon %q", c.order.tag)
				h.Abandon(c.Request)
			}
		}
	})
}

func (s *sim) read(h *host, actor abi.Address) *partition.Read {
	r, refusal := intake.Read(h.Catalog(), actor, pick(s.rand, []string{"", "sight"}), nil)
	if refusal != nil {
		require(refusal.Code == "unknown_type", "a read of %s was refused: %v", actor, refusal)
		return nil
	}
	least := s.oracle.actor(actor).Seq
	r.Release = h.release(func() {
		h.reads = slices.DeleteFunc(h.reads, func(other *partition.Read) bool { return other == r })
		s.oracle.wasRead(r, least)
	})
	h.reads = append(h.reads, r)
	s.do(h, func() { h.Read(r) })
	return r
}
