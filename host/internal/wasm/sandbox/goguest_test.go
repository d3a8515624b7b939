package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/wasmactor/wasmactor/abi"
)

const order = `{"customer":"c-1","items":[{"sku":"tea","quantity":2,"cents":450},{"sku":"cup","quantity":1,"cents":1200}]}`

var goWasm = sync.OnceValues(func() (wasm []byte, err error) {
	dir, err := os.MkdirTemp("", "guest")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "guest.wasm")
	build := exec.Command("go", "build", "-buildvcs=false", "-buildmode=c-shared", "-o", path, "./testdata/guest")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOFLAGS=")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return os.ReadFile(path)
})

// goModule is shared, as compiling it takes seconds.
var goModule = sync.OnceValues(func() (*Module, error) {
	wasm, err := goWasm()
	if err != nil {
		return nil, err
	}
	r, err := New(context.Background(), Config{})
	if err != nil {
		return nil, err
	}
	return r.Compile(context.Background(), wasm)
})

// goGuest returns a fresh instance and its log, which has no times in it.
func goGuest(t testing.TB) (*Instance, *bytes.Buffer) {
	t.Helper()
	m, err := goModule()
	must(t, err)
	i, log := start(t, m), &bytes.Buffer{}
	i.output.sink = newModuleLog(slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{
		Level: slog.LevelDebug,
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return a
		},
	})))
	return i, log
}

func replies(t testing.TB, i *Instance, calls ...Call) []string {
	t.Helper()
	frames, err := i.Run(calls, nil)
	must(t, err)
	var data []string
	for _, frame := range frames {
		res, err := abi.ReadResult(frame)
		must(t, err)
		data = append(data, string(res.Data))
	}
	return data
}

func TestAGoGuestWorks(t *testing.T) {
	i, _ := goGuest(t)
	large := strings.Repeat("x", 500_000)
	for _, tc := range []struct{ name, data, want string }{
		{"order", order, strings.TrimSuffix(order, "}") + `,"total":2100}`},
		{"echo", large, large},
		{"descend", "10000", "10000"},
		{"collect", "done", "done"},
		{"sleep", "", "24h0m0s"},
		{"sleep", "", "48h0m0s"},
		{"look around", "", "0 0 true true"},
	} {
		if got := replies(t, i, call(tc.name, tc.data)); got[0] != tc.want {
			t.Errorf("%s gave %.200q; want %.200q", tc.name, got[0], tc.want)
		}
	}
}

func TestTimeAndSeedBelongToTheOperation(t *testing.T) {
	at := func(name string, n int) Call {
		c := call(name, "")
		c.Op.Time, c.Op.Seed = int64(n), uint64(n)
		return c
	}
	a, _ := goGuest(t)
	b, _ := goGuest(t)
	if got := replies(t, a, at("time", 2001), at("time", 1002)); !slices.Equal(got, []string{"2001", "1002"}) {
		t.Errorf("the times were %q", got)
	}
	first := replies(t, a, at("random", 1), at("random", 2), at("startup key", 1))
	second := replies(t, b, at("random", 2), at("random", 1), at("startup key", 1))
	if first[0] != second[1] || first[1] != second[0] || first[0] == first[1] {
		t.Errorf("seeds 1 and 2 gave %q, and seeds 2 and 1 gave %q", first[:2], second[:2])
	}
	if first[2] == second[2] {
		t.Error("two instances started with the same random bytes")
	}
}

func TestAGoGuestsDeathIsExplained(t *testing.T) {
	for _, tc := range []struct{ name, data, code, detail string }{
		{"panic", "", CodePanic, "panic: the till is empty"},
		{"exit", "", CodeTrap, "exited with status 3"},
		{"spin", "", CodeOutOfFuel, "main.handle"},
		{"allocate", "", CodeOutOfMemory, "out of memory"},
		{"descend", "-1", CodeTrap, "stack overflow"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			i, log := goGuest(t)
			fatal := call(tc.name, tc.data)
			if tc.code != CodeOutOfFuel {
				fatal.Fuel = FuelPerSecond
			}
			results, err := i.Run([]Call{call("echo", ""), fatal, call("echo", "")}, nil)
			wantFault(t, err, tc.code, tc.detail)
			if len(results) != 1 {
				t.Errorf("got %d results; want the one before the fault", len(results))
			}
			if strings.Count(log.String(), "\n") > 3 {
				t.Errorf("the log is flooded:\n%s", log)
			}
		})
	}
}

func TestOutputIsLoggedUnderItsActor(t *testing.T) {
	i, log := goGuest(t)
	replayed := call("print", "again")
	replayed.Op.Kind, replayed.Actor.ID = abi.OpApply, "7"
	replies(t, i, call("print", "bad \xff byte"), replayed)
	const want = `level=INFO msg="to stdout: é" actor=order/42
level=ERROR msg="bad � byte" actor=order/42
level=WARN msg=unfinished actor=order/42
level=DEBUG msg="to stdout: é" actor=order/7
level=DEBUG msg=again actor=order/7
level=DEBUG msg=unfinished actor=order/7
`
	if log.String() != want {
		t.Errorf("the log is\n%swant\n%s", log, want)
	}
}

func TestOutputIsBoundedPerOperationAndPerModule(t *testing.T) {
	i, log := goGuest(t)
	i.output.sink.limiter.SetLimit(0) // Only the burst, however long the test takes.
	replies(t, i, call("chatter", ""))
	if n := strings.Count(log.String(), "\n"); n != maxLinesPerOp {
		t.Errorf("one operation logged %d lines; want %d", n, maxLinesPerOp)
	}
	replies(t, i, slices.Repeat([]Call{call("chatter", "")}, 15)...)
	if n := strings.Count(log.String(), "\n"); n != lineBurst || !strings.Contains(log.String(), "lines_dropped=400") {
		t.Errorf("the module logged %d lines; want %d, and a count of those dropped", n, lineBurst)
	}
}

// BenchmarkGoGuest measures the meter's overhead, and FuelPerSecond.
func BenchmarkGoGuest(b *testing.B) {
	c := call("order", order)
	b.Run("metered", func(b *testing.B) {
		i, _ := goGuest(b)
		calls, results := []Call{c}, make([][]byte, 0, 1)
		for b.Loop() {
			if _, err := i.Run(calls, results); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(leastFuel(b, c))*float64(b.N)/b.Elapsed().Seconds(), "fuel/s")
	})
	b.Run("unmetered", func(b *testing.B) {
		run := unmetered(b, abi.AppendOp(nil, &c.Op))
		for b.Loop() {
			run()
		}
	})
}

// leastFuel finds about what c needs in a warm instance.
func leastFuel(b *testing.B, c Call) int64 {
	i, _ := goGuest(b)
	replies(b, i, c, c)
	for c.Fuel = 1 << 22; ; c.Fuel -= c.Fuel / 20 {
		if _, err := i.Run([]Call{c}, nil); err != nil {
			return c.Fuel
		}
	}
}

func unmetered(b *testing.B, ops []byte) (run func()) {
	ctx := b.Context()
	wasm, err := goWasm()
	must(b, err)
	r := wazero.NewRuntime(ctx)
	b.Cleanup(func() { must(b, r.Close(context.Background())) })
	wasi_snapshot_preview1.MustInstantiate(ctx, r)
	host := r.NewHostModuleBuilder(abi.ImportModule)
	for name, f := range hostModules[abi.ImportModule] {
		host.NewFunctionBuilder().WithGoFunction(api.GoFunc(func(context.Context, []uint64) {}), valueTypes(f.params), nil).Export(name)
	}
	_, err = host.Instantiate(ctx)
	must(b, err)
	m, err := r.InstantiateWithConfig(ctx, wasm, wazero.NewModuleConfig().WithStartFunctions(abi.ExportInitialize))
	must(b, err)
	address, err := m.ExportedFunction(abi.ExportBuffer).Call(ctx, uint64(len(ops)))
	must(b, err)
	m.Memory().Write(uint32(address[0]), ops)
	f, stack := m.ExportedFunction(abi.ExportRun), []uint64{0}
	return func() {
		stack[0] = uint64(len(ops))
		if err := f.CallWithStack(ctx, stack); err != nil {
			b.Fatal(err)
		}
	}
}
