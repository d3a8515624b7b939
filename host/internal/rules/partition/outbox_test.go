package partition_test

import (
	"slices"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/entry"
)

// twoRigs returns partitions that divide the slots, and the id of an actor in each.
func twoRigs(t *testing.T) (low, high *rig, a, b string) {
	if a, b = "a", "b"; entry.SlotOf(actor(a)) > entry.SlotOf(actor(b)) {
		a, b = b, a
	}
	at := entry.SlotOf(actor(b))
	return newRigFor(t, entry.Range{Hi: at}), newRigFor(t, entry.Range{Lo: at, Hi: entry.Slots}), a, b
}

func (r *rig) outgoing(to *rig) *entry.Delivery {
	return r.Outgoing(to.Range, r.TakeCommit(partition.Commit{}, false).Sent)
}

// carry delivers all that r has for another partition, and returns the number of signals in each delivery.
func (r *rig) carry(to *rig) (sizes []int) {
	for d := r.outgoing(to); d != nil; d = r.outgoing(to) {
		to.Receive(d)
		r.Delivered(d)
		sizes = append(sizes, len(d.Signals))
	}
	return sizes
}

func (r *rig) turn(id string, effects ...abi.Effect) {
	r.ask(id, nil)
	r.finish(decided(effects...))
}

func TestALongOutboxLeavesInBoundedDeliveries(t *testing.T) {
	low, high, a, b := twoRigs(t)
	for _, tc := range []struct {
		body  []byte
		count int
		want  []int
	}{{nil, 9000, []int{4096, 4096, 808}}, {megabyte, 5, []int{2, 2, 1}}} {
		low.turn(a, slices.Repeat([]abi.Effect{{Kind: abi.EffectTell, To: actor(b), Name: "do", Data: tc.body}}, tc.count)...)
		if got := low.carry(high); !slices.Equal(got, tc.want) {
			t.Errorf("the deliveries hold %v, want %v", got, tc.want)
		}
	}
	if delivered, sent := low.state.Outbox(); delivered != sent || high.Mailbox(actor(b)).Depth != 9005 {
		t.Errorf("%d are left, and %d arrived", sent-delivered, high.Mailbox(actor(b)).Depth)
	}
}

func TestTheControlJournalIsOwedNoDelivery(t *testing.T) {
	low, _, a, b := twoRigs(t)
	low.turn(a, abi.Effect{Kind: abi.EffectTell, To: actor(b), Name: "do"})
	if d := low.Outgoing(entry.Range{}, 1); d != nil {
		t.Errorf("got %+v", d)
	}
}

func TestALateRefusalDoesNotPartAParentFromItsChild(t *testing.T) {
	low, high, a, b := twoRigs(t)
	spawn := func(child string) abi.Effect { return abi.Effect{Kind: abi.EffectSpawn, To: actor(child)} }
	// Each adopts the other, and both find the ring and take that back.
	low.turn(a, spawn(b))
	high.turn(b, spawn(a))
	first, second := low.outgoing(high), high.outgoing(low)
	high.Receive(first)
	low.Receive(second)
	for range 2 {
		first, second = low.outgoing(high), high.outgoing(low)
		high.Receive(first)
		low.Receive(second)
	}
	// The refusals are still on their way when one tries again.
	low.turn(a, spawn(b))
	for len(low.carry(high))+len(high.carry(low)) > 0 {
	}
	low.turn(a, abi.Effect{Kind: abi.EffectStop})
	low.carry(high)
	if child := high.Mailbox(actor(b)); child.Parent.ID != a || child.Status != "stopped" {
		t.Errorf("the child of a stopped parent is %+v", child)
	}
}
