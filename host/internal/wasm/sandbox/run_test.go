package sandbox

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
)

const testMemory = 32 << 20

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFault(t *testing.T, err error, code, detail string) {
	t.Helper()
	var f *Fault
	if !errors.As(err, &f) || f.Code != code || !strings.Contains(f.Detail, detail) || len(f.Detail) > maxDetail {
		t.Errorf("got %v; want a short %s fault with %q", err, code, detail)
	}
}

// The functions of a behaviour, by index.
const (
	fnResult = iota
	fnLog
	fnWrite
	fnRandom
	fnYield
	fnMarker
	fnBuffer
	fnRun
	fnExtra
)

const roomAt = 1024

// behaviour is a module whose wasmactor_run has the given body and a spare local.
func behaviour(run string, extra ...w.Func) w.Module {
	return w.Module{Data: "panicked: no stock", Funcs: append([]w.Func{
		{From: abi.ImportModule, Name: abi.ImportResult, Params: "ii"},
		{From: abi.ImportModule, Name: abi.ImportLog, Params: "iii"},
		{From: wasiModule, Name: "fd_write", Params: "iiii", Results: "i"},
		{From: wasiModule, Name: "random_get", Params: "ii", Results: "i"},
		{From: wasiModule, Name: "sched_yield", Results: "i"},
		{Name: abi.ExportMarker},
		{Name: abi.ExportBuffer, Params: "i", Results: "i", Body: w.I32(roomAt)},
		{Name: abi.ExportRun, Params: "i", Locals: 1, Body: run},
	}, extra...)}
}

// echo gives all of the input as one result.
var echo = w.I32(roomAt) + w.Get(0) + w.Call(fnResult)

func forever(body string) string { return w.Loop + body + w.Br(0) + w.End }

func newRuntime(t testing.TB, cfg Config) *Runtime {
	t.Helper()
	r, err := New(t.Context(), cfg)
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	return r
}

func compile(t testing.TB, m w.Module) *Module {
	t.Helper()
	compiled, err := newRuntime(t, Config{}).Compile(t.Context(), m.Bytes())
	must(t, err)
	return compiled
}

func start(t testing.TB, m *Module) *Instance {
	t.Helper()
	i, err := m.Instantiate(testMemory)
	must(t, err)
	t.Cleanup(func() { must(t, i.Close()) })
	return i
}

func call(name, data string) Call {
	return Call{
		Op:    abi.Op{Kind: abi.OpDecide, Name: name, Data: []byte(data)},
		Actor: abi.Address{Type: "order", ID: "42"}, Fuel: FuelPerSecond / 20, MaxResult: 1 << 20,
	}
}

func wantEcho(t *testing.T, i *Instance, data string) {
	t.Helper()
	c := call("echo", data)
	results, err := i.Run([]Call{c}, [][]byte{nil})
	if err != nil || len(results) != 2 || !slices.Equal(results[1], abi.AppendOp(nil, &c.Op)) {
		t.Errorf("got %d results, %v; want the operation appended", len(results), err)
	}
}

func TestOperationsArriveWhateverTheirSize(t *testing.T) {
	i := start(t, compile(t, behaviour(echo)))
	for _, size := range []int{0, 10, minRoom, 40_000, 5} {
		wantEcho(t, i, strings.Repeat("x", size))
	}
}

func TestRunAllocatesOnlyTheResult(t *testing.T) {
	i := start(t, compile(t, behaviour(echo)))
	calls, results := []Call{call("echo", order)}, make([][]byte, 0, 1)
	allocations := testing.AllocsPerRun(100, func() {
		_, err := i.Run(calls, results)
		must(t, err)
	})
	if allocations != 1 {
		t.Errorf("Run made %v allocations; want 1", allocations)
	}
}

func TestEachOperationHasItsOwnFuel(t *testing.T) {
	burn := w.I32(100_000) + w.Set(1) + w.Loop + w.Get(1) + w.I32(1) + w.Sub + w.Set(1) + w.Get(1) + w.BrIf(0) + w.End
	i := start(t, compile(t, behaviour(strings.Repeat(burn+echo, 4))))
	calls := slices.Repeat([]Call{{Fuel: 2_500_000, MaxResult: 1000}}, 4)
	calls[2].Fuel = 1_000_000
	results, err := i.Run(calls, nil)
	wantFault(t, err, CodeOutOfFuel, "1000000 units")
	if len(results) != 2 {
		t.Errorf("got %d results; want 2", len(results))
	}
}

func TestAFaultBlamesOneOfTheCalls(t *testing.T) {
	grow := func(pages int32) string { return w.I32(pages) + w.MemoryGrow + w.Drop }
	write := func(entries int32) string {
		return w.I32(2) + w.I32(8192) + w.I32(entries) + w.I32(100) + w.Call(fnWrite) + w.Drop
	}
	for name, tc := range map[string]struct {
		run          string
		results      int // Of two calls.
		code, detail string
	}{
		"trap":                {echo + w.Unreachable, 1, CodeTrap, "unreachable"},
		"trap at the end":     {echo + echo + w.Unreachable, 1, CodeTrap, "unreachable"},
		"too few results":     {echo, 1, CodeTrap, "1 results for 2 operations"},
		"too many results":    {echo + echo + echo, 1, CodeTrap, "no operation left"},
		"result out of range": {w.I32(-1) + w.I32(2) + w.Call(fnResult), 0, CodeTrap, "outside"},
		"oversize result":     {w.I32(0) + w.I32(1001) + w.Call(fnResult), 0, CodeTrap, "1001 bytes, and at most 1000"},
		"recursion":           {w.I32(0) + w.Call(fnRun), 0, CodeTrap, "stack overflow"},
		"logged panic":        {w.I32(3) + w.I32(0) + w.I32(18) + w.Call(fnLog) + w.Unreachable, 0, CodePanic, "no stock"},
		"over the limit":      {grow(testMemory>>16) + w.Unreachable, 0, CodeOutOfMemory, "refused"},
		"over 4 GiB":          {grow(1<<20) + w.Unreachable, 0, CodeOutOfMemory, "refused"},
		"an earlier refusal":  {grow(1<<20) + echo + w.Unreachable, 1, CodeTrap, "unreachable"},
		"spin":                {w.Spin, 0, CodeOutOfFuel, "endless loop"},
		"host calls":          {forever(w.Call(fnYield) + w.Drop), 0, CodeOutOfFuel, ""},
		"random bytes":        {grow(200) + w.I32(0) + w.I32(10<<20) + w.Call(fnRandom) + w.Drop, 0, CodeOutOfFuel, ""},
		"empty writes":        {grow(200) + write(1<<20), 0, CodeOutOfFuel, ""},
		"wild write":          {write(-1), 0, CodeTrap, "outside"},
	} {
		t.Run(name, func(t *testing.T) {
			i := start(t, compile(t, behaviour(tc.run)))
			calls := slices.Repeat([]Call{{Fuel: 10_000_000, MaxResult: 1000}}, 2)
			results, err := i.Run(calls, nil)
			wantFault(t, err, tc.code, tc.detail)
			if len(results) != tc.results {
				t.Errorf("got %d results; want %d", len(results), tc.results)
			}
			if _, err := i.Run(calls, nil); !errors.Is(err, ErrClosed) {
				t.Errorf("running it again gave %v", err)
			}
		})
	}
}

func TestInputThatCannotFitIsAFault(t *testing.T) {
	m := compile(t, behaviour(echo))
	_, err := start(t, m).Run([]Call{call("echo", strings.Repeat("x", 1<<16))}, nil)
	wantFault(t, err, CodeTrap, abi.ExportBuffer+" gave the address")
	_, err = start(t, m).Run([]Call{call("echo", strings.Repeat("x", testMemory))}, nil)
	wantFault(t, err, CodeOutOfMemory, "the input has")
}

func TestAFailedStartIsAFault(t *testing.T) {
	startsBadly, badData := behaviour(echo, w.Func{Body: w.Call(fnExtra)}), behaviour(echo)
	startsBadly.Sections = map[byte]string{8: w.U(fnExtra)}
	badData.Data = strings.Repeat("x", 1<<17)
	for name, tc := range map[string]struct {
		module       w.Module
		limit        int64
		code, detail string
	}{
		"start function": {startsBadly, testMemory, CodeTrap, "stack overflow"},
		"early result": {behaviour(echo, w.Func{Name: abi.ExportInitialize, Locals: 1, Body: echo}),
			testMemory, CodeTrap, "no operation left"},
		"data out of range": {badData, testMemory, CodeTrap, "cannot start"},
		"small limit":       {behaviour(echo), 1000, CodeOutOfMemory, "starts with 65536 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := compile(t, tc.module).Instantiate(tc.limit)
			wantFault(t, err, tc.code, tc.detail)
		})
	}
}
