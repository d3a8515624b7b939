package partition

import (
	"cmp"
	"math"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// What consumers do. A sink outside the host has one in each partition, which the owner runs.

// maxLeaseBytes ends a lease early when its entries are large.
const maxLeaseBytes = 4 << 20

// Taking asks for a subscription's next entries.
type Taking struct {
	Name  string
	Max   int
	Lease int64 // In milliseconds. Zero is the subscription's.
	// Sink marks the owner's own consumer, whose leases never end.
	Sink, BySlot bool `cbor:"-"`
}

// Taken is entries under one lease.
type Taken struct {
	Entries []feed.Entry
	Size    int // About, as JSON.
	Epoch   uint64
	Lease   uint32
	// Due is when there may be more with no news: zero for now.
	Due int64
}

// Receipt returns that of one of the entries.
func (t *Taken) Receipt(i int) feed.Receipt {
	return feed.Receipt{Slot: t.Entries[i].ID.Slot(), Epoch: t.Epoch, Offset: t.Entries[i].Offset, Lease: t.Lease}
}

// Take leases the first durable entries that no earlier one of their key holds up.
func (p *Partition) Take(q *Taking, durable uint64) (t Taken, _ *problem.Problem) {
	s, refusal := p.consumed(q)
	if t.Due = math.MaxInt64; refusal != nil || s.Paused {
		return t, refusal
	}
	g, until := s.group, int64(math.MaxInt64)
	if !q.Sink {
		until = p.now + cmp.Or(q.Lease, s.Pull.For.Milliseconds())
	}
	p.setAsideAll(s, g.Expire(s.Ladder, p.now), "lease_expired", "no consumer acknowledged it before its lease ended")

	lease := g.Begin(p.now, until)
	add := func(offset uint64, item *state.Item) {
		t.Entries = append(t.Entries, p.entryOf(s.Feed, offset, item))
		t.Size += entrySize(&t.Entries[len(t.Entries)-1])
	}
	room := func() bool { return len(t.Entries) < q.Max && t.Size < maxLeaseBytes }
	t.Entries = make([]feed.Entry, 0, min(uint64(q.Max), p.FeedEnd(s.Feed)-g.Next))
	items, step := p.itemsOf(s.Feed), p.newStep(max(q.Max, feedStep))
	var gone []uint64
	for room() && step.take() {
		offset, ok := g.Waiting(lease)
		if !ok {
			break
		}
		if item := items(offset); p.has(s.Feed, item) {
			add(offset, item)
		} else {
			gone = append(gone, offset)
		}
	}

	passed, skipped, more, held := p.state.Passed(s.name), &entry.Passed{Name: s.name}, false, 0
	g.Next, more = p.scan(s.Feed, g.Next, durable, func(offset uint64, item *state.Item) bool {
		switch {
		case !room() || g.Full() || len(t.Entries) > 0 && held > q.Max:
			return false
		case passed(offset):
		case !p.wants(s, item):
			skipped.Add(offset)
		case g.Offer(lease, offset, s.lineOf(item)):
			add(offset, item)
		default:
			held++
		}
		return true
	})
	g.Grant(lease)
	for _, offset := range gone {
		g.Ack(lease.Number, offset)
		skipped.Add(offset)
	}
	p.pass(skipped)
	if t.Epoch, t.Lease, t.Due = s.Epoch, lease.Number, g.Due(); more && !g.Full() {
		t.Due = 0
	}
	return t, nil
}

// Due is [Taken.Due] for a consumer that has taken nothing.
func (p *Partition) Due(name string, durable uint64) (int64, *problem.Problem) {
	s, refusal := p.consumed(&Taking{Name: name})
	if refusal != nil || s.Paused {
		return math.MaxInt64, refusal
	}
	if _, more := p.scan(s.Feed, s.group.Next, durable, func(uint64, *state.Item) bool { return false }); more && !s.group.Full() {
		return 0, nil
	}
	return s.group.Due(), nil
}

func (p *Partition) consumed(q *Taking) (*subscriber, *problem.Problem) {
	s, missing := p.subscriber(q.Name)
	if missing != nil {
		return nil, missing
	}
	if s.Actor != nil || q.Sink != (s.Pull == nil) {
		return nil, problem.New(problem.Conflict, "not_pull", `the subscription %q delivers to its %s sink; to pull, make another with "sink":{"pull":{}}`, q.Name, s.Kind)
	}
	if s.group == nil {
		s.group, s.bySlot = feed.NewGroup(p.state.Cursor(s.name).Floor, p.Rand.Uint32()), q.BySlot
	}
	return s, nil
}

// itemsOf returns a reader of single items, which is quick for those near the last.
func (p *Partition) itemsOf(name string) func(offset uint64) *state.Item {
	var first uint64
	var items []state.Item
	return func(offset uint64) *state.Item {
		if offset < first || offset-first >= uint64(len(items)) {
			first, items = offset, p.state.Items(name, offset)
		}
		return &items[offset-first]
	}
}

// Verdict is what a consumer can say of entries that it was given.
type Verdict uint8

// The verdicts.
const (
	Ack    Verdict = iota
	Nack           // They failed.
	Extend         // It needs more time.
	Return         // It has not tried them.
)

// Settling is a verdict on receipts.
type Settling struct {
	Name     string
	Verdict  Verdict
	Receipts []feed.Receipt
	Error    string // With Nack.
	Lease    int64  // With Extend, as in [Taking].
	Sink     bool   `cbor:"-"`
}

// Settle acts on a verdict, and counts the receipts whose lease has ended. Those from before a rewind do nothing.
func (p *Partition) Settle(q *Settling) (late int, _ *problem.Problem) {
	// The sink has been replaced, and only the next may say how its entries are kept in order.
	if s := p.subscribers[q.Name]; q.Sink && s != nil && s.group == nil {
		return len(q.Receipts), nil
	}
	s, refusal := p.consumed(&Taking{Name: q.Name, Sink: q.Sink})
	if refusal != nil {
		return 0, refusal
	}
	current := slices.DeleteFunc(slices.Clone(q.Receipts), func(r feed.Receipt) bool { return r.Epoch != s.Epoch })
	late, g, full := len(q.Receipts)-len(current), s.group, s.group.Full()
	switch q.Verdict {
	case Ack:
		late += p.ack(s, current)
	case Nack:
		s.failure = problem.Clip(cmp.Or(q.Error, "a consumer said that it failed"))
		byLease := map[uint32][]uint64{}
		for _, r := range current {
			byLease[r.Lease] = append(byLease[r.Lease], r.Offset)
		}
		for _, r := range current {
			if offsets := byLease[r.Lease]; offsets != nil {
				delete(byLease, r.Lease)
				p.setAsideAll(s, g.Nack(r.Lease, offsets, s.Ladder, p.now), "delivery_failed", s.failure)
			}
		}
	case Extend:
		for _, r := range current {
			if !g.Extend(r.Lease, r.Offset, p.now+cmp.Or(q.Lease, s.Pull.For.Milliseconds())) {
				late++
			}
		}
	case Return:
		for _, r := range current {
			g.Return(r.Lease)
		}
	}
	if !q.Sink && (q.Verdict != Ack || full || g.Due() == 0) {
		p.stir(s.address())
	}
	return late, nil
}

// ack also takes a receipt whose lease has ended: its entry was delivered, and the work is done.
func (p *Partition) ack(s *subscriber, receipts []feed.Receipt) (late int) {
	done, passed, items, end := &entry.Passed{Name: s.name}, p.state.Passed(s.name), p.itemsOf(s.Feed), p.FeedEnd(s.Feed)
	for _, r := range receipts {
		if !s.group.Ack(r.Lease, r.Offset) {
			if late++; r.Offset >= end || passed(r.Offset) || items(r.Offset).ID.Slot() != r.Slot || !p.has(s.Feed, items(r.Offset)) {
				continue
			}
			s.group.Forget(r.Offset, s.lineOf(items(r.Offset)))
		}
		done.Add(r.Offset)
	}
	p.pass(done)
	return late
}
