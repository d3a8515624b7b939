package partition

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/store/entry"
)

// An entry that a subscription gives up on becomes a dead letter that holds all
// of it. A redrive adds it to its feed again, for that subscription alone.

func (p *Partition) setAsideAll(s *subscriber, failures []feed.Failure, code, detail string) {
	passed, items := &entry.Passed{Name: s.name}, p.itemsOf(s.Feed)
	for _, f := range failures {
		item := items(f.Offset)
		if !p.has(s.Feed, item) { // It waits, until the next lease passes over it.
			continue
		}
		p.deadLetter(s, new(p.entryOf(s.Feed, f.Offset, item)), uint32(f.Attempts), entry.Outcome{Status: problem.Rejected, Code: code, Detail: detail})
		s.group.Forget(f.Offset, s.lineOf(item))
		passed.Add(f.Offset)
	}
	p.pass(passed)
	p.settle()
}

func (p *Partition) deadLetter(s *subscriber, e *feed.Entry, attempts uint32, outcome entry.Outcome) {
	to := abi.Address{Type: s.address().Type, ID: e.Key}
	from := abi.Address{Type: s.Feed, ID: e.Key}
	if e.Type != "" { // So that erasing the actor finds it, even if the subscription is deleted.
		p.entrust(from, to, 0)
	}
	p.send(signal{Kind: entry.SignalMail, From: from, To: to, Mail: &entry.Message{
		ID: p.IDs.Mint(to), To: to, Command: e.Name, Body: new(feed.Printer).Append(nil, e, nil), Time: p.now, Trace: e.Trace,
		Progress: entry.Progress{Place: entry.Dead, Attempts: attempts, Outcome: outcome},
	}})
}

// letter is a subscription's dead letter, read back.
type letter struct {
	ID   string         `json:"id"`
	Type string         `json:"type"`
	Name string         `json:"name"`
	Data jsontext.Value `json:"data"`
	Time string         `json:"time"`
}

// readLetter returns the entry in a dead letter, and its feed.
func readLetter(m *entry.Message) (item entry.Item, name string) {
	var l letter
	_ = json.Unmarshal(m.Body, &l) // The host wrote it.
	time, _ := schedule.ParseTime(l.Time)
	item = entry.Item{Key: m.To.ID, Name: l.Name, Data: l.Data, Time: time.UnixMilli(), Trace: m.Trace}
	if item.ID, _ = entry.ParseID(l.ID); l.Type == "" {
		item.Name, l.Type = "", entry.Topics+l.Name
	}
	return item, l.Type
}

// readerOf returns the subscription that would get a dead letter again, or why there is none.
func (p *Partition) readerOf(m *entry.Message) (*subscriber, *problem.Problem) {
	name := strings.TrimPrefix(m.To.Type, entry.Subscriptions)
	_, from := readLetter(m)
	if s := p.subscribers[name]; s != nil && s.Feed == from {
		return s, nil
	}
	return nil, problem.New(problem.Conflict, "unknown_subscription", "the subscription %q has been deleted; make it again, or drop the dead letter", name)
}

// undeliverable says why a dead letter cannot be redriven, or returns nil.
func (p *Partition) undeliverable(m *entry.Message) (refusal *problem.Problem) {
	if strings.HasPrefix(m.To.Type, entry.Sources) {
		return problem.New(problem.Conflict, "no_actor", "the record names no actor or command; send it where it belongs, and drop the dead letter")
	} else if strings.HasPrefix(m.To.Type, entry.Subscriptions) {
		_, refusal = p.readerOf(m)
	}
	return refusal
}

func (p *Partition) sendBack(m *entry.Message) {
	_, from := readLetter(m)
	p.send(signal{Kind: entry.SignalRedeliver, From: m.To, To: abi.Address{Type: from, ID: m.To.ID}, Mail: m})
	p.conclude(m, entry.Done, entry.Outcome{Status: problem.OK})
}

// redeliver drops the entry if its subscription has been deleted meanwhile, as that does with all it had left.
func (p *Partition) redeliver(m *entry.Message) {
	if s, gone := p.readerOf(m); gone == nil {
		item, _ := readLetter(m)
		if incarnation, _ := item.ID.Event(); item.Name != "" && p.Incarnation(abi.Address{Type: s.Feed, ID: item.Key}) != incarnation {
			return // Its actor has been erased.
		}
		item.Only = s.Epoch
		p.publish(s.Feed, []entry.Item{item})
	}
}
