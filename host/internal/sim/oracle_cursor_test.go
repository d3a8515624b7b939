package sim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/entry"
)

// outputs are what has become of the entries that subscriptions have had.
type outputs struct {
	specs      map[string]*spec // By their text.
	deleted    map[string]bool  // The names that have been, at any time.
	deliveries map[delivery]uint32
	acked      map[delivery]bool

	owed     []debt                  // By the commit being read.
	posted   map[entry.ID]bool       // Mail in an outbox.
	told     map[abi.Address][]*item // By actor sinks, with no turn yet.
	aside    map[entry.ID]*asideLetter
	asideIDs []entry.ID
}

func newOutputs() outputs {
	return outputs{
		specs: map[string]*spec{}, deleted: map[string]bool{}, deliveries: map[delivery]uint32{}, acked: map[delivery]bool{},
		posted: map[entry.ID]bool{}, told: map[abi.Address][]*item{}, aside: map[entry.ID]*asideLetter{},
	}
}

type delivery struct {
	epoch uint64
	*item
}

// debt is an entry that a cursor has passed. Unless a consumer has acknowledged it, the same commit must mail it or set it aside.
type debt struct {
	name  string
	under *spec
	delivery
}

// asideLetter is a subscription's dead letter.
type asideLetter struct {
	debt
	redriven, back bool
}

// spec is a stored subscription.
type spec struct {
	Source struct{ Type, Topic string }
	Filter struct {
		Names, Keys []string
		Prefix      string `json:"key_prefix"`
		Data        struct{ Colour []string }
	}
	Ladder []string `json:"retry_after"`
	Sink   struct {
		Pull            *struct{ Ordered *bool }
		Actor, Postgres *struct{}
	}
	Paused bool
	Epoch  uint64
	Start  string
}

func (o *feedOracle) spec(text string) *spec {
	if o.specs[text] == nil && text != "" {
		o.specs[text] = new(decode[spec]([]byte(text)))
	}
	return o.specs[text]
}

func (o *feedOracle) specIn(at *ledger, name string) *spec {
	return o.spec(at.settings["subscription/"+name])
}

func (s *spec) wants(it *item, span entry.Range, since int64) bool {
	among := func(list []string, value string) bool { return list == nil || slices.Contains(list, value) }
	if f := &s.Filter; it.Only == 0 {
		return it.Time >= since && among(f.Names, it.Name) && among(f.Keys, it.Key) && among(f.Data.Colour, it.note.Colour) &&
			strings.HasPrefix(it.Key, f.Prefix) && span.Holds(it.home)
	}
	return it.Only == s.Epoch && span.Holds(it.home)
}

// orders reports whether two entries must be delivered one after the other.
func (s *spec) orders(a, b *item) bool {
	if s.Sink.Postgres != nil {
		return a.ID.Slot() == b.ID.Slot()
	}
	return a.Key == b.Key && a.Key != "" && (s.Sink.Pull == nil || s.Sink.Pull.Ordered == nil || *s.Sink.Pull.Ordered)
}

type cursorModel struct {
	feed        string
	epoch, from uint64
	since       int64
	done        map[uint64]bool
}

func (k *cursorModel) has(offset uint64) bool { return offset < k.from || k.done[offset] }

func (o *feedOracle) cursor(e *entry.Cursor) {
	o.trace("  %d: cursor %v", o.position, e)
	s, old := o.specIn(o.at, e.Name), o.at.cursors[e.Name]
	if delete(o.at.cursors, e.Name); s == nil {
		require(e.Epoch == 0, "%s has a cursor, and does not exist", e.Name)
		return
	}
	require(e.Epoch == s.Epoch && (old == nil || old.epoch != e.Epoch), "the cursor of %s is moved, and nobody has rewound it", e.Name)
	k := &cursorModel{feed: s.Source.Type, epoch: e.Epoch, from: e.Floor, since: e.Since, done: map[uint64]bool{}}
	if o.at.cursors[e.Name] = k; k.feed == "" {
		k.feed = entry.Topics + s.Source.Topic
	}
	f, since := o.at.feed(k.feed), int64(0)
	from := f.first
	switch start, err := time.Parse(time.RFC3339, s.Start); {
	case err == nil:
		for since = start.UnixMilli(); from < min(e.Floor, uint64(len(f.items))) && f.items[from].Time < since; {
			from++
		}
		o.seen["start at a time"]++
	case s.Start == "now":
		if from = uint64(len(f.items)); f.filling { // What is filled in later is from before now.
			since = o.at.now
		}
	}
	require(e.Floor == from && e.Since == since, "%s starts from %s at offset %d and time %d, and should at %d and %d", e.Name, s.Start, e.Floor, e.Since, from, since)
}

func (o *feedOracle) passed(e *entry.Passed) {
	o.trace("  %d: passed %v", o.position, e)
	k, s := o.at.cursors[e.Name], o.specIn(o.at, e.Name)
	items := o.at.feed(k.feed).items
	for _, run := range e.Runs {
		require(run.To <= uint64(len(items)), "%s passes the end of its feed", e.Name)
		for offset := run.From; offset < run.To; offset++ {
			if it := items[offset]; !k.has(offset) && s.wants(it, o.at.span, k.since) {
				o.owed = append(o.owed, debt{e.Name, s, delivery{k.epoch, it}})
			}
			k.done[offset] = true
		}
	}
}

// mailed checks a new message, if it is an actor sink's or a subscription's dead letter.
func (o *feedOracle) mailed(m *entry.Message) {
	pay := func(matches func(debt) bool) debt {
		i := slices.IndexFunc(o.owed, matches)
		require(i >= 0, "not exactly once: %s gets %s, which no cursor has just passed", m.To, m.Body)
		d := o.owed[i]
		o.owed = slices.Delete(o.owed, i, i+1)
		return d
	}
	if name, ok := strings.CutPrefix(m.To.Type, entry.Subscriptions); ok {
		body := decode[struct {
			ID   string
			Time time.Time
			Data json.RawMessage
		}](m.Body)
		// The last, since one that was acknowledged may have the same id.
		slices.Reverse(o.owed)
		d := pay(func(d debt) bool {
			return d.name == name && d.ID.String() == body.ID && d.Time == body.Time.UnixMilli() && bytes.Equal(d.Data, body.Data) && o.spent(d, m)
		})
		slices.Reverse(o.owed)
		require(m.Place == entry.Dead && m.To.ID == d.Key, "%s is set aside as a message that is %s, for %s", d.item, placeNames[m.Place], m.To)
		o.aside[m.ID] = &asideLetter{debt: d}
		o.seen["entry set aside as "+m.Outcome.Code]++
	} else if m.Command == "copy" {
		d := pay(func(d debt) bool {
			return d.under.Sink.Actor != nil && sinkTypes[d.name] == m.To.Type && d.Key == m.To.ID && bytes.Equal(d.Data, m.Body)
		})
		require(!d.under.Paused, "%s tells %s, and is paused", d.name, m.To)
		o.told[m.To] = append(o.told[m.To], d.item)
	}
}

// spent reports whether an entry has had all the tries that are due before it is a dead letter.
func (o *feedOracle) spent(d debt, m *entry.Message) bool {
	if m.Outcome.Code == "no_key" {
		return d.Key == "" && d.under.Sink.Actor != nil
	}
	return int(m.Attempts) > len(d.under.Ladder) && m.Attempts <= o.deliveries[d.delivery]
}

func (o *feedOracle) checkAtomic() {
	for _, d := range o.owed {
		require(o.acked[d.delivery] && d.under.Sink.Actor == nil, "an entry vanished: the cursor of %s passes %s, which is not delivered", d.name, d.item)
	}
	o.owed = nil
	for _, name := range subscriptions {
		s, k := o.specIn(o.at, name), o.at.cursors[name]
		require(o.at.span == control || s == nil && k == nil || s != nil && k != nil && k.epoch == s.Epoch, "the cursor of %s does not follow its settings", name)
	}
}

// copied is the turn that an actor sink's mail has had.
func (o *feedOracle) copied(actor abi.Address, tag string) {
	queue := o.told[actor]
	i := slices.IndexFunc(queue, func(it *item) bool { return it.note.Tag == tag })
	require(i >= 0, "not exactly once: %s copies %s, which is not on its way", actor, tag)
	for _, earlier := range queue[:i] {
		require(earlier.home != queue[i].home, "out of order: %s gets %s before %s", actor, queue[i], earlier)
	}
	o.told[actor] = slices.Delete(queue, i, i+1)
	o.seen["entry told to an actor"]++
}

func (o *feedOracle) disposed(l *asideLetter, to entry.Place) {
	if to == entry.Queued {
		require(!l.redriven, "not exactly once: the dead letter of %s is redriven twice", l.item)
		l.redriven = true
	}
}

// returned is a redriven entry, as it joins its feed again.
func (o *feedOracle) returned(it *item) {
	for _, id := range o.asideIDs {
		l := o.aside[id]
		if k := o.at.cursors[l.name]; l.redriven && !l.back && l.ID == it.ID && l.Time == it.Time && k != nil && k.epoch == it.Only {
			require(l.home == it.home && l.Name == it.Name && bytes.Equal(l.Data, it.Data), "%s comes back changed, as %v", l.item, it.Item)
			l.back, it.seq = true, l.seq
			o.seen["entry redriven"]++
			return
		}
	}
	require(false, "not exactly once: %s comes back, and no dead letter of it is on its way to that subscription", it)
}

func (o *feedOracle) underWay() string {
	for actor, queue := range o.told {
		if len(queue) > 0 {
			return fmt.Sprintf("%s has not copied %s", actor, queue[0])
		}
	}
	for _, l := range o.aside {
		if l.redriven && !l.back && !o.deleted[l.name] {
			return fmt.Sprintf("%s was redriven, and has not come back", l.item)
		}
	}
	return ""
}

func (o *feedOracle) undelivered(at *ledger, name string) (left []*item) {
	if k, s := at.cursors[name], o.specIn(at, name); k != nil {
		for offset, it := range at.feed(k.feed).items {
			if !k.has(uint64(offset)) && s.wants(it, at.span, k.since) {
				left = append(left, it)
			}
		}
	}
	return left
}

// delivered checks a lease. The host's cursor may be ahead of its journal; each move is checked when it lands.
func (o *feedOracle) delivered(h *host, name string, t *partition.Taken) (given []*item) {
	s, cursor, passed := o.spec(string(h.Catalog().Settings["subscription/"+name])), h.State.Cursor(name), h.State.Passed(name)
	items := h.part.feed(h.Catalog().Subscriptions[name].Feed).items
	var withheld []*item
	next := cursor.Floor
	for i := range t.Entries {
		e := &t.Entries[i]
		require(e.Offset < uint64(len(items)) && items[e.Offset].is(e), "not durable: %s is given %s at offset %d, which its journal does not have", name, e.Data, e.Offset)
		require(sameTrace(e.Trace, items[e.Offset].Trace), "%s is given %s in the trace %v", name, e.Data, e.Trace)
		if e.Trace != nil {
			o.seen["traced entry given"]++
		}
		it := items[e.Offset]
		require(e.Offset >= next && !passed(e.Offset), "%s is given %s out of order, or when it is done with it", name, it)
		require(s.wants(it, h.Range, cursor.Since), "%s is given %s, which is not for it", name, it)
		for ; next < e.Offset; next++ {
			if !passed(next) && s.wants(items[next], h.Range, cursor.Since) {
				withheld = append(withheld, items[next])
			}
		}
		for _, earlier := range withheld {
			require(!s.orders(earlier, it), "out of order: %s is given %s before it is done with %s", name, it, earlier)
		}
		next, given = next+1, append(given, it)
		o.deliveries[delivery{t.Epoch, it}]++
	}
	o.seen["key passed a slower one"] += min(len(withheld), 1)
	return given
}
