package partition

import (
	"maps"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

const (
	// feedStep is how many of a feed's items one call looks at.
	feedStep = 16 << 10
	fillStep = 1024
)

// stir notes news for whoever listens to a feed, to one key of it, or to a subscription.
func (p *Partition) stir(about abi.Address) {
	if n := len(p.open.Stirred); n == 0 || p.open.Stirred[n-1] != about {
		p.open.Stirred = append(p.open.Stirred, about)
	}
}

// grown notes that a feed has new items.
func (p *Partition) grown(name string) {
	for _, s := range p.readers[name] {
		if s.Actor != nil {
			p.chores.forwarding[s] = true
			p.chores.add(p.now)
		}
	}
}

func (p *Partition) publish(name string, items []entry.Item) {
	p.emit(&entry.Publish{Feed: name, Items: items})
	for i := range items {
		if p.stir(abi.Address{Type: name, ID: items[i].Key}); items[i].Name == "" {
			p.topicBytes += items[i].Size()
		}
	}
	p.grown(name)
}

// scan visits a feed's items from an offset on, as far as they are durable, until visit declines one
// or the step ends. It returns the offset to go on from, and whether there may be more to see now.
func (p *Partition) scan(name string, from, durable uint64, visit func(offset uint64, item *state.Item) bool) (next uint64, more bool) {
	f, _ := p.state.Feed(name)
	step := p.newStep(feedStep)
	for next = max(from, f.First); next < f.End; {
		items := p.state.Items(name, next)
		for i := range items {
			if items[i].Position > durable {
				return next, false
			}
			if !step.take() || !visit(next, &items[i]) {
				return next, true
			}
			next++
		}
	}
	return next, false
}

// everything is the durable position for a reader whose results stay inside the journal.
const everything = ^uint64(0)

// has reports whether an item is this partition's, and neither erased nor trimmed.
func (p *Partition) has(name string, item *state.Item) bool {
	return p.Range.Has(item.ID.Slot()) && !p.state.Gone(name, item)
}

// shared reports whether the partition has an item for any reader.
func (p *Partition) shared(name string, item *state.Item) bool {
	return item.Only == 0 && p.has(name, item)
}

func (p *Partition) entryOf(name string, offset uint64, item *state.Item) feed.Entry {
	e := feed.Entry{ID: item.ID, Key: item.Key, Name: item.Name, Data: p.state.Data(item), Time: item.Time, Offset: offset, Trace: item.Trace}
	if topic, ok := strings.CutPrefix(name, entry.Topics); ok {
		e.Name = topic
	} else {
		e.Type = name
		_, e.Seq = item.ID.Event()
	}
	return e
}

// Tail is a live view's question about a feed.
type Tail struct {
	Feed, Key string // With no key, all of it.
	From      entry.Watermarks
}

// maxTailBytes bounds what a live view holds at once.
const maxTailBytes = 64 << 10

// Tail returns a feed's next durable entries, and the offset to go on from.
func (p *Partition) Tail(t *Tail, durable uint64) (entries []feed.Entry, next uint64, more bool) {
	size, unsure := 0, false
	next, more = p.scan(t.Feed, t.From.Lowest(p.Range), durable, func(offset uint64, item *state.Item) bool {
		// Until its erasure is durable, an item may yet come back.
		if unsure = p.hidden > durable && p.Range.Has(item.ID.Slot()) && p.state.Gone(t.Feed, item); unsure || size >= maxTailBytes {
			return false
		}
		if (t.Key == "" || t.Key == item.Key) && p.shared(t.Feed, item) {
			entries = append(entries, p.entryOf(t.Feed, offset, item))
			entries[len(entries)-1].Trace = nil // A live view may be a stranger's browser.
			size += entrySize(&entries[len(entries)-1])
		}
		return true
	})
	return entries, next, more && !unsure
}

// entrySize is about what an entry takes as JSON.
func entrySize(e *feed.Entry) int { return 128 + len(e.Key) + len(e.Data) + trace.HeaderBytes(e.Trace) }

// FeedAt is the offset of a feed's first item from that time on, or its end.
func (p *Partition) FeedAt(name string, time int64) uint64 { return p.state.Seek(name, time) }

// FeedEnd is the offset of a feed's next item.
func (p *Partition) FeedEnd(name string) uint64 {
	f, _ := p.state.Feed(name)
	return f.End
}

// Published returns all that is kept of a topic, for a host that holds little.
func (p *Partition) Published(topic string) (all []feed.Entry) {
	for t, more := (&Tail{Feed: entry.Topics + topic}), true; more; {
		var some []feed.Entry
		var next uint64
		some, next, more = p.Tail(t, everything)
		all, t.From = append(all, some...), t.From.Raised(p.Range, next)
	}
	return all
}

// EventsAfter returns an actor's next durable events.
func (p *Partition) EventsAfter(actor abi.Address, seq, durable uint64) (events []view.Event) {
	if a, size := p.state.Actor(actor), 0; a != nil && seq < a.Seq {
		p.state.Events(a.Incarnation, max(seq+1, p.state.FirstKept(a)), a.Seq, func(e *state.Event) bool {
			if e.Position > durable {
				return false
			}
			events, size = append(events, showEvent(e)), size+len(e.Data)+128
			return size < maxTailBytes
		})
	}
	return events
}

// Seq counts an actor's events.
func (p *Partition) Seq(actor abi.Address) uint64 {
	if a := p.state.Actor(actor); a != nil {
		return a.Seq
	}
	return 0
}

// startFeeds gives each type a feed. That of a type with actors, from before there were feeds, fills in the background.
func (p *Partition) startFeeds() {
	for _, typ := range slices.Sorted(maps.Keys(p.catalog.Types)) {
		f, started := p.state.Feed(typ)
		if !started {
			p.emit(&entry.Fill{Actor: abi.Address{Type: typ}})
			f.Filling = !p.fillFeed(typ)
		}
		if f.Filling {
			p.chores.filling[typ] = true
		}
	}
}

func (p *Partition) fillFeeds() {
	for _, typ := range slices.Sorted(maps.Keys(p.chores.filling)) {
		if p.fillFeed(typ) {
			delete(p.chores.filling, typ)
		}
		p.chores.add(p.now + 2)
	}
}

func (p *Partition) fillFeed(typ string) (done bool) {
	f, _ := p.state.Feed(typ)
	var fills []*entry.Fill
	left, done := int64(fillStep), true
	p.state.Actors(typ, f.Next, func(id string, a *state.Actor) bool {
		var had uint64
		if id == f.Next {
			had = f.NextSeq
		}
		// As many events as the step has room for, by their mean size.
		each := 1 + int64(a.Weight/max(a.Seq, 1))/(stepBytes/fillStep)
		through := min(a.Seq, had+uint64(max(left/each, 1)))
		fills = append(fills, &entry.Fill{Actor: abi.Address{Type: typ, ID: id}, Through: through})
		left -= 1 + int64(through-had)*each
		done = left > 0 && through == a.Seq
		return done
	})
	if done {
		fills = append(fills, &entry.Fill{Actor: abi.Address{Type: typ}, Done: true})
	}
	for _, fill := range fills {
		p.emit(fill)
	}
	p.stir(abi.Address{Type: typ})
	p.grown(typ)
	return done
}
