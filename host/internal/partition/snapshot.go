package partition

import (
	"math/bits"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/turn"
	"github.com/wasmactor/wasmactor/store/entry"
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
	a, l := p.state.Actor(job.Actor), p.load(job.Actor.Type)
	if a == nil || job.Past.Weight < a.Snapshot.Weight {
		return
	}
	step := max(minReplay, 2*a.Snapshot.Size)
	// Only at each doubling, so that one which always fails is not tried on every turn.
	doubled := bits.Len64((a.Weight-a.Snapshot.Weight)/step) > bits.Len64((job.Past.Weight-a.Snapshot.Weight)/step)
	if (doubled || job.Refolded) && !l.snapshots[job.Actor.ID] && len(l.snapshots) < maxSnapshots {
		l.snapshots[job.Actor.ID] = true
		p.newJob(abi.OpSnapshot, p.codeOf(job.Actor), job.Actor, a)
	}
}

func (p *Partition) finishSnapshot(job *turn.Job) {
	delete(p.load(job.Actor.Type).snapshots, job.Actor.ID)
	a := p.state.Actor(job.Actor)
	if job.Problem != nil || len(job.Result.Data) == 0 || a == nil || a.Incarnation != job.Past.Incarnation {
		return
	}
	p.emit(&entry.Snapshot{
		Actor: job.Actor, Incarnation: a.Incarnation, Seq: job.Past.Seq, Weight: job.Past.Weight,
		Module: job.Type.Version, Format: job.Type.SnapshotFormat, Data: job.Result.Data,
	})
	// A burst may have run far ahead while this one was folded.
	p.considerSnapshot(&turn.Job{Actor: job.Actor, Past: job.Past, Outcome: turn.Outcome{Events: a.Seq - job.Past.Seq}})
}
