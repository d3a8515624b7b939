package sandbox

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/wasmactor/wasmactor/host/internal/wasm/meter"
)

// A load that misses the CPU's caches costs one unit of fuel and the time of thousands, so an operation's time is
// bounded too. That is the CPU time of its own thread, which a host that is starved or frozen does not use up.
// It is read only where the guest yields, so an operation that needs less than a slice of fuel reads no clock.

const (
	// A unit of fuel may take 60 times as long as is usual, which is enough to follow a list through cold memory.
	timePerFuel = 60 * time.Second / FuelPerSecond
	// leastTime is for what does not shrink with the fuel, such as faults on new pages.
	leastTime = time.Second
	// setupTime is less than setupFuel would get, since other deploys wait for a new module's start.
	setupTime = time.Minute

	// An operation is timed once it has lasted this long, since that ties it to its thread.
	untimed = 20 * time.Millisecond
	// maxLap is the most that one slice counts for: a virtual machine's pause can show as CPU time.
	maxLap = leastTime / 2

	// After a slice that took longer than slowLap, the next are short, so that the garbage collector need not wait.
	slowLap    = 2 * time.Millisecond
	shortSlice = meter.Slice / 64
)

var born = time.Now()

func timeFor(fuel int64) time.Duration {
	return leastTime + time.Duration(min(fuel, maxFuel/int64(timePerFuel)))*timePerFuel
}

// stopwatch times one operation from yield to yield.
type stopwatch struct {
	allowed, spent time.Duration
	slice          int64         // Zero until the first yield.
	first, last    time.Duration // Those yields, since born.
	tied           bool          // The goroutine keeps its thread, whose time was cpu at the last yield.
	cpu            time.Duration
}

func (s *stopwatch) reset(allowed time.Duration) {
	s.release()
	*s = stopwatch{allowed: allowed}
}

func (s *stopwatch) release() {
	if s.tied {
		s.tied = false
		runtime.UnlockOSThread()
	}
}

func (s *stopwatch) lap() {
	now := time.Since(born)
	switch {
	case s.slice == 0:
		s.first, s.slice = now, meter.Slice/8 // Nothing is known yet of its speed.
	case now-s.last > slowLap:
		s.slice = shortSlice
	default:
		s.slice = min(2*s.slice, meter.Slice)
	}
	if s.last = now; s.tied {
		before := s.cpu
		s.cpu = threadTime()
		s.spent += min(s.cpu-before, maxLap)
	} else if now-s.first > untimed {
		runtime.LockOSThread()
		s.tied, s.cpu = true, threadTime()
	}
}

func (i *Instance) yielded() {
	if i.watch.lap(); i.watch.spent > i.watch.allowed {
		panic(&Fault{CodeOutOfFuel, fmt.Sprintf("the guest used up the %v of CPU time that go with its %d units of fuel; "+
			"look for an endless loop that jumps about in memory, or raise the limit", i.watch.allowed.Round(time.Second), i.fuel)})
	}
	i.gauges.divide(i.gauges.fuelLeft(), i.watch.slice)
}

// hearYields has the code that is compiled with it tell its instance of each yield. No other function pays for that.
func hearYields(ctx context.Context) context.Context {
	return experimental.WithFunctionListenerFactory(ctx, experimental.FunctionListenerFactoryFunc(func(f api.FunctionDefinition) experimental.FunctionListener {
		if slices.Contains(f.ExportNames(), meter.ExportYield) {
			return yieldListener{}
		}
		return nil
	}))
}

type yieldListener struct{}

func (yieldListener) After(ctx context.Context, _ api.Module, _ api.FunctionDefinition, _ []uint64) {
	ctx.Value(instanceKey{}).(*Instance).yielded()
}

func (yieldListener) Before(context.Context, api.Module, api.FunctionDefinition, []uint64, experimental.StackIterator) {
}

func (yieldListener) Abort(context.Context, api.Module, api.FunctionDefinition, error) {}
