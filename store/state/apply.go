package state

import (
	"errors"
	"fmt"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
)

// ErrMismatch reports an entry that cannot follow from the state.
var ErrMismatch = errors.New("an entry does not fit the state before it")

// eventOverhead is the cost of replaying an event, beyond its bytes.
const eventOverhead = 128

// Replay applies a commit from the journal.
func (s *State) Replay(commit []byte) error {
	return entry.Read(commit, func(position uint64, e entry.Entry) error {
		return Guard(func() {
			s.expect(position == s.position+1, "it is numbered %d", position)
			s.Apply(e)
		})
	})
}

// Apply carries out the next entry. The state keeps the entry's byte slices.
func (s *State) Apply(e entry.Entry) {
	switch e := e.(type) {
	case *entry.Clock:
		s.time = e.Time
	case entry.Accept:
		s.accept(e.Message)
	case *entry.Move:
		s.move(e)
	case *entry.Forget:
		s.forget(e.ID)
	case *entry.Event:
		s.addEvent(e)
	case *entry.Snapshot:
		s.setSnapshot(e)
	case *entry.Status:
		a, wasBusy := s.edit(e.Actor)
		a.Life, a.Reason, a.Text = e.Life, e.Reason, e.Text
		s.save(e.Actor, a, wasBusy)
	case *entry.Adopt:
		a, wasBusy := s.edit(e.Actor)
		a.Parent = &e.Parent
		s.save(e.Actor, a, wasBusy)
	case *entry.Link:
		s.link(e)
	case *entry.Expire:
		s.remove(s.key(tableBucket, e.Bucket))
	case *entry.Deploy:
		s.put(append(s.key(tableModule), e.Type...), e)
	case *entry.Setting:
		if key := append(s.key(tableSetting), e.Name...); len(e.Value) > 0 {
			s.put(key, e)
		} else {
			s.remove(key)
		}
	}
	s.position++
}

func (s *State) expect(ok bool, format string, found any) {
	if !ok {
		must(fmt.Errorf("entry %d: %w: "+format, s.position+1, ErrMismatch, found))
	}
}

// edit returns an actor's row, new if need be, to change and then save.
func (s *State) edit(address abi.Address) (a *Actor, wasBusy bool) {
	if a = s.Actor(address); a == nil {
		a = &Actor{Incarnation: s.position + 1}
	}
	return a, a.busy()
}

func (s *State) save(address abi.Address, a *Actor, wasBusy bool) {
	if key := s.addressKey(tableActor, address); a.vacant() {
		s.remove(key)
	} else {
		s.put(key, a)
	}
	switch busy := a.busy(); {
	case busy && !wasBusy:
		s.insert(s.addressKey(tableBusy, address), nothing{})
	case wasBusy && !busy:
		s.remove(s.addressKey(tableBusy, address))
	}
}

func (s *State) addEvent(e *entry.Event) {
	a, wasBusy := s.edit(e.Actor)
	if e.Incarnation != a.Incarnation || e.Seq != a.Seq+1 {
		s.expect(false, "it is not the next event of %q", e.Actor)
	}
	a.Seq++
	a.Weight += uint64(len(e.Data)) + eventOverhead
	s.live.bytes += len(e.Data)
	s.insert(s.key(tableEvent, a.Incarnation, a.Seq),
		&Event{Seq: e.Seq, Time: s.time, Module: e.Module, Name: e.Name, Data: e.Data})
	s.save(e.Actor, a, wasBusy)
}

func (s *State) setSnapshot(e *entry.Snapshot) {
	a, wasBusy := s.edit(e.Actor)
	s.expect(e.Incarnation == a.Incarnation && e.Seq <= a.Seq, "it is not a snapshot of %q", e.Actor)
	a.Snapshot = SnapshotInfo{Seq: e.Seq, Weight: e.Weight, Format: e.Format, Size: uint64(len(e.Data))}
	s.live.bytes += len(e.Data)
	s.put(s.key(tableSnapshot, a.Incarnation), &Snapshot{*e})
	s.save(e.Actor, a, wasBusy)
}

func (s *State) link(e *entry.Link) {
	a, wasBusy := s.edit(e.Actor)
	if _, linked := s.Linked(a, e.Role, e.Other); linked {
		a.Links--
		s.remove(s.linkKey(a, e.Role, e.Other))
	}
	if !e.Remove {
		a.Links++
		s.insert(s.linkKey(a, e.Role, e.Other), (*idRow)(&e.Notice))
	}
	s.save(e.Actor, a, wasBusy)
}
