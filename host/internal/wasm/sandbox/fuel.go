package sandbox

import (
	"github.com/tetratelabs/wazero/api"

	"github.com/wasmactor/wasmactor/host/internal/wasm/meter"
)

// FuelPerSecond is about how much fuel a busy guest burns in a second: a
// Go guest's JSON burns 25 billion (BenchmarkGoGuest), and plain arithmetic 7.
// Fuel counts instructions, not time: code that waits for memory takes far longer, which [timeFor] bounds.
const FuelPerSecond = 10_000_000_000

const (
	// setupFuel is for starting an instance and for making room for operations.
	// An interpreter that loads its program needs far more than any one turn.
	setupFuel = 5 * FuelPerSecond
	// maxFuel keeps the counters far from overflow.
	maxFuel = 1 << 62
)

// What the host's work costs, at about the rate of the guest's own.
const (
	costHostCall   = 1000
	costResultByte = 2
	costRandomByte = 8
	costOutputByte = 32 // Split into lines, searched and perhaps logged.
	costListEntry  = 200
)

// gauges are the globals that the meter added.
type gauges struct {
	slice, reserve, refused api.MutableGlobal
	stack                   api.Global
}

func newGauges(m api.Module) gauges {
	mutable := func(name string) api.MutableGlobal { return m.ExportedGlobal(name).(api.MutableGlobal) }
	return gauges{
		slice: mutable(meter.ExportSlice), reserve: mutable(meter.ExportReserve),
		refused: mutable(meter.ExportRefused), stack: m.ExportedGlobal(meter.ExportStack),
	}
}

func (g *gauges) reset(fuel int64) {
	g.divide(min(max(fuel, 0), maxFuel), meter.Slice)
	g.refused.Set(0)
}

// divide has the guest yield once it has used a slice of its fuel.
func (g *gauges) divide(fuel, slice int64) {
	slice = min(fuel, slice)
	g.slice.Set(uint64(slice))
	g.reserve.Set(uint64(fuel - slice))
}

func (g *gauges) fuelLeft() int64 { return int64(g.slice.Get() + g.reserve.Get()) }

// Burnt is the fuel that an open instance has used since it started.
func (i *Instance) Burnt() int64 {
	return i.burnt + max(min(i.fuel, maxFuel)-max(i.gauges.fuelLeft(), 0), 0)
}

// charge takes fuel for the host's work, before that is done.
func (i *Instance) charge(n int64) {
	i.gauges.slice.Set(i.gauges.slice.Get() - uint64(n))
	if i.gauges.fuelLeft() < 0 {
		panic(i.outOfFuel())
	}
}
