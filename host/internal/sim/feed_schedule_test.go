package sim

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/inmem"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/entry"
)

// A run about feeds has the same hosts, faults and splits, with other users and another oracle.

const feedSteps = 2500

var (
	topics  = []string{"news", "news-2"}
	keys    = []string{"", "k0", "k1", "k2", "x"}
	colours = []string{"red", "green", "blue"}
	labels  = []string{"new", "sale"}
	// sinkTypes gives each subscription that may have an actor sink a type of its own, which tells their mail apart.
	sinkTypes     = map[string]string{"s0": "peer", "s1": "late"}
	subscriptions = []string{"s0", "s1", "s2"}
)

// feedUsers is what is under way outside the hosts.
type feedUsers struct {
	shops    []abi.Address
	tags     int
	errands  []*errand
	repeats  []func() // Each sends a request again under its idempotency key.
	streams  []*stream
	holdings []*holding
}

// feedWork is what a host's couriers, indexers and waiting callers have under way.
type feedWork struct {
	durable  uint64
	fetches  []partition.Fetch
	couriers map[string]*holding
	leased   map[*item]*holding
	sleepers map[string]sleeper
	round    *partition.Round
	unread   int // Of the round's reads.
	searches []*search
}

func newFeedWork(durable uint64) feedWork {
	return feedWork{durable: durable, couriers: map[string]*holding{}, leased: map[*item]*holding{}, sleepers: map[string]sleeper{}}
}

// stored releases what a durable commit holds besides tickets.
func (s *sim) stored(h *host, c *partition.Commit) {
	h.durable = c.Position
	for _, f := range c.Fetches {
		s.oracle.feeds.fetching(f)
		require(!h.fetching(f.Message), "the fetch %s is under way twice", f.Body)
		h.fetches = append(h.fetches, f)
	}
	for _, news := range c.Stirred {
		for name, z := range h.sleepers {
			if news.Type == z.feed || news.Type == entry.Subscriptions+name {
				delete(h.sleepers, name)
			}
		}
	}
}

func simulateFeeds(seed uint64, seen tally, trace func(string, ...any)) (inmem.Log, error) {
	s := newSim(seed, seen, trace)
	r := s.rand
	s.deathOdds, s.behaviour, s.temper = 0, shopBehaviour(), new(temper)
	s.oracle.feeds, s.streams = newFeedOracle(s.oracle), []*stream{{name: "one"}, {name: "two"}}
	for i := range 2 + r.IntN(5) {
		s.shops = append(s.shops, abi.Address{Type: "agent", ID: fmt.Sprint(i)})
		s.temper.cast = append(s.temper.cast, actor.At("agent", fmt.Sprint(i)), actor.At(entry.Topics+pick(r, topics), pick(r, keys[1:])))
	}
	return s.play(func(step *int) {
		s.setUp()
		s.deploy("late")
		if r.IntN(8) == 0 {
			s.makeHistory()
		}
		enableAt, floodAt := r.IntN(pick(r, []int{1, 100, feedSteps / 3})), r.IntN(6*feedSteps)
		for actions := s.feedActions(); *step < feedSteps; *step++ {
			switch {
			case *step >= enableAt && *step%50 == enableAt%50 && !s.catalogs[len(s.catalogs)-1].Feeds:
				s.beginFeeds()
			case *step == floodAt:
				s.floodEndpoint()
			default:
				actions.pick(r)()
			}
		}
		s.drainFeeds()
	})
}

// makeHistory stores more events than the two steps of filling that come at once. Those take 2047, so they may end just at an actor's last.
func (s *sim) makeHistory() {
	s.paint(s.shops[0], Paint{Stock: pick(s.rand, []int{2046, 2046, 2100, 1950})})
	s.paint(pick(s.rand, s.shops[1:]), Paint{Stock: 100})
	s.rest()
}

// beginFeeds turns them on, and puts them to use while they may still be filling.
func (s *sim) beginFeeds() {
	s.enableFeeds()
	for range s.rand.IntN(5) {
		s.subscribe()
	}
	if s.rand.IntN(2) == 0 {
		s.changeIndexes()
	}
	for range s.rand.IntN(3) {
		s.checkFeedsAtRest()
		for _, shop := range s.shops {
			s.paint(shop, Paint{})
		}
		s.set(func(c *catalog.Catalog, now int64) (*entry.Setting, error) {
			return c.Rewind(pick(s.rand, subscriptions), catalog.FromNow, now)
		})
	}
}

func (s *sim) feedActions() choices[func()] {
	r, onHost, c := s.rand, s.onHost, s.progress()
	if s.mostParts > 1 {
		c.add(some(r, 12), onHost(s.seal)) // Which mostly waits for an outbox that only a run about mail knows of.
	}
	c.add(5+r.IntN(20), s.paintAny)
	c.add(some(r, 15), s.publishOne)
	c.add(some(r, 6), s.publishBatch)
	c.add(some(r, 4), s.publishAgain)
	c.add(some(r, 8), s.ingest)
	c.add(20+r.IntN(30), s.runErrand)
	c.add(5+r.IntN(20), onHost(s.respond))

	c.add(30+r.IntN(60), onHost(s.consume))
	c.add(15+r.IntN(50), s.judge)
	c.add(some(r, 4), onHost(s.watch))
	c.add(some(r, 8), onHost(s.checkCounts))
	c.add(some(r, 30), onHost(s.index))
	c.add(some(r, 15), onHost(s.search))

	c.add(5+r.IntN(10), onHost(s.follow))
	c.add(2+r.IntN(4), s.subscribe)
	c.add(some(r, 2), s.alterSubscription)
	c.add(some(r, 2), s.changeRetention)
	c.add(some(r, 2), s.changeIndexes)
	c.add(some(r, 1), func() { s.deploy("agent") })
	c.add(some(r, 6), s.disposeOfLetter)
	c.add(some(r, 1), s.checkFeedsAtRest)
	return append(c, s.faults()...)
}

// checkFeedsAtRest brings the indexes up to date too, with the clock stopped.
func (s *sim) checkFeedsAtRest() {
	owners := s.rest()
	defer func(healthy bool) { s.healthy = healthy }(s.healthy)
	s.healthy = true
	for _, h := range owners[1:] {
		for round := 0; s.indexed(h) || s.work(h); round++ {
			require(round < patience, "the index of %v never catches up", h.Range)
		}
		s.searchAll(h)
	}
	s.rest()
	for _, h := range owners[1:] {
		s.checkCounts(h)
		s.oracle.feeds.checkFetchesAtRest(h)
	}
}

// drainFeeds ends the faults and all new work. Then every entry must reach every subscription.
func (s *sim) drainFeeds() {
	s.healthy = true
	for len(s.frozen) > 0 {
		s.thaw()
	}
	owners := s.rest()
	for _, h := range slices.Clone(s.hosts) {
		if !slices.Contains(owners, h) {
			s.crash(h)
		}
	}
	s.enableFeeds()
	for _, name := range subscriptions {
		s.set(func(c *catalog.Catalog, _ int64) (*entry.Setting, error) { return c.Pause(name, false) })
	}
	later := func(millis int64) {
		for _, h := range owners {
			s.wall = max(s.wall, h.now)
		}
		s.wall += millis
		s.rest()
	}
	for round, quiet := 0, 0; quiet < 2; round++ {
		left := s.oracle.feeds.unfinished(owners[1:])
		require(round < 50, "the feeds never drain: %s", left)
		if quiet++; left != "" || len(s.errands) > 0 {
			quiet = 0
		}
		later(5000) // As long as any lease or delay.
		for range len(s.errands) {
			s.runErrand()
		}
		for _, h := range owners[1:] {
			for len(h.fetches) > 0 {
				s.respond(h)
			}
			for _, name := range subscriptions {
				s.consumeAll(h, name)
			}
		}
		s.rest()
	}
	later(s.oracle.retention + 1000)
	s.checkFeedsAtRest()
	for _, h := range owners[1:] {
		s.oracle.feeds.checkTrimmed(h.part.ledger, h.now)
		h.State.ExpiringTallies(0, func(_ int64, name string) bool {
			require(false, "the tally %q is left over", name)
			return false
		})
		require(h.waiting == 0, "%d callers were never answered", h.waiting)
		require(h.PlanRound("agent") == nil, "the index of %v is not up to date", h.Range)
		s.checkDisk(h)
		checkMemory(h.Partition)
		checkGroups(h.Partition)
	}
}

func checkGroups(p *partition.Partition) {
	for name, subscriber := range reflect.ValueOf(p).Elem().FieldByName("subscribers").Seq2() {
		if g := subscriber.Elem().FieldByName("group").Elem(); g.IsValid() {
			held, lines := g.FieldByName("held").Int(), g.FieldByName("lines").Len()
			require(held == 0 && lines == 0, "%s has delivered all, and holds %d entries of %d keys", name, held, lines)
		}
	}
}
