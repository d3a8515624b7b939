package partition

import (
	"math/bits"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

const (
	// minReplay is the weight of events that is never worth a snapshot: about a millisecond.
	minReplay = 32 << 10
	// maxSnapshots bounds those under way for a type. One that is passed over
	// is tried again when the events since the last have doubled.
	maxSnapshots = 1024
)

// considerSnapshot starts one when the events since the last outweigh it twice
// over. So a large state is written rarely, and its cost per turn stays flat.
func (p *Partition) considerSnapshot(job *turn.Job) {
	if job.Events == 0 && !job.Refolded {
		return
	}
	a := p.state.Actor(job.Actor)
	if a == nil || a.Incarnation != job.Past.Incarnation || job.Past.Weight < a.Snapshot.Weight {
		return
	}
	step := max(minReplay, 2*a.Snapshot.Size)
	// Only at each doubling, so that one which always fails is not tried on every turn.
	doubled := bits.Len64((a.Weight-a.Snapshot.Weight)/step) > bits.Len64((job.Past.Weight-a.Snapshot.Weight)/step)
	if doubled || job.Refolded {
		p.startSnapshot(job.Actor)
	}
}

func (p *Partition) startSnapshot(actor abi.Address) (started bool) {
	a, l, t := p.state.Actor(actor), p.load(actor.Type), p.codeOf(actor)
	if l.snapshots[actor.ID] || len(l.snapshots) >= maxSnapshots || p.strands(t, a) {
		return false
	}
	l.snapshots[actor.ID] = true
	p.newJob(abi.OpSnapshot, t, actor, a)
	return true
}

// strands reports whether a snapshot by t would leave a trimmed actor unloadable for the current version, as it is after a rollout is called off.
func (p *Partition) strands(t *catalog.Type, a *state.Actor) bool {
	_, loads := p.catalog.Types[t.Name].Loads(t.SnapshotFormat)
	return !loads && p.state.FirstKept(a) > 1
}

func (p *Partition) finishSnapshot(job *turn.Job) {
	a, l := p.state.Actor(job.Actor), p.load(job.Actor.Type)
	delete(l.snapshots, job.Actor.ID)
	if a == nil || a.Incarnation != job.Past.Incarnation || p.strands(job.Type, a) {
		return
	}
	if job.Problem != nil || len(job.Result.Data) == 0 {
		if len(l.shy) == 0 {
			l.shyUntil = p.now + shyMillis
		}
		if len(l.shy) < maxShy {
			l.shy[job.Actor.ID] = true
		}
		return
	}
	p.emit(&entry.Snapshot{
		Actor: job.Actor, Incarnation: a.Incarnation, Seq: job.Past.Seq, Weight: job.Past.Weight,
		Module: job.Type.Version, Format: job.Type.SnapshotFormat, Data: job.Result.Data,
	})
	// A burst may have run far ahead while this one was folded.
	p.considerSnapshot(&turn.Job{Actor: job.Actor, Past: job.Past, Outcome: turn.Outcome{Events: a.Seq - job.Past.Seq}})
}
