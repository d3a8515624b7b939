package sim

import (
	"math"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
)

const never = math.MaxInt64

// holding is the entries that a consumer was given at once, and has not acknowledged.
type holding struct {
	partition.Taking
	host     *host
	under    *catalog.Subscription
	until    int64 // They are surely its own before then.
	receipts []feed.Receipt
	items    map[uint64]*item
}

// sleeper is a consumer that found nothing, and waits for news or for a time.
type sleeper struct {
	feed  string
	until int64
}

// mostHoldings is the number of consumers beyond which one dies.
const mostHoldings = 10

func (s *sim) consume(h *host) {
	name := pick(s.rand, subscriptions)
	if held := h.couriers[name]; held != nil {
		s.giveVerdict(h, held, pick(s.rand, []partition.Verdict{partition.Ack, partition.Ack, partition.Nack, partition.Return}), held.receipts)
	} else if held = s.lease(h, name, 1+s.rand.IntN(pick(s.rand, []int{2, 8, 500}))); held != nil && !held.Sink {
		if s.holdings = append(s.holdings, held); len(s.holdings) > mostHoldings {
			take(s.rand, &s.holdings)
		}
	}
}

func (s *sim) consumeAll(h *host, name string) {
	for held := h.couriers[name]; ; held = nil {
		if held == nil {
			if held = s.lease(h, name, 500); held == nil {
				return
			}
		}
		s.giveVerdict(h, held, partition.Ack, held.receipts)
	}
}

// lease is a pull, or what the host's courier does for a sink outside.
func (s *sim) lease(h *host, name string, most int) *holding {
	sub := h.Catalog().Subscriptions[name]
	if sub == nil || sub.Actor != nil || h.Range == control {
		return nil
	}
	held := &holding{host: h, under: sub, items: map[uint64]*item{}}
	held.Taking = partition.Taking{Name: name, Max: most, Lease: span(s.rand), Sink: sub.Pull == nil, BySlot: sub.Kind == "postgres"}
	z, asleep := h.sleepers[name]
	asleep = asleep && h.appending == nil && !h.Stirring() // Or its news may be on the way.
	var t partition.Taken
	s.do(h, func() {
		taken, refusal := h.Take(&held.Taking, h.durable)
		must(refusal.Err())
		t = taken
	})
	if len(t.Entries) == 0 {
		if !held.Sink && (!asleep || z.until <= h.now) {
			h.sleepers[name] = sleeper{sub.Feed, t.Due}
		}
		return nil
	}
	require(!asleep || z.until <= h.now, "lost wake-up: %s has entries, and nobody has told a consumer that waits until %d", name, z.until)
	require(len(t.Entries) <= most && !sub.Paused, "%s gives %d entries to one who asks for %d; paused: %v", name, len(t.Entries), most, sub.Paused)
	held.until = h.now + held.Lease
	for i, it := range s.oracle.feeds.delivered(h, name, &t) {
		s.trace("deliver %s to %s in lease %d until %d", it, name, t.Lease, held.until)
		if other := h.leased[it]; other != nil && other.under == sub {
			require(other.until <= h.now, "%s is given to two consumers of %s at once", it, name)
			s.seen["entry delivered again"]++
		}
		held.receipts, held.items[t.Entries[i].Offset], h.leased[it] = append(held.receipts, t.Receipt(i)), it, held
	}
	if held.Sink {
		h.couriers[name] = held
	}
	return held
}

// judge has a consumer say something of some of its entries, to whoever owns them by now.
func (s *sim) judge() {
	if len(s.holdings) == 0 {
		return
	}
	r := s.rand
	held := recent(s, s.holdings)
	receipts := slices.Clone(held.receipts)
	switch r.IntN(4) {
	case 0:
		receipts = receipts[:1+r.IntN(len(receipts))]
	case 1:
		r.Shuffle(len(receipts), func(i, j int) { receipts[i], receipts[j] = receipts[j], receipts[i] })
		receipts = receipts[:1+r.IntN(len(receipts))]
	}
	h := s.route(receipts[0].Slot)
	receipts = slices.DeleteFunc(receipts, func(r feed.Receipt) bool { return !h.Range.Has(r.Slot) })
	verdict := pick(r, []partition.Verdict{partition.Ack, partition.Ack, partition.Ack, partition.Nack, partition.Nack, partition.Extend})
	if s.giveVerdict(h, held, verdict, receipts); verdict == partition.Ack && r.IntN(8) > 0 { // Or it sends them again.
		held.receipts = slices.DeleteFunc(held.receipts, func(r feed.Receipt) bool { return slices.Contains(receipts, r) })
		s.holdings = slices.DeleteFunc(s.holdings, func(held *holding) bool { return len(held.receipts) == 0 })
	}
}

func (s *sim) giveVerdict(h *host, held *holding, verdict partition.Verdict, receipts []feed.Receipt) {
	s.trace("verdict %d on %v of %s in %v", verdict, receipts, held.Name, h.Range)
	q := &partition.Settling{Name: held.Name, Verdict: verdict, Receipts: receipts, Lease: span(s.rand), Sink: held.Sink}
	if held.Sink {
		delete(h.couriers, held.Name)
	}
	for _, r := range receipts {
		if verdict == partition.Ack {
			s.oracle.feeds.acked[delivery{r.Epoch, held.items[r.Offset]}] = true
		}
	}
	s.do(h, func() {
		late, refusal := h.Settle(q)
		switch verdict {
		case partition.Extend:
			held.until = min(held.until, h.now+q.Lease)
		case partition.Nack, partition.Return:
			held.until = 0
		}
		epoch := receipts[0].Epoch
		if sub := h.Catalog().Subscriptions[held.Name]; refusal != nil || verdict != partition.Ack {
			return
		} else if sub.Epoch != epoch {
			s.seen["receipt from before a rewind"]++
			return
		} else if late > 0 && h == held.host {
			s.seen["ack after the lease"]++
		} else if late > 0 {
			s.seen["ack to a later owner"]++
		}
		if !held.Sink { // A courier does not wait for the commit.
			h.Barrier(&partition.Ticket{Release: h.release(func() {
				k := h.part.cursors[held.Name]
				for _, r := range receipts {
					require(k == nil || k.epoch != epoch || k.has(r.Offset), "not durable: the ack of %s by %s was acknowledged", held.items[r.Offset], held.Name)
				}
			})})
		}
	})
}

// watch is one step of a live view, from any offset.
func (s *sim) watch(h *host) {
	name, key := pick(s.rand, []string{"agent", entry.Topics + topics[0]}), pick(s.rand, []string{"", "", "k0", "1"})
	model := h.part.feeds[name]
	if model == nil {
		return
	}
	f, _ := h.State.Feed(name)
	from := s.rand.Uint64N(f.End + 1)
	from += (f.End - from) / pick(s.rand, []uint64{1 << 20, 2})
	entries, next, _ := h.Tail(&partition.Tail{Feed: name, Key: key, From: entry.Watermarks{}.Raised(entry.Whole, from)}, h.durable)
	for offset := max(from, f.First); offset < next; offset++ {
		require(offset < uint64(len(model.items)), "not durable: a view of %s passes offset %d", name, offset)
		if it := model.items[offset]; h.Range.Holds(it.home) && it.Only == 0 && (key == "" || key == it.Key) {
			require(len(entries) > 0 && entries[0].Offset == offset && it.is(&entries[0]), "a view of %s misses %s", name, it)
			entries = entries[1:]
		}
	}
	require(len(entries) == 0, "a view of %s shows %d entries that are not for it", name, len(entries))
}

// checkCounts compares the lags and the topics' sizes, if the host holds just what its journal does.
func (s *sim) checkCounts(h *host) {
	at := h.part.ledger
	if h.State.Position() != h.durable || h.durable != at.position || h.Range == control {
		return
	}
	for _, name := range subscriptions {
		var lag partition.Lag
		for h.CountLag(name, &lag) {
		}
		want := len(s.oracle.feeds.undelivered(at, name))
		require(lag.Entries == uint64(want), "the lag of %s in %v is given as %d, and is %d", name, h.Range, lag.Entries, want)
		s.seen["lag"] += min(want, 1)
	}
	var size uint64
	for _, topic := range topics {
		census, want := partition.Census{Topic: view.Topic{Topic: topic}}, view.Topic{Topic: topic}
		for h.Count(&census) {
		}
		for _, it := range at.feed(entry.Topics + topic).kept() {
			if size += it.size(); h.Range.Holds(it.home) && it.Only == 0 {
				want.Messages, want.Bytes = want.Messages+1, want.Bytes+it.size()
			}
		}
		require(census.Topic == want, "%v counts %v, and has %v", h.Range, census.Topic, want)
	}
	require(h.TopicBytes() == size, "%v counts %d bytes of topics, and holds %d", h.Range, h.TopicBytes(), size)
}
