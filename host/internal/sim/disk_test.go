package sim

import (
	"bytes"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// tail lets a partition's standby catch up, and sometimes makes a checkpoint of its disk.
func (s *sim) tail(h *host) {
	p := h.part
	if p.inCommit() || p.sealed {
		return
	}
	replayed := p.replayOnto(p.standby)
	if s.rand.IntN(3) > 0 || replayed.Range() != p.span {
		return
	}
	must(state.Shed(p.standby, p.span, p.standby))
	p.checkpoint = maps.Clone(p.standby)
	s.do(h, func() {
		h.Note(&entry.Segment{Of: p.position, Data: []byte("rows")})
		h.Note(&entry.Checkpoint{Of: p.position, Mark: p.reader.Mark, Size: 4})
	})
}

var errCutShort = errors.New("the host went down")

// failingEraser takes only so many removals.
type failingEraser struct {
	state.Memory
	left int
}

func (e *failingEraser) Remove(key []byte) error {
	if e.left--; e.left < 0 {
		return errCutShort
	}
	return e.Memory.Remove(key)
}

// shed runs on a disk in use, which no reader may notice.
func (s *sim) shed(h *host) {
	if len(h.part.origin) == 0 {
		return
	}
	before := s.lookAround(h)
	disk := pick(s.rand, []state.Memory{h.Disk, h.Disk, h.part.standby})
	if err := state.Shed(disk, h.Range, &failingEraser{disk, s.rand.IntN(pick(s.rand, []int{10, 100, 1 << 20}))}); err != nil {
		require(errors.Is(err, errCutShort), "shedding failed: %v", err)
		s.seen["shedding cut short"]++
	}
	require(reflect.DeepEqual(before, s.lookAround(h)), "shedding changed what %v shows", h.Range)
}

// outlook is all that a host shows without running a guest.
type outlook struct {
	actors    []view.Actor
	dead      []view.Message
	events    []view.Event
	timers    []view.Timer
	mailboxes []view.Mailbox
	alarm     int64
}

func (s *sim) lookAround(h *host) (o outlook) {
	const all = 1 << 20
	actors, dead := partition.Pager[view.Actor]{Limit: all}, partition.Pager[view.Message]{Limit: all}
	events, timers := partition.Pager[view.Event]{Limit: all}, partition.Pager[view.Timer]{Limit: all}
	for _, name := range typeNames {
		for from := h.Actors(name, "", &actors); from != ""; {
			from = h.Actors(name, from, &actors)
		}
	}
	for from, end := "", h.End(); from < end; {
		from = h.DeadLetters(partition.Filter{}, from, end, &dead)
	}
	for _, member := range s.temper.cast {
		if actor := addressOf(member); h.Range.Holds(actor) {
			_ = h.Events(actor, 0, &events) // Its only problem is that there are none.
			h.Timers(actor, "", &timers)
			o.mailboxes = append(o.mailboxes, h.Mailbox(actor))
		}
	}
	o.alarm, _ = h.NextAlarm()
	o.actors, o.dead, o.events, o.timers = actors.Items, dead.Items, events.Items, timers.Items
	return o
}

// checkDisk compares a resting owner's disk with the model, and with one made from the journal alone.
func (s *sim) checkDisk(h *host) {
	must(h.Store(new(h.TakeCommit(partition.Commit{}, true))))
	for h.WriteDisk() {
	}
	own, rebuilt := maps.Clone(h.Disk), maps.Clone(h.part.origin)
	replayed := h.part.replayOnto(rebuilt)
	require(reflect.DeepEqual(summary(replayed), summary(h.State)), "a rebuild ends at %v, and the owner at %v", summary(replayed), summary(h.State))
	must(state.Shed(own, h.Range, own))
	must(state.Shed(rebuilt, h.Range, rebuilt))
	both := maps.Clone(rebuilt)
	maps.Copy(both, own)
	for _, key := range slices.Sorted(maps.Keys(both))[1:] { // The first names the last record, which may be a later fence.
		if key[0] == tableChunk { // Where chunks end differs, so their items are compared below.
			continue
		}
		value, owned := own[key]
		other, built := rebuilt[key]
		require(owned == built && bytes.Equal(value, other), "key %q differs\n  owner: %v %.200q\nrebuilt: %v %.200q", key, owned, value, built, other)
	}
	if s.oracle.feeds == nil {
		s.checkRows(h, own)
	} else {
		s.checkShelf(h, h.State)
		s.checkShelf(h, replayed)
	}
}

func summary(s *state.State) []any {
	delivered, sent := s.Outbox()
	return []any{s.Position(), s.Time(), s.Range(), s.ActorCount(), s.Configured(), s.Checkpoint(), s.Received(), delivered, sent}
}

// tableNames are those of layout 2 that can be counted from the model, by the first byte of their keys.
var tableNames = [...]string{1: "actor", "busy", "event", "snapshot", "message", "slot", "name", "link", "alarm", "dead", 14: "outbox"}

// checkRows counts the rows of a shed disk, which must be its own actors' and no others.
func (s *sim) checkRows(h *host, disk state.Memory) {
	o, want, found := s.oracle, tally{}, tally{}
	count := func(table string, present bool) {
		if present {
			want[table]++
		}
	}
	inUse, withEvents := map[*subject]bool{}, uint64(0)
	for _, l := range o.lettersIn(h.Range) {
		inUse[o.actor(l.To)] = true
		count("message", true)
		count("name", l.Name != "" && l.Place.Pending() && !l.redriven)
		count("alarm", l.Due != 0)
		count("dead", l.Place == entry.Dead)
	}
	for l := range o.links {
		inUse[o.actor(l.actor)] = true
		count("link", h.Range.Holds(l.actor))
	}
	for address, a := range o.actors {
		if h.Range.Holds(address) {
			count("actor", inUse[a] || a.Seq > 0 || a.life != entry.Running || !a.parent.IsZero())
			count("busy", a.life == entry.Running && len(a.mailbox) > 0)
			count("snapshot", a.snapshot)
			want["event"] += int(a.Seq)
			want["slot"] += max(len(a.mailbox)-1, 0) + max(len(a.stash)-1, 0)
			withEvents += min(a.Seq, 1)
		}
	}
	for key := range disk {
		found[tableNames[key[0]]]++
	}
	for _, table := range tableNames {
		require(table == "" || found[table] == want[table], "the shed disk of %v has %d %s rows, and should have %d", h.Range, found[table], table, want[table])
	}
	require(h.State.ActorCount() == withEvents, "%v counts %d actors, and has %d", h.Range, h.State.ActorCount(), withEvents)
	shown := s.lookAround(h)
	require(len(shown.dead) == want["dead"], "%v lists %d dead letters, and has %d", h.Range, len(shown.dead), want["dead"])
	for _, a := range shown.actors {
		require(h.Range.Holds(abi.Address{Type: a.Type, ID: a.ID}), "%v lists %s/%s, which is another partition's", h.Range, a.Type, a.ID)
	}
}
