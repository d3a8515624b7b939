package state_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

// The first bytes of two tables' keys.
const chunkTable, pageTable = 16, 18

// churned is a state whose generations end, reach the disk and are read back from it at random.
type churned struct {
	*state.State
	t      *testing.T
	rand   *rand.Rand
	disk   state.Memory
	sealed []*state.Generation
	odds   int
}

func eachSeed(t *testing.T, seeds uint64, run func(c *churned)) {
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := &churned{t: t, rand: rand.New(rand.NewPCG(seed, 0)), disk: state.Memory{}, odds: []int{2, 8, 60}[seed%3]}
			c.State, _ = open(t, c.disk)
			run(c)
		})
	}
}

func (c *churned) apply(e entry.Entry) {
	if c.Apply(e); c.rand.IntN(c.odds) == 0 {
		c.sealed = append(c.sealed, c.Seal())
	}
	if len(c.sealed) > 0 && c.rand.IntN(c.odds+1) == 0 {
		c.write()
	}
	if c.rand.IntN(10*c.odds) == 0 {
		c.reopen()
	}
}

func (c *churned) write() {
	c.disk.Write(c.sealed[0], record.Mark{})
	c.sealed = c.sealed[1:]
	c.Written()
}

func (c *churned) reopen() {
	for c.sealed = append(c.sealed, c.Seal()); len(c.sealed) > 0; {
		c.write()
	}
	c.State, _ = open(c.t, c.disk)
}

// rows counts a table's, once all are on the disk.
func (c *churned) rows(table byte) (n int) {
	c.reopen()
	for key := range c.disk {
		if key[0] == table {
			n++
		}
	}
	return n
}

func (c *churned) same(what string, got, want any) {
	c.t.Helper()
	if !reflect.DeepEqual(got, want) {
		c.t.Fatalf("after entry %d, %s is %.500v, and should be %.500v", c.Position(), what, got, want)
	}
}

// read returns a feed's items from an offset on, with their data.
func (c *churned) read(name string, from uint64) []entry.Item {
	items := []entry.Item{}
	for f, _ := c.Feed(name); from+uint64(len(items)) < f.End; {
		for _, item := range c.Items(name, from+uint64(len(items))) {
			item.Data = c.Data(&item)
			items = append(items, item.Item)
		}
	}
	return items
}

type plainTopic struct {
	name           string
	items          []entry.Item
	first          uint64
	added, dropped uint64
}

func (c *churned) publish(topic *plainTopic, now int64) {
	e := &entry.Publish{Feed: topic.name}
	for range 1 + c.rand.IntN([]int{3, 3, 3, 300}[c.rand.IntN(4)]) {
		item := entry.Item{Key: fmt.Sprint(c.rand.IntN(3)), Data: fmt.Append(nil, len(topic.items)), Time: now}
		if c.rand.IntN(200) == 0 { // It ends its chunk early.
			item.Data = bytes.Repeat([]byte("1"), 20<<10)
		}
		if c.rand.IntN(20) == 0 { // A redriven one keeps its time.
			item.Time, item.Only = now-c.rand.Int64N(50), 7
		}
		e.Items, topic.items, topic.added = append(e.Items, item), append(topic.items, item), topic.added+item.Size()
	}
	c.apply(e)
}

func (c *churned) trim(topic *plainTopic, before uint64) {
	for ; topic.first < before; topic.first++ {
		topic.dropped += topic.items[topic.first].Size()
	}
	c.apply(&entry.Trim{Feed: topic.name, Before: before, Dropped: topic.dropped})
}

func TestATopicIsAListWhereverItsChunksEnd(t *testing.T) {
	eachSeed(t, 30, func(c *churned) {
		r, topics := c.rand, []*plainTopic{{name: "topic:a", items: []entry.Item{}}, {name: "topic:ab", items: []entry.Item{}}}
		for now := int64(100); now < 400; now += r.Int64N(5) {
			topic := topics[r.IntN(2)]
			anywhere := func() uint64 { return topic.first + r.Uint64N(uint64(len(topic.items))-topic.first+1) }
			if r.IntN(5) > 0 {
				c.publish(topic, now)
			} else {
				c.trim(topic, min(anywhere()+uint64(r.IntN(3)), uint64(len(topic.items))))
			}
			f, _ := c.Feed(topic.name)
			c.same("the feed", []uint64{f.First, f.End, f.Added, f.Dropped}, []uint64{topic.first, uint64(len(topic.items)), topic.added, topic.dropped})
			from := anywhere()
			c.same("its tail", c.read(topic.name, from), topic.items[from:])

			// If a newer one than that has been trimmed, it may stop short, at the end of a chunk.
			time := now + 1 - r.Int64N(40)
			newer := func(item entry.Item) bool { return item.Time >= time }
			found, want := c.Seek(topic.name, time), f.End
			if i := slices.IndexFunc(topic.items[f.First:], newer); i >= 0 {
				want = f.First + uint64(i)
			}
			if found > want || found < f.First || !slices.ContainsFunc(topic.items[:f.First], newer) {
				c.same(fmt.Sprint("the first item from ", time), found, want)
			}
		}
		for _, topic := range topics {
			c.trim(topic, uint64(len(topic.items)))
		}
		c.same("the number of chunks of empty topics", c.rows(chunkTable), 0)
	})
}

func TestACursorIsASetOfOffsets(t *testing.T) {
	const end = 3*4096 + 100 // Some pages.
	eachSeed(t, 24, func(c *churned) {
		r, names, done := c.rand, []string{"s", "s2"}, map[string][]bool{}
		rewind := func(name string) {
			floor := r.IntN(end / 2)
			done[name] = append(slices.Repeat([]bool{true}, floor), make([]bool, end+1-floor)...)
			c.apply(&entry.Cursor{Name: name, Epoch: 1 + r.Uint64N(9), Floor: uint64(floor)})
		}
		for range 120 {
			name := names[r.IntN(2)]
			if done[name] == nil || r.IntN(25) == 0 {
				rewind(name)
			}
			e := &entry.Passed{Name: name}
			for range 1 + r.IntN(3) {
				near := []int{slices.Index(done[name], false), 4096 * r.IntN(4), r.IntN(end)}[r.IntN(3)]
				from := min(max(near-3+r.IntN(6), 0), end)
				to := min(from+1+r.IntN([]int{1, 6, 6, 5000}[r.IntN(4)]), end)
				for offset := from; offset < to; offset++ {
					e.Add(uint64(offset))
					done[name][offset] = true
				}
			}
			c.apply(e)

			name = names[r.IntN(2)]
			floor, ahead, passed := max(slices.Index(done[name], false), 0), 0, c.Passed(name)
			for offset, want := range done[name] {
				if passed(uint64(offset)) != want {
					c.same(fmt.Sprint("whether ", name, " has passed ", offset), !want, want)
				} else if want && offset > floor {
					ahead++
				}
			}
			c.same("the cursor", []uint64{c.Cursor(name).Floor, c.Cursor(name).Ahead}, []uint64{uint64(floor), uint64(ahead)})
		}
		c.apply(&entry.Cursor{Name: "s"})
		c.apply(&entry.Passed{Name: "s2", Runs: []entry.Run{{To: end}}})
		c.same("a removed cursor", c.Cursor("s"), state.Cursor{})
		c.same("the number of pages of a removed cursor and one at its end", c.rows(pageTable), 0)
	})
}

func TestAFeedThatIsFilledAmidNewEventsHasEachOnceAndInOrder(t *testing.T) {
	eachSeed(t, 90, func(c *churned) {
		r, stored := c.rand, map[string][]entry.Item{}
		store := func() {
			actor := abi.Address{Type: []string{"order", "order", "orders"}[r.IntN(3)], ID: fmt.Sprint(r.IntN(12))}
			e := &entry.Event{Actor: actor, Incarnation: c.Position() + 1, Seq: 1, Time: r.Int64N(99), Name: "paid", Data: fmt.Append(nil, c.Position())}
			if a := c.Actor(actor); a != nil {
				e.Incarnation, e.Seq = a.Incarnation, a.Seq+1
			}
			if c.apply(e); actor.Type == "order" {
				stored[actor.ID] = append(stored[actor.ID], entry.Item{ID: entry.EventID(actor, e.Incarnation, e.Seq), Key: actor.ID, Name: e.Name, Data: e.Data, Time: e.Time})
			}
		}
		for range r.IntN(80) {
			store()
		}
		fill := &entry.Fill{Actor: abi.Address{Type: "order"}}
		for c.apply(fill); !fill.Done; c.apply(fill) {
			for range r.IntN(4) {
				store()
			}
			f, _ := c.Feed("order")
			fill = &entry.Fill{Actor: abi.Address{Type: "order"}, Done: true}
			for _, id := range slices.Backward(slices.Sorted(maps.Keys(stored))) {
				had, all := uint64(0), uint64(len(stored[id]))
				if id == f.Next {
					had = f.NextSeq
				}
				if id >= f.Next && had < all {
					fill = &entry.Fill{Actor: abi.Address{Type: "order", ID: id}, Through: min(had+1+r.Uint64N(4), all)}
				}
			}
		}
		for range 20 {
			store()
		}
		for range 2 {
			fed := map[string][]entry.Item{}
			for _, item := range c.read("order", 0) {
				fed[item.Key] = append(fed[item.Key], item)
			}
			c.same("the feed, by actor", fed, stored)
			c.reopen()
		}
		_, started := c.Feed("orders")
		c.same("whether another type has a feed", started, false)
	})
}

func TestTalliesExpireInTheOrderThatTheyWereSet(t *testing.T) {
	eachSeed(t, 12, func(c *churned) {
		want := map[string]state.Tally{}
		for now := int64(1); now < 150; now++ {
			e := &entry.Tally{Name: fmt.Sprint("t", c.rand.IntN(12)), Number: c.rand.Uint64N(4), Expires: c.rand.IntN(3) > 0}
			c.apply(&entry.Clock{Time: now})
			c.apply(e)
			if want[e.Name] = (state.Tally{Number: e.Number}); e.Expires && e.Number != 0 {
				want[e.Name] = state.Tally{Number: e.Number, Time: now}
			}
			from := 1 + c.rand.Int64N(now)
			var found, expiring []int64
			c.ExpiringTallies(from, func(time int64, name string) bool {
				c.same("the time of "+name, time, want[name].Time)
				found = append(found, time)
				return true
			})
			for name, tally := range want {
				if c.same(name, c.Tally(name), tally); tally.Time >= from {
					expiring = append(expiring, tally.Time)
				}
			}
			slices.Sort(expiring)
			c.same("the list of those that expire", found, expiring)
		}
	})
}
