package sim

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/entry"
)

// inputs are the publishes, records and fetches that must each take effect once. All are by tag.
type inputs struct {
	posts    map[string]*post
	lastPost map[pair]*post // With no delay, from an actor to a key.
	records  map[string]*inbound
	painted  map[string]bool
	requests map[string]*request
	byID     map[entry.ID]*request
	said     map[Heard]bool // By the endpoint.
}

func newInputs() inputs {
	return inputs{
		posts: map[string]*post{}, lastPost: map[pair]*post{}, records: map[string]*inbound{}, painted: map[string]bool{},
		requests: map[string]*request{}, byID: map[entry.ID]*request{}, said: map[Heard]bool{},
	}
}

// post is a message for a topic.
type post struct {
	Note
	to        abi.Address
	outside   bool // It may be sent again after its key has expired.
	notBefore int64
	after     *post
	times     int
	at        int64
}

// inbound is a source's record.
type inbound struct {
	intake.Record
	misfit, accepted bool
	after            *inbound
}

// request is a fetch.
type request struct {
	id       entry.ID
	progress entry.Progress
	deadline int64
	heard    bool
}

func (o *feedOracle) expect(p *post) { o.posts[p.Tag] = p }

// did notes what an event says of its turn.
func (o *feedOracle) did(e *entry.Event, it *item) {
	switch e.Name {
	case "painted":
		painted := decode[Painted](e.Data)
		require(!o.painted[painted.Tag], "not exactly once: %s has had two turns", it)
		o.painted[painted.Tag], o.states[e.Actor] = true, append(o.states[e.Actor], Shop{}.painted(painted))
		for _, deed := range painted.Deeds {
			if deed.Topic == "" {
				o.requests[deed.Tag] = &request{deadline: max(e.Time+deed.Millis, o.at.now)}
				continue
			}
			p := &post{Note: deed.Note, to: abi.Address{Type: entry.Topics + deed.Topic, ID: deed.Key}}
			if o.expect(p); deed.Millis > 0 {
				p.notBefore = e.Time + deed.Millis
			} else {
				way := pair{e.Actor, p.to}
				p.after, o.lastPost[way] = o.lastPost[way], p
			}
		}
	case "copied":
		o.copied(e.Actor, it.note.Tag)
	case "heard":
		heard := decode[Heard](e.Data)
		r := o.requests[heard.Tag]
		require(!r.heard, "not exactly once: the fetch %s comes back twice", heard.Tag)
		require(o.said[heard] || heard.Code == "timeout" && o.at.now >= r.deadline, "a fetch comes back as %v, which the endpoint never said", heard)
		r.heard = true
		o.seen["fetch came back as "+cmp.Or(heard.Code, "a reply")]++
	}
}

func (o *feedOracle) published(it *item) {
	p := o.posts[it.note.Tag]
	require(p != nil && p.to == it.home && p.Note == it.note, "nobody published %s", it)
	require(p.times == 0 || p.outside && p.at+o.retention <= o.at.now, "not exactly once: %s is published again", it)
	require(p.after == nil || p.after.times > 0, "out of order: %s is published before an earlier one of its key", it)
	require(it.Time == o.at.now && it.Time >= p.notBefore, "%s is published with the time %d at %d, and is due at %d", it, it.Time, o.at.now, p.notBefore)
	if p.times, p.at = p.times+1, it.Time; !p.outside {
		o.seen["publish from a turn"]++
	}
}

func (o *feedOracle) accepted(m *entry.Message) {
	o.own(m.To)
	if !o.posted[m.ID] {
		o.mailed(m)
	}
	delete(o.posted, m.ID)
	tag := decode[Note](m.Body).Tag
	switch in := o.records[tag]; {
	case strings.HasPrefix(m.To.Type, entry.Endpoints):
		r := o.requests[tag]
		require(r.id.IsZero(), "not exactly once: the fetch %s is accepted twice", tag)
		r.id, r.progress, o.byID[m.ID] = m.ID, m.Progress, r
	case strings.HasPrefix(m.To.Type, entry.Subscriptions):
		o.asideIDs = append(o.asideIDs, m.ID)
	case in != nil && m.Command != "copy":
		require(!in.accepted, "not exactly once: the record %s is accepted again", tag)
		require(in.after == nil || in.after.accepted, "out of order: the record %s overtakes an earlier one for %s", tag, in.To)
		require(in.misfit == (m.Place == entry.Dead), "the record %s is %s", tag, placeNames[m.Place])
		in.accepted = true
	}
}

func (o *feedOracle) moved(e *entry.Move) {
	if r := o.byID[e.ID]; r != nil {
		require(r.progress.Place == entry.Queued, "a fetch that is over becomes %s", placeNames[e.Place])
		require(e.Due < r.deadline, "a fetch is put off until %d, past its deadline of %d", e.Due, r.deadline)
		if r.progress = e.Progress; e.Due != 0 {
			o.seen["fetch tried again"]++
		}
	} else if l := o.aside[e.ID]; l != nil {
		o.disposed(l, e.Place)
	} else {
		require(e.Place != entry.Dead && e.Outcome.Code == "", "message %s becomes %s: %s", e.ID, placeNames[e.Place], e.Outcome.Detail)
	}
}

// fetching checks a request as it leaves a host.
func (o *feedOracle) fetching(f partition.Fetch) {
	r := o.requests[decode[Note](f.Body).Tag]
	require(r != nil && r.id == f.Message, "not durable: the fetch %s is made under an id that no journal has for it", f.Body)
}

func (o *feedOracle) checkFetchesAtRest(h *host) {
	if len(h.fetches) >= openFetches {
		o.seen["endpoint at its limit"]++
		return
	}
	for tag, r := range o.requests {
		waits := h.Range.Has(r.id.Slot()) && r.progress.Place == entry.Queued && r.progress.Due <= h.now
		require(!waits || h.fetching(r.id), "lost wake-up: the fetch %s could be made, and the owner is idle", tag)
	}
}

// unfinished names anything that has yet to take effect.
func (o *feedOracle) unfinished(owners []*host) string {
	for _, p := range o.posts {
		if p.times == 0 {
			return p.Tag + " is not published"
		}
	}
	for tag, in := range o.records {
		if !in.misfit && !o.painted[tag] {
			return "the record " + tag + " has had no turn"
		}
	}
	for tag, r := range o.requests {
		if !r.heard || !r.progress.Place.Over() {
			return "the fetch " + tag + " is not over"
		}
	}
	for _, h := range owners {
		if h.part.feed("agent").filling {
			return fmt.Sprintf("the feed of %v is not filled", h.Range)
		}
		for name := range h.part.cursors {
			if left := o.undelivered(h.part.ledger, name); len(left) > 0 {
				return fmt.Sprintf("%s has not had %s", name, left[0])
			}
		}
	}
	return o.underWay()
}
