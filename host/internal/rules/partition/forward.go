package partition

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// An actor sink sends its mail in the commit that moves its cursor, so each entry is told exactly once.

const (
	forwardStep = 256
	// deepOutbox is the number of signals on their way at which actor sinks wait.
	deepOutbox = 64 << 10
)

func (p *Partition) forward() {
	behind := slices.SortedFunc(maps.Keys(p.chores.forwarding), func(a, b *subscriber) int {
		return cmp.Or(cmp.Compare(a.forwarded, b.forwarded), strings.Compare(a.name, b.name))
	})
	var seen uint64
	for _, s := range behind {
		switch delivered, sent := p.state.Outbox(); {
		case s.Paused:
			delete(p.chores.forwarding, s)
		case seen >= feedStep:
			p.chores.add(p.now)
		case !p.HasRoom(s.Actor.Type, forwardStep) || sent-delivered > deepOutbox || p.entries.Len() > choreRoom:
			p.chores.add(p.now + 1)
		default:
			floor := p.state.Cursor(s.name).Floor
			if delete(p.chores.forwarding, s); p.forwardSome(s) {
				p.chores.forwarding[s] = true
				p.chores.add(p.now)
			}
			s.forwarded, seen = p.state.Position(), seen+p.state.Cursor(s.name).Floor-floor
		}
	}
}

func (p *Partition) forwardSome(s *subscriber) (more bool) {
	run, passed, size := entry.Run{From: p.state.Cursor(s.name).Floor}, p.state.Passed(s.name), 0
	run.To, more = p.scan(s.Feed, run.From, everything, func(offset uint64, item *state.Item) bool {
		if len(p.signals) == forwardStep || size > choreRoom {
			return false
		}
		if passed(offset) || !p.wants(s, item) {
			return true
		}
		e := p.entryOf(s.Feed, offset, item)
		if size += len(e.Data); e.Key == "" {
			p.deadLetter(s, &e, 1, outcomeOf(problem.New(problem.Invalid, "no_key", "it has no key, so it names no %s; publish with ?key=ID", s.Actor.Type)))
			return true
		}
		from, to := abi.Address{Type: s.Feed, ID: e.Key}, abi.Address{Type: s.Actor.Type, ID: e.Key}
		m := &entry.Message{ID: p.IDs.Mint(to), To: to, Command: s.Actor.Command, Body: e.Data, Time: p.now, Trace: e.Trace, Progress: entry.Progress{Place: entry.Queued}}
		if e.Type != "" {
			m.Sender = from
		}
		p.send(signal{Kind: entry.SignalMail, From: from, To: to, Mail: m})
		return true
	})
	if run.To > run.From {
		p.emit(&entry.Passed{Name: s.name, Runs: []entry.Run{run}})
	}
	p.settle()
	return more
}
