package sim

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/entry"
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
	if h.Catalog().Types[orders[0].To.Type] == nil {
		return
	}
	batch := make([]*call, len(orders))
	for i, o := range orders {
		batch[i] = &call{order: o, command: o.Command, since: s.oracle.position}
		batch[i].command.Identify(s.ids)
		if o.tries++; i > 0 {
			o.before, orders[i-1].after = batch[i-1], o
		}
	}
	s.submit(h, batch)
}

func (s *sim) submit(h *host, batch []*call) {
	for i, c := range batch {
		r, refusal := intake.Request(h.Catalog(), &c.command)
		require(refusal == nil, "%q was refused: %v", c.order.tag, refusal)
		s.trace("send %q to %s, key %q, tell %v, resent %v", c.order.tag, c.order.To, c.order.Key, c.order.Tell, r.Resent)
		r.Together = len(batch)
		r.Release = h.release(func() {
			c.answered = true
			s.oracle.answered(c)
		})
		if c.Request, c.copies = r, append(c.copies, r); i > 0 {
			batch[i-1].Next = r
		}
		if o := c.order; o.Delay != 0 { // It counts from whichever try is accepted.
			o.notBefore = min(o.notBefore, s.wall+o.Delay.Milliseconds())
		}
	}
	h.batches = append(h.batches, batch)
	s.do(h, func() { h.Submit(batch[0].Request) })
}

// unanswered returns what is left of each batch.
func (h *host) unanswered() [][]*call {
	for i, batch := range h.batches {
		h.batches[i] = slices.DeleteFunc(batch, func(c *call) bool { return c.answered })
	}
	h.batches = slices.DeleteFunc(h.batches, func(batch []*call) bool { return len(batch) == 0 })
	return h.batches
}

// resend gives another owner a batch whose own was lost, if that one knows the type yet.
func (s *sim) resend(h *host, batch []*call) {
	if h.Catalog().Types[batch[0].order.To.Type] == nil {
		s.orphans = append(s.orphans, batch)
		return
	}
	for _, c := range batch {
		c.command.Resent = true
		c.order.resends++
	}
	s.submit(h, batch)
}

func (s *sim) resendAny() {
	if len(s.orphans) > 0 {
		batch := take(s.rand, &s.orphans)
		s.resend(s.owner(batch[0].order.To), batch)
	}
}

func (s *sim) sendOne(h *host, to abi.Address) { s.send(h, s.randomOrder(to)) }

func (s *sim) sendBatch(h *host, to abi.Address) {
	lines := make([]*order, 2+s.rand.IntN(4))
	for i := range lines {
		lines[i] = s.randomOrder(to)
	}
	s.send(h, lines...)
}

// sendAgain repeats a keyed order, whether or not it was answered.
func (s *sim) sendAgain() {
	if len(s.keyed) > 0 {
		o := recent(s, s.keyed)
		s.send(s.owner(o.To), o)
	}
}

// recent favours the end of a list.
func recent[T any](s *sim, list []T) T {
	return pick(s.rand, list[max(len(list)-pick(s.rand, []int{3, 20, len(list)}), 0):])
}

// sendHeavy makes a commit that is too large for one record.
func (s *sim) sendHeavy(h *host, to abi.Address) {
	for range 2 {
		s.send(h, s.newOrder(to, Work{Pad: strings.Repeat("p", 550<<10)}))
	}
	s.commit(h)
}

// crowdSize is more busy actors than a partition runs at once.
const crowdSize = 2600

func (s *sim) sendCrowd(h *host) {
	if h.Range.Width() < entry.Slots/16 { // Its actors would take too long to find.
		return
	}
	for i, n := 0, 0; n < crowdSize; i++ {
		if to := (abi.Address{Type: "agent", ID: fmt.Sprintf("%x-crowd-%d", s.rand.Uint32(), i)}); h.Range.Holds(to) {
			s.send(h, s.newOrder(to, Work{}))
			n++
		}
	}
	require(len(h.toRun)+len(h.toFinish) < crowdSize, "the whole crowd has turns out; raise crowdSize above the partition's maxLoad")
	s.seen["crowd"]++
}

// abandon gives up all of one actor's calls, in order, as a batch does.
func (s *sim) abandon(h *host, to abi.Address) {
	s.do(h, func() {
		if len(h.reads) > 0 {
			h.AbandonRead(pick(s.rand, h.reads))
		}
		for _, c := range slices.Concat(h.unanswered()...) {
			if c.order.To == to {
				s.trace("abandon %q", c.order.tag)
				h.Abandon(c.Request)
			}
		}
	})
}

func (s *sim) read(h *host, actor abi.Address) *partition.Read {
	if h.Catalog().Types[actor.Type] == nil || s.oracle.feeds != nil {
		return nil
	}
	r := &partition.Read{Actor: actor}
	if s.rand.IntN(2) == 0 {
		r.Query, r.Args = "sight", []byte("{}")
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
