package partition_test

import (
	"math/rand/v2"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/store/entry"
)

var caller = &entry.Trace{ID: [16]byte{1}, Span: [8]byte{2}, Flags: 1}

func (r *rig) upgrade(format int) *rig {
	for _, e := range r.Catalog().Upgrade(format) {
		r.configure(e)
	}
	return r
}

func (r *rig) tellTraced(id string) entry.ID {
	request := r.tell(id, nil)
	request.Message.Trace = caller
	r.Submit(request)
	return request.Message.ID
}

func TestNoTraceIsStoredUntilEveryHostCanReadIt(t *testing.T) {
	for format, want := range map[int]int{3: 0, 4: 3} {
		r := newRig(t).upgrade(format)
		r.tellTraced("a")
		r.PublishBatch("news", "batch", []entry.Item{{Trace: caller}})
		r.Ingest("stream", []partition.Arrival{{Message: entry.Message{To: actor("b"), Trace: caller, Progress: entry.Progress{Place: entry.Queued}}}})
		got := 0
		err := entry.Read(r.TakeCommit(partition.Commit{}, false).Entries, func(_ uint64, e entry.Entry) error {
			if traces, ok := e.(entry.Traces); ok && *traces.TraceAt(0) != nil {
				got++
			}
			return nil
		})
		if got != want || err != nil {
			t.Errorf("format %d stores %d traces, want %d: %v", format, got, want, err)
		}
	}
}

func TestATurnsSpanIsInItsCommitAndAnUndoneTurnHasNone(t *testing.T) {
	r := newRig(t).upgrade(4)
	r.Tracer = &trace.Tracer{Now: r.Now, Random: rand.Uint64, Export: func(*trace.Span) { t.Error("a span left before its commit") }}
	if refusal := r.Cancel(r.tellTraced("cancelled")); refusal != nil {
		t.Fatal(refusal)
	}
	r.finish(decided())
	r.tellTraced("handled")
	r.finish(decided())
	r.turn("untraced")
	if spans := r.TakeCommit(partition.Commit{}, false).Spans; len(spans) != 1 || spans[0].Parent != caller.Span || spans[0].Attributes[1].Text != "handled" {
		t.Errorf("the commit has the spans %+v", spans)
	}
}

func TestASpawnsRefusalComesBackInItsTraceFromAnotherPartition(t *testing.T) {
	low, high, a, b := twoRigs(t)
	low.upgrade(4)
	high.turn(b, abi.Effect{Kind: abi.EffectSpawn, To: actor(a)})
	high.carry(low)
	low.tellTraced(a)
	low.finish(decided(abi.Effect{Kind: abi.EffectSpawn, To: actor(b), Then: "do"})) // Its own parent.
	sent := low.TakeCommit(partition.Commit{}, false).Sent
	high.Receive(low.Outgoing(high.Range, sent))
	high.carry(low)
	low.carry(high)
	high.carry(low)
	if jobs := low.TakeJobs(); len(jobs) != 1 || jobs[0].Message.Trace == nil || jobs[0].Message.Trace.ID != caller.ID {
		t.Errorf("the refusal makes the jobs %+v", jobs)
	}
}
