package sandbox

import (
	"errors"
	"maps"
	"slices"
	"testing"

	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
	"github.com/wasmactor/wasmactor/internal/fuzz"
)

// FuzzImports calls each of the host's functions with any arguments, over any memory.
func FuzzImports(f *testing.F) {
	var imports []hostFunction
	for _, module := range slices.Sorted(maps.Keys(hostModules)) {
		for _, name := range slices.Sorted(maps.Keys(hostModules[module])) {
			imports = append(imports, hostModules[module][name])
		}
	}
	list := le.AppendUint64(le.AppendUint64(nil, 1<<16<<32), 5<<32|8)
	for n := range uint8(len(imports)) {
		f.Add(n, uint64(1), uint64(0), uint64(2), uint64(100), list)
		f.Add(n, uint64(1), uint64(1<<16-4), uint64(2), uint64(0), list)
		f.Add(n, uint64(0), uint64(8), uint64(1<<32-1), uint64(1<<16-1), list)
	}
	module := compile(f, behaviour(w.Unreachable))
	f.Fuzz(func(t *testing.T, n uint8, a, b, c, d uint64, memory []byte) {
		i := start(t, module)
		copy(i.memory.bytes, memory)
		i.calls = []Call{call("", "")}
		i.begin(&i.calls[0])
		defer func() {
			if r := recover(); r != nil {
				if err, _ := r.(error); !errors.As(err, new(*Fault)) {
					panic(r)
				}
			}
			if i.gauges.fuelLeft() > i.fuel {
				t.Errorf("the call left %d of %d fuel", i.gauges.fuelLeft(), i.fuel)
			}
		}()
		fuzz.InProportion(t, 0, func() { imports[int(n)%len(imports)].call(i, []uint64{a, b, c, d, a, b, c, d, a}) })
	})
}
