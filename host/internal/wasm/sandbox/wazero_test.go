package sandbox

// These pin what the sandbox relies on in wazero, which its documentation does not promise.

import (
	"runtime"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/wasm/meter"
	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
)

func runOnce(t *testing.T, m w.Module) ([][]byte, error) {
	t.Helper()
	return start(t, compile(t, m)).Run([]Call{call("", "")}, nil)
}

// The rest of the limit is mapped and writable, so no guard page would catch these.
func TestEveryAccessIsCheckedAgainstTheMemorysSize(t *testing.T) {
	const end = 1 << 16
	vector := "\xfd\x0c" + strings.Repeat("\x01", 16)
	for name, access := range map[string]string{
		"load":          w.I32(end-3) + w.Load + w.Drop,
		"store":         w.I32(end-3) + w.I32(1) + w.Store,
		"offset":        w.I32(0) + w.I32(1) + "\x3a\x00" + w.U(end),
		"signed offset": w.I32(8) + w.I32(1) + "\x3a\x00" + w.U(1<<32-8),
		"vector":        w.I32(end-15) + vector + "\xfd\x0b\x00\x00",
		"lane":          w.I32(end-7) + vector + "\xfd\x5b\x00\x00\x01",
		"fill":          w.I32(end-2000) + w.I32(1) + w.I32(2001) + w.MemoryFill,
		"copy":          w.I32(0) + w.I32(end-1) + w.I32(2) + w.MemoryCopy,
	} {
		t.Run(name, func(t *testing.T) {
			_, err := runOnce(t, behaviour(access+echo))
			wantFault(t, err, CodeTrap, "out of bounds")
		})
	}
}

// The meter cannot see how many values the compiler spills. wazero's ceiling of 50 MB must then end the recursion.
func TestFramesLargerThanTheirEstimateStillOverflow(t *testing.T) {
	const values, calls = 100, 20
	give, take := w.Func{Results: strings.Repeat("I", values), Body: strings.Repeat("\x42\x01", values)}, w.Func{Params: strings.Repeat("I", values)}
	run := strings.Repeat(w.Call(fnExtra), calls) + w.I32(0) + w.Call(fnRun) + strings.Repeat(w.Call(fnExtra+1), calls)
	i := start(t, compile(t, behaviour(run, give, take)))
	_, err := i.Run([]Call{call("", "")}, nil)
	wantFault(t, err, CodeTrap, "stack overflow")
	if left := int64(i.gauges.stack.Get()); left <= 0 || left == meter.MaxStack {
		t.Errorf("the meter has %d of its stack left, so wazero's ceiling was not tested", left)
	}
}

// Where wazero has no compiler, or may not map code, it silently interprets, and allows only 2,000 nested calls.
func TestModulesAreCompiledOnEveryPlatformThatIsReleased(t *testing.T) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("wazero has no compiler for", runtime.GOARCH)
	}
	deep := w.Func{Params: "i", Body: w.Get(0) + w.If + w.Get(0) + w.I32(1) + w.Sub + w.Call(fnExtra) + w.End}
	_, err := runOnce(t, behaviour(w.I32(25_000)+w.Call(fnExtra)+echo, deep))
	must(t, err)
}

// wazero unmaps code by a finalizer, and not when it is closed.
func TestAnInstanceOutlivesItsRuntimeAndACollection(t *testing.T) {
	r := newRuntime(t, Config{CacheDir: t.TempDir()})
	m, err := r.Compile(t.Context(), behaviour(echo).Bytes())
	must(t, err)
	i := start(t, m)
	must(t, r.Close())
	for range 3 {
		runtime.GC()
		wantEcho(t, i, "still there")
	}
}

// wazero calls such a function without entering any guest, and must still turn its panic into an error.
func TestAHostFunctionThatAGuestExportsAsItsOwnOnlyFaults(t *testing.T) {
	export := func(name string, function int) string { return w.Sized(name) + "\x00" + w.U(function) }
	m := behaviour(echo)
	m.Funcs[fnYield] = w.Func{From: wasiModule, Name: "proc_exit", Params: "i"}
	m.Sections = map[byte]string{7: w.Vector(w.Sized(abi.ExportMemory)+"\x02\x00",
		export(abi.ExportMarker, fnMarker), export(abi.ExportBuffer, fnBuffer), export(abi.ExportRun, fnYield))}
	_, err := runOnce(t, m)
	wantFault(t, err, CodeTrap, "exited")
}
