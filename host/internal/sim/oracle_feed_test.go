package sim

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// feedOracle is the model of a run about feeds. This file has what the feeds hold.
type feedOracle struct {
	*oracle
	events map[abi.Address][]*item
	fed    map[abi.Address]int    // How many of those are in the feed.
	states map[abi.Address][]Shop // After each change.

	inputs
	outputs
}

func newFeedOracle(o *oracle) *feedOracle {
	return &feedOracle{
		oracle: o, events: map[abi.Address][]*item{}, fed: map[abi.Address]int{}, states: map[abi.Address][]Shop{},
		inputs: newInputs(), outputs: newOutputs(),
	}
}

// item is one place in a feed. A redrive makes another.
type item struct {
	entry.Item
	note Note
	home abi.Address // The feed and the key.
	seq  uint64
}

func (it *item) String() string { return fmt.Sprintf("%s of %s", it.note.Tag, it.home) }
func (it *item) size() uint64   { return uint64(len(it.Key) + len(it.Data)) }

func (it *item) is(e *feed.Entry) bool {
	named := e.Type == it.home.Type && e.Name == it.Name || e.Type == "" && entry.Topics+e.Name == it.home.Type
	return named && e.ID == it.ID && e.Key == it.Key && e.Time == it.Time && e.Seq == it.seq && bytes.Equal(e.Data, it.Data)
}

// feedModel holds every item that a partition's feed has ever had, by offset.
type feedModel struct {
	items   []*item
	first   uint64
	filling bool
	next    string
}

func (f *feedModel) kept() []*item { return f.items[f.first:] }

// shelf is a journal's feeds and cursors.
type shelf struct {
	feeds   map[string]*feedModel
	cursors map[string]*cursorModel
}

func (s shelf) copy() shelf {
	c := shelf{map[string]*feedModel{}, map[string]*cursorModel{}}
	for name, f := range s.feeds {
		c.feeds[name] = new(*f)
		c.feeds[name].items = slices.Clone(f.items)
	}
	for name, k := range s.cursors {
		c.cursors[name] = new(*k)
		c.cursors[name].done = maps.Clone(k.done)
	}
	return c
}

func (s shelf) feed(name string) *feedModel { return cmp.Or(s.feeds[name], new(feedModel)) }

func (o *feedOracle) read(e entry.Entry) {
	at := o.at
	switch e.(type) {
	case *entry.Fill, *entry.Trim, *entry.Cursor, *entry.Passed, *entry.Tally, *entry.Terms, *entry.Indexed:
		require(at.settings["feeds"] != "", "%v has a %T before feeds are on, which would halt an older host", at.span, e)
	}
	if traces, ok := e.(entry.Traces); ok && *traces.TraceAt(0) != nil {
		require(at.settings["feeds"] != "", "%v has a trace before its format, which would halt an older host", at.span)
	}
	switch e := e.(type) {
	case *entry.Clock:
		o.oracle.read(e)
	case *entry.Event:
		o.event(e)
	case *entry.Fill:
		o.fill(e)
	case *entry.Publish:
		o.publish(e)
	case *entry.Trim:
		o.trim(e)
	case *entry.Cursor:
		o.cursor(e)
	case *entry.Passed:
		o.passed(e)
	case entry.Accept:
		o.accepted(e.Message)
	case *entry.Move:
		o.moved(e)
	case *entry.Signal:
		if at.sent++; e.Kind == entry.SignalMail {
			o.mailed(e.Mail)
			o.posted[e.Mail.ID] = true
		}
	case *entry.Setting:
		if name, ok := strings.CutPrefix(e.Name, "subscription/"); ok && at.span == control && len(e.Value) == 0 {
			o.deleted[name] = true
		}
		o.upkeep(e)
	default:
		o.upkeep(e)
	}
}

func (o *feedOracle) event(e *entry.Event) {
	o.own(e.Actor)
	it := &item{home: e.Actor, seq: e.Seq, note: decode[Note](e.Data)}
	it.Item = entry.Item{ID: entry.EventID(e.Actor, e.Incarnation, e.Seq), Key: e.Actor.ID, Name: e.Name, Data: e.Data, Time: e.Time}
	o.events[e.Actor] = append(o.events[e.Actor], it)
	f := o.at.feeds[e.Actor.Type]
	require(f != nil || o.at.settings["feeds"] == "", "%s stores an event, and its type has no feed", e.Actor)
	if f != nil && (!f.filling || e.Actor.ID < f.next || e.Actor.ID == f.next && o.fed[e.Actor] == int(e.Seq)-1) {
		require(o.fed[e.Actor] == int(e.Seq)-1, "out of order: %s joins its feed before older events", it)
		it.Trace = e.Trace // One that is left to the filling has none.
		f.items, o.fed[e.Actor] = append(f.items, it), int(e.Seq)
	}
	if f != nil && f.filling {
		o.seen["event while its feed fills"]++
	}
	o.did(e, it)
}

func (o *feedOracle) fill(e *entry.Fill) {
	o.trace("  %d: fill %v", o.position, e)
	f := o.at.feed(e.Actor.Type)
	require(f.filling || o.at.feeds[e.Actor.Type] == nil, "the feed of %s is filled twice", e.Actor.Type)
	o.at.feeds[e.Actor.Type], f.filling, f.next = f, !e.Done, e.Actor.ID
	if had := o.fed[e.Actor]; int(e.Through) > had {
		o.own(e.Actor)
		f.items, o.fed[e.Actor] = append(f.items, o.events[e.Actor][had:e.Through]...), int(e.Through)
		o.seen["older events filled in"]++
	}
	for actor, events := range o.events {
		if actor.Type == e.Actor.Type && o.at.span.Holds(actor) && (e.Done || actor.ID < f.next) {
			require(o.fed[actor] == len(events), "the filling passes %s with %d of its %d events", actor, o.fed[actor], len(events))
		}
	}
}

func (o *feedOracle) publish(e *entry.Publish) {
	f := o.at.feed(e.Feed)
	o.at.feeds[e.Feed] = f
	for _, added := range e.Items {
		it := &item{Item: added, home: abi.Address{Type: e.Feed, ID: added.Key}, note: decode[Note](added.Data)}
		o.trace("  %d: publish %s at %d", o.position, it, len(f.items))
		o.own(it.home)
		require(it.ID.Slot() == entry.SlotOf(it.home), "the id of %s names another slot", it)
		if f.items = append(f.items, it); it.Only == 0 {
			o.published(it)
		} else {
			o.returned(it)
		}
	}
}

// excess reports whether a topic's first item is beyond its limits.
func (at *ledger) excess(name string, now int64) bool {
	limits := decode[struct {
		Age   string `json:"max_age"`
		Bytes uint64 `json:"max_bytes"`
	}]([]byte(cmp.Or(at.settings["topic/"+strings.TrimPrefix(name, entry.Topics)], "{}")))
	age, err := time.ParseDuration(cmp.Or(limits.Age, "168h"))
	must(err)
	kept, size := at.feed(name).kept(), uint64(0)
	for _, it := range kept {
		size += it.size()
	}
	return len(kept) > 0 && (kept[0].Time+age.Milliseconds() <= now || limits.Bytes > 0 && size > limits.Bytes)
}

func (o *feedOracle) trim(e *entry.Trim) {
	o.trace("  %d: trim %v", o.position, e)
	for f := o.at.feed(e.Feed); f.first < e.Before; f.first++ {
		it := f.items[f.first]
		require(strings.HasPrefix(e.Feed, entry.Topics) && o.at.excess(e.Feed, o.at.now), "%s is dropped within its limits", it)
		for name, k := range o.at.cursors {
			require(k.feed != e.Feed || k.has(f.first), "%s is dropped before %s has had it", it, name)
		}
		o.seen["message dropped by retention"]++
	}
}

// checkTrimmed is for when every subscription is at its feed's end.
func (o *feedOracle) checkTrimmed(at *ledger, now int64) {
	for _, topic := range topics {
		require(!at.excess(entry.Topics+topic, now), "%v keeps more of %s than its limits allow", at.span, topic)
	}
}

// tableChunk is the first byte of the keys of the feeds' items.
const tableChunk = 16

// checkShelf compares the feeds and cursors of a state at its journal's end with the model.
func (s *sim) checkShelf(h *host, st *state.State) {
	for name, model := range h.part.feeds {
		f, _ := st.Feed(name)
		require(f.First == model.first && f.End == uint64(len(model.items)), "%s has [%d, %d), and should have [%d, %d)", name, f.First, f.End, model.first, len(model.items))
		for offset := f.First; offset < f.End; {
			for _, found := range st.Items(name, offset) {
				want := model.items[offset]
				same := found.ID == want.ID && found.Key == want.Key && found.Name == want.Name && found.Time == want.Time && found.Only == want.Only
				require(same && (!h.Range.Holds(want.home) || bytes.Equal(st.Data(&found), want.Data)), "%s has %v at %d, and should have %s", name, found, offset, want)
				offset++
			}
		}
	}
	for _, name := range subscriptions {
		k, passed := h.part.cursors[name], st.Passed(name)
		if k == nil {
			require(st.Cursor(name).Epoch == 0, "the cursor of %s is left over", name)
			continue
		}
		for offset := range uint64(len(h.part.feed(k.feed).items)) + 1 {
			require(passed(offset) == k.has(offset), "the cursor of %s is wrong about offset %d", name, offset)
		}
	}
}
