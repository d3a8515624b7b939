package partition

import (
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// A review goes round the actors of a type that has keep_events or expire_after. What one step
// finds is carried out once the type's readers have taken all that was in its feed at that time.

const (
	reviewStep = 1024
	// reviewPause is the time between two steps that find nothing. The more they find, the sooner is the next.
	reviewPause, leastReviewPause = 250, 5
	// shyMillis is how long a review leaves alone the actors whose snapshots have failed.
	shyMillis = 60_000
	maxShy    = 16 << 10
)

type review struct {
	from    string
	due     []finding
	feedEnd uint64
	next    int64
}

// A finding is an actor that had something to lose when it had so many events.
type finding struct {
	id               string
	incarnation, seq uint64
}

// FirstKept is the number of an actor's first event that retention has left.
func (p *Partition) FirstKept(actor abi.Address) uint64 {
	if a := p.state.Actor(actor); a != nil {
		return p.state.FirstKept(a)
	}
	return 1
}

// Unloadable takes a step through a type's actors, and returns one whose history is trimmed and
// whose snapshot t could not load, if it meets one. Otherwise next is the id to go on from, or "".
func (p *Partition) Unloadable(t *catalog.Type, from string) (id, next string) {
	step := p.newStep(actorStep)
	p.state.Actors(t.Name, from, func(at string, a *state.Actor) bool {
		if !step.take() {
			next = at
		} else if _, loads := t.Loads(a.Snapshot.Format); !loads && p.state.FirstKept(a) > 1 {
			id = at
		}
		return id == "" && next == ""
	})
	return id, next
}

// retaining returns the types that need reviews, in order.
func (p *Partition) retaining() (types []string) {
	for name, t := range p.catalog.Types {
		if t.Settings.Keep > 0 || t.Settings.Expiry > 0 {
			types = append(types, name)
		}
	}
	slices.Sort(types)
	return types
}

func (p *Partition) reviewTypes() {
	for _, typ := range p.retaining() {
		r := &p.load(typ).review
		if p.now >= r.next {
			found := 0
			if len(r.due) == 0 {
				found = p.survey(typ, r)
			}
			if r.next = p.now + leastReviewPause; !p.enforce(typ, r) {
				r.next = p.now + max(reviewPause*8/int64(8+found), leastReviewPause)
			}
		}
		p.chores.add(r.next)
	}
}

// survey looks at the next actors, and counts those that it found work for.
func (p *Partition) survey(typ string, r *review) int {
	t, step, from := p.catalog.Types[typ], p.newStep(reviewStep), r.from
	r.from, r.feedEnd = "", p.FeedEnd(typ)
	var behind, undated []abi.Address
	p.state.Actors(typ, from, func(id string, a *state.Actor) bool {
		if !step.take() {
			r.from = id
			return false
		}
		actor := abi.Address{Type: typ, ID: id}
		if p.expires(actor, a) || p.prunable(t, a, a.Seq) > 0 {
			r.due = append(r.due, finding{id, a.Incarnation, a.Seq})
		}
		if t.Settings.Expiry > 0 && finished(a) {
			if step.left -= int(min(a.Messages, graveStep) / 4); p.state.EndedAt(a) == 0 { // Its messages may have been read.
				undated = append(undated, actor)
			}
		}
		if p.needsSnapshot(t, a) {
			behind = append(behind, actor)
		}
		return true
	})
	for _, actor := range undated {
		p.emit(&entry.Ended{Actor: actor})
	}
	l, started := p.load(typ), 0
	if p.now >= l.shyUntil {
		clear(l.shy)
	}
	for _, actor := range behind {
		if !l.shy[actor.ID] && p.startSnapshot(actor) {
			started++
		}
	}
	return len(r.due) + len(undated) + started
}

// enforce takes a step through a survey's findings, and reports whether the next can follow at once.
func (p *Partition) enforce(typ string, r *review) (more bool) {
	if len(r.due) == 0 || p.taken(typ) < r.feedEnd {
		return false
	}
	for step := p.newStep(graveStep); len(r.due) > 0 && step.take(); {
		f := r.due[0]
		actor := abi.Address{Type: typ, ID: f.id}
		switch a := p.state.Actor(actor); {
		case a == nil || a.Incarnation != f.incarnation:
		case a.Seq == f.seq && p.expires(actor, a):
			p.erase(actor, &step)
			p.settle()
		default:
			if events := p.prunable(p.catalog.Types[typ], a, f.seq); events > 0 {
				now := min(events, eventStep)
				p.hidden = p.state.Position() + 1
				p.stir(actor)
				p.emit(&entry.Prune{Actor: actor, Before: p.state.FirstKept(a) + now})
				if step.left -= int(now * graveStep / eventStep); now < events {
					continue
				}
			}
		}
		r.due = r.due[1:]
	}
	return len(r.due) > 0
}

// taken returns the offset before which a type's feed holds nothing that a subscription or the index has yet to take.
func (p *Partition) taken(typ string) uint64 {
	f, _ := p.state.Feed(typ)
	if f.Filling {
		return 0
	}
	if len(p.catalog.Types[typ].Settings.Indexes) > 0 {
		return min(p.state.Indexed(typ).Offset, p.floor(typ, &f))
	}
	return p.floor(typ, &f)
}

// keeps is how many events a type's actors keep, or zero for all. None are dropped
// during a rollout, or while the next module could not load the snapshots.
func keeps(t *catalog.Type) uint64 {
	if t.Next != nil || t.Manifest.SnapshotVersion == "" {
		return 0
	}
	return t.Settings.Keep
}

// prunable counts the events that an actor may lose, of its first so many.
func (p *Partition) prunable(t *catalog.Type, a *state.Actor, of uint64) uint64 {
	keep := keeps(t)
	if keep == 0 || a.Seq <= keep || a.Snapshot.Format != t.SnapshotFormat {
		return 0
	}
	through, pruned := min(of, a.Snapshot.Seq, a.Seq-keep), p.state.FirstKept(a)-1
	return through - min(through, pruned)
}

// needsSnapshot reports whether one would let as many events go as are kept, and more bytes
// than it takes; or would let a later module do without the migration from an old one.
func (p *Partition) needsSnapshot(t *catalog.Type, a *state.Actor) bool {
	keep, last := keeps(t), a.Snapshot
	if keep == 0 {
		return false
	}
	if last.Format != t.SnapshotFormat {
		if p.state.FirstKept(a) > 1 {
			_, loads := t.Loads(last.Format)
			return loads
		}
		last = state.SnapshotInfo{}
	}
	return (a.Seq-last.Seq)/2 >= keep && a.Weight-last.Weight >= last.Size
}

func finished(a *state.Actor) bool { return a.Life == entry.Stopped && a.Reason == reasonEnded }

// expires reports whether an actor stopped itself long enough ago, and has no fetch under way, and no message that waits or is a dead letter.
func (p *Partition) expires(actor abi.Address, a *state.Actor) bool {
	after := p.catalog.Types[actor.Type].Settings.Expiry
	if after == 0 || !finished(a) || a.Mailbox.Count > 0 || a.Messages > graveStep {
		return false
	}
	ended := p.state.EndedAt(a)
	over := ended != 0 && ended+after <= p.now && !p.keepersAtWork(a)
	if left := 2 * graveStep; over && a.Messages > 0 { // An earlier incarnation's may lie among them.
		p.state.Mail(actor, entry.ID{}, func(m *state.Message) bool {
			left--
			over = left > 0 && (m.Place.Over() || p.state.IsBuried(m))
			return over
		})
	}
	return over
}
