package partition

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// subscriber is this partition's part of a subscription.
type subscriber struct {
	*catalog.Subscription
	name   string
	since  int64
	group  *feed.Group // Nil until somebody takes entries.
	bySlot bool
	// forwarded is the partition's position when an actor sink last had a step.
	forwarded uint64
	// failure is why an entry that is being retried last failed.
	failure string
}

func (s *subscriber) address() abi.Address { return abi.Address{Type: entry.Subscriptions + s.name} }

// followFeeds brings the feeds into line with the catalog, and the first time the cursors too.
func (p *Partition) followFeeds() {
	if !p.hasFeeds() {
		return
	}
	p.startFeeds()
	if p.subscribers == nil {
		p.subscribers, p.readers, p.chores.forwarding = map[string]*subscriber{}, map[string][]*subscriber{}, map[*subscriber]bool{}
		for _, name := range slices.Sorted(maps.Keys(p.catalog.Subscriptions)) {
			p.followSubscription(name)
		}
	}
	p.chores.add(p.now)
}

// followSubscription takes up one that is new, changed or removed. The others cost it nothing.
func (p *Partition) followSubscription(name string) {
	place := func(feed string) int {
		at, _ := slices.BinarySearchFunc(p.readers[feed], name, func(s *subscriber, name string) int { return strings.Compare(s.name, name) })
		return at
	}
	old := p.subscribers[name]
	if old != nil {
		at := place(old.Feed)
		if p.readers[old.Feed] = slices.Delete(p.readers[old.Feed], at, at+1); len(p.readers[old.Feed]) == 0 {
			delete(p.readers, old.Feed)
		}
		delete(p.subscribers, name)
		delete(p.chores.forwarding, old)
	}
	if p.catalog.Subscriptions[name] != nil {
		s := p.subscribe(name, old)
		if p.subscribers[name], p.readers[s.Feed] = s, slices.Insert(p.readers[s.Feed], place(s.Feed), s); s.Actor != nil {
			p.chores.forwarding[s] = true
		}
	} else if old != nil {
		p.emit(&entry.Cursor{Name: name})
		p.stir(old.address())
	}
	p.chores.add(p.now)
}

func (p *Partition) subscribe(name string, old *subscriber) *subscriber {
	s := &subscriber{Subscription: p.catalog.Subscriptions[name], name: name}
	if p.state.Cursor(name).Epoch != s.Epoch {
		f, _ := p.state.Feed(s.Feed)
		cursor := &entry.Cursor{Name: name, Epoch: s.Epoch, Floor: f.First}
		switch cursor.Since, _ = s.Since(); {
		case s.Start == catalog.FromNow:
			if cursor.Floor = f.End; f.Filling {
				cursor.Since = p.now
			}
		case s.Start != catalog.FromStart:
			cursor.Floor = p.state.Seek(s.Feed, cursor.Since)
		}
		p.emit(cursor)
	}
	// Leases outlast a change that leaves them their meaning, such as a pause.
	if old != nil && old.Epoch == s.Epoch && old.Kind == s.Kind && old.ordered() == s.ordered() && reflect.DeepEqual(old.Filter, s.Filter) {
		s.group, s.bySlot, s.failure = old.group, old.bySlot, old.failure
	}
	s.since = p.state.Cursor(name).Since
	p.stir(s.address())
	return s
}

func (s *subscriber) ordered() bool { return s.Pull == nil || s.Pull.Ordered == nil || *s.Pull.Ordered }

// lineOf is the key by which a [feed.Group] keeps an item in order.
func (s *subscriber) lineOf(item *state.Item) uint64 {
	switch {
	case s.bySlot:
		return uint64(item.ID.Slot()) + 1
	case item.Key == "" || !s.ordered():
		return 0
	}
	return binary.BigEndian.Uint64(item.ID[:]) | 1
}

func (p *Partition) wants(s *subscriber, item *state.Item) bool {
	if has := p.has(s.Feed, item); !has || item.Only != 0 {
		return has && item.Only == s.Epoch
	}
	return item.Time >= s.since && (s.Filter == nil || s.Filter.Admits(item.Key, item.Name, func() []byte { return p.state.Data(item) }))
}

func (p *Partition) subscriber(name string) (*subscriber, *problem.Problem) {
	if s := p.subscribers[name]; s != nil {
		return s, nil
	}
	_, missing := p.catalog.Subscription(name)
	return nil, cmp.Or(missing, problem.New(problem.Invalid, "invalid_parameter", "the control journal has no entries"))
}

func (p *Partition) pass(passed *entry.Passed) {
	if len(passed.Runs) > 0 {
		p.emit(passed)
	}
}

// Lag is one partition's count of the entries that a subscription has yet to deliver.
type Lag struct {
	Entries uint64
	Rough   bool   // Some of them may not be for it.
	Failure string // Of an entry that is being retried.
	Scanned bool   `cbor:"-"` // The count has had to read the feed, which used up a step.
	next    uint64
	looks   int
}

// maxLagSteps bounds the search for entries that are not for a subscription. The rest all count.
const maxLagSteps = 64

// GiveUp makes the next step of [Partition.CountLag] the last, in which all that it has not looked at counts.
func (l *Lag) GiveUp() { l.looks = maxLagSteps }

// CountLag takes a step, and reports whether another is needed.
func (p *Partition) CountLag(name string, lag *Lag) (more bool) {
	s := p.subscribers[name]
	if s == nil {
		return false
	}
	f, _ := p.state.Feed(s.Feed)
	cursor, passed := p.state.Cursor(name), p.state.Passed(name)
	switch lag.looks++; {
	case s.group == nil:
	case s.group.Full():
		lag.Failure = fmt.Sprintf("%d entries are leased or wait behind their keys in one partition, so no further ones are read; acknowledge the oldest", feed.MaxHeld)
	case s.group.Retrying() > 0:
		lag.Failure = s.failure
	}
	from, doubtful := max(lag.next, cursor.Floor), p.state.Unmixed(&f)
	if s.Filter != nil || s.since != 0 {
		doubtful = f.End
	}
	if lag.looks == 1 && from >= doubtful {
		lag.Entries = f.End - cursor.Floor - cursor.Ahead
		return false
	}
	if from >= doubtful && cursor.Ahead == 0 || lag.looks > maxLagSteps {
		lag.Entries, lag.Rough = lag.Entries+f.End-min(from, f.End), from < doubtful || cursor.Ahead > 0
		return false
	}
	lag.Scanned = true
	lag.next, more = p.scan(s.Feed, from, everything, func(offset uint64, item *state.Item) bool {
		if !passed(offset) && p.wants(s, item) {
			lag.Entries++
		}
		return true
	})
	return more
}
