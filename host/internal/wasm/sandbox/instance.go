package sandbox

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/wasm/meter"
)

// Instance is one running copy of a module. Only MemorySize is safe for
// concurrent use.
type Instance struct {
	module *Module // Nil once closed.
	ctx    context.Context
	guest  api.Module
	memory *memory
	gauges gauges
	dead   bool
	burnt  int64 // Fuel, before the current operation.

	buffer, run           api.Function
	stack                 [1]uint64
	roomAddress, roomSize uint64 // What the guest last gave for operations.

	// The current Run.
	calls   []Call
	results [][]byte
	done    int

	// The current operation.
	fuel   int64
	watch  stopwatch
	clock  clock
	random random
	output output
}

// Instantiate starts an instance, running its start function and _initialize
// under fuel. The guest's failure there is a [*Fault].
func (m *Module) Instantiate(memoryLimitBytes int64) (*Instance, error) {
	limit := min(memoryLimitBytes, maxMemory)
	if m.initialMemory > limit {
		return nil, &Fault{CodeOutOfMemory, fmt.Sprintf(
			"the module starts with %d bytes of memory, and at most %d are allowed; raise the memory limit", m.initialMemory, limit)}
	}
	if err := m.acquire(); err != nil {
		return nil, err
	}
	memory, err := newMemory(int(limit))
	if err != nil {
		return nil, errors.Join(err, m.release())
	}
	i := &Instance{module: m, memory: memory, output: output{sink: m.log}}
	i.ctx = context.WithValue(context.Background(), instanceKey{}, i)
	if fault := i.start(); fault != nil {
		if err := i.Close(); err != nil {
			return nil, errors.Join(fault, err)
		}
		return nil, fault
	}
	return i, nil
}

func (i *Instance) start() *Fault {
	p := i.module.program
	cfg := wazero.NewModuleConfig().WithName("").WithStartFunctions()
	guest, err := p.runtime.InstantiateModule(experimental.WithMemoryAllocator(i.ctx, i.memory), p.compiled, cfg)
	if err != nil {
		return trapf("the module cannot start: %s", clip(err.Error(), maxDetail))
	}
	i.guest, i.gauges = guest, newGauges(guest)
	if image, memory := i.module.image, guest.Memory(); image.Pages > 0 {
		pages, _ := memory.Grow(0)
		memory.Grow(image.Pages - pages) // It is within the limit.
		if err := image.fill(i.memory.bytes); err != nil {
			return &Fault{CodeOutOfMemory, fmt.Sprintf("the module's data cannot be mapped: %v; give the host more memory", err)}
		}
	}
	i.buffer, i.run = guest.ExportedFunction(abi.ExportBuffer), guest.ExportedFunction(abi.ExportRun)

	// Runtimes key their hash tables now, which callers must not be able to predict.
	i.beginSetup(Call{Op: abi.Op{Seed: rand.Uint64()}})
	for _, name := range []string{meter.ExportStart, abi.ExportInitialize} {
		if f := guest.ExportedFunction(name); f != nil {
			if fault := i.call(f); fault != nil {
				return fault
			}
		}
	}
	i.output.flush()
	return nil
}

// Close returns the instance's memory to the operating system.
func (i *Instance) Close() error {
	m := i.module
	if m == nil {
		return nil
	}
	var err error
	if i.guest != nil {
		err = i.guest.Close(i.ctx)
	}
	i.module, i.dead = nil, true
	i.guest, i.buffer, i.run, i.gauges = nil, nil, nil, gauges{} // They hold the native stacks.
	return errors.Join(err, i.memory.close(), m.release())
}

// MemorySize returns the size of the guest's linear memory in bytes.
func (i *Instance) MemorySize() int64 { return i.memory.size.Load() }
