package sandbox

import (
	"fmt"

	"github.com/tetratelabs/wazero/api"

	"github.com/wasmactor/wasmactor/abi"
)

// minRoom is the least room asked for operations, so that small batches of
// growing size do not each cost a second call.
const minRoom = 4 << 10

// Call is one operation and its limits.
type Call struct {
	Op        abi.Op
	Actor     abi.Address // For logs.
	Fuel      int64
	MaxResult int // In bytes.
}

// Run writes all the operations into the guest and calls it once. It appends to
// results a copy of each finished operation's result frame.
//
// If the guest dies, Run returns the results so far and a [*Fault], which
// concerns the first call without a result. There always is one: a guest that
// dies after its last result loses that result. From then on, Run returns [ErrClosed].
func (i *Instance) Run(calls []Call, results [][]byte) ([][]byte, error) {
	if i.dead {
		return results, fmt.Errorf("the instance has failed or is closed: %w; start another", ErrClosed)
	}
	if len(calls) == 0 {
		return results, nil
	}
	size, fault := i.write(calls)
	if fault == nil {
		results, fault = i.execute(calls, size, results)
	}
	if fault != nil {
		i.dead = true
		return results, fault
	}
	return results, nil
}

// write encodes the operations straight into the guest's room. If they do not
// fit, append has moved them to the heap, and the guest is asked for more.
func (i *Instance) write(calls []Call) (size uint64, fault *Fault) {
	ops := i.view(i.roomAddress, i.roomSize)[:0]
	for n := range calls {
		ops = abi.AppendOp(ops, &calls[n].Op)
	}
	size = uint64(len(ops))
	if size <= i.roomSize {
		return size, nil
	}
	if size > uint64(i.memory.limit) {
		return 0, &Fault{CodeOutOfMemory, fmt.Sprintf(
			"the input has %d bytes, and the guest may have %d of memory; raise the memory limit", size, i.memory.limit)}
	}

	room := max(size+size/4, minRoom)
	i.beginSetup(calls[0]) // The room is for all of the operations.
	i.stack[0] = room
	if fault := i.call(i.buffer); fault != nil {
		return 0, fault
	}
	address := u32(i.stack[0])
	if address == 0 && i.gauges.refused.Get() != 0 { // A failed malloc.
		return 0, i.outOfMemory()
	}
	if address+room > uint64(len(i.memory.bytes)) {
		return 0, trapf("%s gave the address %d for %d bytes, outside the guest's %d bytes of memory",
			abi.ExportBuffer, address, room, len(i.memory.bytes))
	}
	i.roomAddress, i.roomSize = address, room
	copy(i.view(address, size), ops)
	return size, nil
}

func (i *Instance) execute(calls []Call, size uint64, results [][]byte) ([][]byte, *Fault) {
	i.calls, i.results = calls, results
	i.begin(&calls[0])
	i.stack[0] = size
	fault := i.call(i.run)
	results, done := i.results, i.done
	i.calls, i.results, i.done = nil, nil, 0
	i.output.flush()

	switch {
	case fault == nil && done < len(calls):
		fault = i.explain(trapf("the guest returned after %d results for %d operations; it must call %s.%s once for each",
			done, len(calls), abi.ImportModule, abi.ImportResult))
	case fault != nil && done == len(calls):
		results = results[:len(results)-1]
	}
	return results, fault
}

// begin starts an operation's fuel, time, clock, seed and output.
func (i *Instance) begin(c *Call) {
	i.output.begin(c.Actor, c.Op.Kind == abi.OpApply || c.Op.Kind == abi.OpLoad)
	i.burnt, i.fuel = i.Burnt(), c.Fuel
	i.gauges.reset(c.Fuel)
	i.watch.reset(timeFor(c.Fuel))
	i.clock.unixMilli = c.Op.Time
	i.random.seed, i.random.seeded = c.Op.Seed, false
}

func (i *Instance) beginSetup(c Call) {
	c.Fuel = setupFuel
	i.begin(&c)
	i.watch.reset(setupTime)
}

func (i *Instance) call(f api.Function) *Fault {
	err := f.CallWithStack(i.ctx, i.stack[:])
	if i.watch.release(); err != nil {
		return i.explain(err)
	}
	return nil
}
