package sim

import (
	"bytes"
	"maps"
	"regexp"
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

var anyMark = regexp.MustCompile(`#\d+#`)

// annals is the model of a run about erasure. It knows only what the journals have stored.
type annals struct {
	seen     tally
	lives    map[abi.Address]*lifeSoFar
	owned    map[string]bool     // The marks that an actor has accepted.
	erased   map[string]int      // By mark, the number of the erasure.
	erasures int                 // So far.
	asked    map[abi.Address]int // The erasures that an operator has asked for, and that are not stored yet.
	untaken  map[entry.ID]bool   // The events that the subscription has yet to deliver or set aside.
}

// lifeSoFar is one incarnation.
type lifeSoFar struct {
	marks   []string
	events  []entry.ID
	pruned  int
	waiting map[entry.ID]bool // Its messages that are not over.
	ended   int64
}

const (
	keptEvents   = 3
	expiryMillis = 1500
)

func (a *annals) life(actor abi.Address) *lifeSoFar {
	if a.lives[actor] == nil {
		a.lives[actor] = &lifeSoFar{waiting: map[entry.ID]bool{}}
	}
	return a.lives[actor]
}

func (a *annals) read(e entry.Entry, now int64, home func(entry.ID) abi.Address) {
	switch e := e.(type) {
	case entry.Accept:
		a.mailed(e.Message)
	case *entry.Signal:
		if e.Kind == entry.SignalMail && e.To.Type != "diary" {
			a.mailed(e.Mail)
		}
	case *entry.Move:
		if l := a.life(home(e.ID)); e.Place.Over() {
			delete(l.waiting, e.ID)
		}
	case *entry.Forget:
		delete(a.life(home(e.ID)).waiting, e.ID)
	case *entry.Status:
		if a.life(e.Actor).ended = 0; e.Reason == "stopped" {
			a.life(e.Actor).ended = now
		}
	case *entry.Event:
		l, id := a.life(e.Actor), entry.EventID(e.Actor, e.Incarnation, e.Seq)
		require(e.Seq == uint64(len(l.events))+1, "%s stores event %d after %d", e.Actor, e.Seq, len(l.events))
		a.shows(a.erasures, "an event", e.Data)
		l.events, a.untaken[id] = append(l.events, id), true
	case *entry.Snapshot:
		a.shows(a.erasures, "a snapshot", e.Data)
	case *entry.Prune:
		l := a.life(e.Actor)
		require(len(l.events)-int(e.Before-1) >= keptEvents, "%s keeps too few events", e.Actor)
		a.taken(l.events[l.pruned : e.Before-1])
		l.pruned = int(e.Before - 1)
		a.seen["history trimmed"]++
	case *entry.Erase:
		a.erase(e.Actor, now)
	case *entry.Sweep:
		if e.Mail != nil {
			a.seen["grave that keeps mail"]++
		}
	case *entry.Blank:
		a.seen["items blanked"] += len(e.Runs)
	case *entry.Trim:
		a.seen["feed trimmed"]++
	}
}

func (a *annals) mailed(m *entry.Message) {
	switch {
	case strings.HasPrefix(m.To.Type, entry.Subscriptions):
		id, _ := entry.ParseID(decode[struct{ ID string }](m.Body).ID)
		delete(a.untaken, id)
		a.seen["entry set aside"]++
	case m.To.Type == "diary":
		l := a.life(m.To)
		l.waiting[m.ID] = true
		if mark := string(anyMark.Find(m.Body)); mark != "" && !a.owned[mark] {
			a.owned[mark], l.marks = true, append(l.marks, mark)
		}
	}
}

func (a *annals) taken(events []entry.ID) {
	for _, id := range events {
		require(!a.untaken[id], "retention drops the event %s before the subscription has had it", id)
	}
}

func (a *annals) erase(actor abi.Address, now int64) {
	if actor.Type != "diary" {
		a.seen["erasure of "+strings.Split(actor.Type, ":")[0]]++
		return
	}
	l := a.life(actor)
	if a.asked[actor] > 0 {
		a.asked[actor]--
	} else {
		require(l.ended != 0 && l.ended+expiryMillis <= now, "%s expires at %d, and ended at %d", actor, now, l.ended)
		require(len(l.waiting) == 0, "%s expires with %d messages", actor, len(l.waiting))
		a.taken(l.events)
		a.seen["actor expired"]++
	}
	a.erasures++
	for _, mark := range l.marks {
		a.erased[mark] = a.erasures
	}
	for _, id := range l.events {
		delete(a.untaken, id)
	}
	delete(a.lives, actor)
}

// shows requires that text has nothing of the first so many erasures.
func (a *annals) shows(erasures int, what string, text []byte) {
	for _, mark := range anyMark.FindAll(text, -1) {
		n := a.erased[string(mark)]
		require(n == 0 || n > erasures, "%s has the erased %s: %.300q", what, mark, text)
	}
}

// sameRows compares two copies of a partition. Where their chunks end may differ, and so may their place in the journal.
func sameRows(one, other state.Memory) {
	rows := func(disk state.Memory) (state.Memory, []byte) {
		s, _, err := state.Open(disk)
		must(err)
		var items []byte
		s.Feeds("", "", func(name string, f *state.Feed) bool {
			for offset := f.First; offset < f.End; {
				for _, item := range s.Items(name, offset) {
					items, offset = append(append(items, item.ID[:]...), item.Key...), offset+1
				}
			}
			return true
		})
		disk = maps.Clone(disk)
		maps.DeleteFunc(disk, func(key string, _ []byte) bool { return key[0] == 0 || key[0] == tableChunk })
		return disk, items
	}
	a, aItems := rows(one)
	b, bItems := rows(other)
	require(bytes.Equal(aItems, bItems), "the standby's feeds differ")
	for _, disk := range []state.Memory{a, b} {
		for key := range disk {
			_, inA := a[key]
			_, inB := b[key]
			require(inA == inB && bytes.Equal(a[key], b[key]), "the standby's row %q is %q, and the owner's %q", key, b[key], a[key])
		}
	}
}
