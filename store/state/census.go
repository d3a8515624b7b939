package state

import (
	"encoding/binary"
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/internal/wire"
)

// The census is derived from the other tables, and stored beside them so that a start need not count. Its first row
// holds the position that it is true of, since a release that does not keep it may have written since.
var censusKey = []byte{tableMeta, 2} // → position; and with slot, type → Backlog

// Backlog is the mail of a type that has not been dealt with.
type Backlog struct {
	Waiting, Stashed int64
	Stuck            int64 // Actors that are stopped, or wait for their parent, and have mail.
	Dead             int64
	Retrying         int64 // Actors that wait to try a failed message again.
}

// Plus returns the sum.
func (b Backlog) Plus(other Backlog) Backlog {
	return Backlog{b.Waiting + other.Waiting, b.Stashed + other.Stashed, b.Stuck + other.Stuck, b.Dead + other.Dead, b.Retrying + other.Retrying}
}

func (b *Backlog) counts() [5]*int64 {
	return [...]*int64{&b.Waiting, &b.Stashed, &b.Stuck, &b.Dead, &b.Retrying}
}

func (b *Backlog) code(c *wire.Coder) {
	for _, n := range b.counts() {
		c.Int(n)
	}
}

// district is what the census counts by. It has the slot so that a split needs no recount.
type district struct {
	typ  string
	slot entry.Slot
}

// A guest can send to types without end. So past this many districts, mail for those that are not deployed is counted under no name.
const (
	maxDistricts = 16 << 10
	nameless     = ""
)

type census struct {
	named   func(typ string) bool
	counts  map[district]Backlog // None is zero.
	changed map[district]Backlog // Since the last generation.
	span    entry.Range          // Outside it there are none.
}

func (c *census) set(d district, b Backlog) {
	if c.changed[d] = b; b == (Backlog{}) {
		delete(c.counts, d)
	} else {
		c.counts[d] = b
	}
}

func (c *census) add(actor abi.Address, b Backlog) {
	d := district{actor.Type, entry.SlotOf(actor)}
	sum, counted := c.counts[d]
	var rest Backlog
	if !counted && len(c.counts) >= maxDistricts && !c.named(d.typ) {
		rest = b
	} else {
		sum = sum.Plus(b)
		for i, n := range sum.counts() {
			if *n < 0 { // It came under no name.
				*rest.counts()[i], *n = *n, 0
			}
		}
		c.set(d, sum)
	}
	if d.typ = nameless; rest != (Backlog{}) {
		c.set(d, c.counts[d].Plus(rest))
	}
}

// named reports whether an operator has given the name.
func (s *State) named(typ string) bool {
	deployed, _ := s.get(append([]byte{tableModule}, typ...))
	return deployed != nil || strings.HasPrefix(typ, entry.Subscriptions) || strings.HasPrefix(typ, entry.Sources)
}

// countRetry counts an actor as retrying by its failed message, since the actor's own row does not show that.
// An endpoint's calls are retried too, but hold up nothing.
func (c *census) countRetry(m *Message, n int64) {
	if m.Attempts > 0 && m.Due != 0 && m.Place == entry.Queued && !strings.HasPrefix(m.To.Type, entry.Endpoints) {
		c.add(m.To, Backlog{Retrying: n})
	}
}

// headcount is an actor's part in the census.
type headcount struct {
	waiting, stashed, stuck int32
}

func (a *Actor) headcount() headcount {
	h := headcount{waiting: int32(a.Mailbox.Count), stashed: int32(a.Stash.Count)}
	if a.Life != entry.Running && a.Mailbox.Count > 0 {
		h.stuck = 1
	}
	return h
}

// count tells the census how an actor has changed.
func (s *State) count(address abi.Address, a *Actor) {
	if now, was := a.headcount(), a.counted; now != was {
		s.census.add(address, Backlog{Waiting: int64(now.waiting - was.waiting), Stashed: int64(now.stashed - was.stashed), Stuck: int64(now.stuck - was.stuck)})
		a.counted = now
	}
}

// updateCensus is put off until the census is read or written, since most mailboxes are empty again by then.
func (s *State) updateCensus() {
	for key, c := range s.live.cells[tableActor] {
		if a, ok := c.row.(*Actor); ok && a.counted != a.headcount() {
			s.count(addressOf([]byte(key[1:])), a)
		}
	}
	if s.census.span != s.span {
		s.census.span = s.span
		for d := range s.census.counts {
			if !s.span.Has(d.slot) {
				s.census.set(d, Backlog{})
			}
		}
	}
}

// Backlogs returns those that are not empty, by type. An erased actor's dead letters and retry count until they are swept.
func (s *State) Backlogs() map[string]Backlog {
	s.updateCensus()
	all := map[string]Backlog{}
	for d, b := range s.census.counts {
		all[d.typ] = all[d.typ].Plus(b)
	}
	return all
}

func (s *State) sealCensus() (changed map[district]Backlog) {
	s.updateCensus()
	changed, s.census.changed = s.census.changed, map[district]Backlog{}
	return changed
}

// CensusWrites is [Generation.Writes] for the census. A disk that leaves them out is counted anew each time that it is opened.
func (g *Generation) CensusWrites(write func(key, value []byte)) {
	write(censusKey, binary.AppendUvarint(nil, g.meta.position))
	var key []byte
	var value wire.Coder
	for d, b := range g.census {
		key = append(binary.BigEndian.AppendUint16(append(key[:0], censusKey...), uint16(d.slot)), d.typ...)
		if b == (Backlog{}) {
			write(key, nil)
			continue
		}
		value.Buf = value.Buf[:0]
		b.code(&value)
		write(key, value.Buf)
	}
}

func (s *State) openCensus() {
	s.census = census{named: s.named, counts: map[district]Backlog{}, changed: map[district]Backlog{}}
	var trueOf uint64
	must(s.disk.Scan(censusKey, prefixEnd(censusKey), func(key, value []byte) bool {
		if key = key[len(censusKey):]; len(key) == 0 {
			trueOf, _ = binary.Uvarint(value)
			return true
		}
		var b Backlog
		c := wire.Coder{Buf: value, Reading: true}
		b.code(&c)
		must(c.Err)
		s.census.counts[district{string(key[2:]), entry.Slot(binary.BigEndian.Uint16(key))}] = b
		return true
	}))
	if trueOf != s.position {
		s.recount()
	}
}

func (s *State) recount() {
	for d := range s.census.counts {
		s.census.set(d, Backlog{})
	}
	s.scanPrefix(s.key(tableActor), "", func(address []byte, r row) bool {
		s.count(addressOf(address), r.(*Actor))
		return true
	})
	s.scanPrefix(s.key(tableDead), "", func(cursor []byte, _ row) bool {
		if m, ok := s.older(s.messageKey(idAtEnd(cursor))).(*Message); ok { // The other half's may be gone already.
			s.census.add(m.To, Backlog{Dead: 1})
		}
		return true
	})
	s.scanPrefix(s.key(tableAlarm), "", func(alarm []byte, _ row) bool {
		if m, ok := s.older(s.messageKey(idAtEnd(alarm))).(*Message); ok {
			s.census.countRetry(m, 1)
		}
		return true
	})
}
