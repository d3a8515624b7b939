package meter

import (
	"context"
	"runtime"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
)

const plenty = 1 << 40

// guest is an instance whose function "f" is under test.
type guest struct{ api.Module }

func instantiate(t testing.TB, wasm []byte) guest {
	t.Helper()
	r := wazero.NewRuntime(t.Context())
	t.Cleanup(func() { _ = r.Close(context.Background()) })
	m, err := r.Instantiate(t.Context(), wasm)
	if err != nil {
		t.Fatal(err)
	}
	return guest{m}
}

func metered(t testing.TB, m w.Module, fuel int64) guest {
	t.Helper()
	out, err := Rewrite(m.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	g := instantiate(t, out.Wasm)
	g.ExportedGlobal(ExportReserve).(api.MutableGlobal).Set(uint64(fuel))
	return g
}

func (g guest) f(args ...uint64) ([]uint64, error) {
	return g.ExportedFunction("f").Call(context.Background(), args...)
}

func (g guest) gauge(name string) int64 { return int64(g.ExportedGlobal(name).Get()) }
func (g guest) fuel() int64             { return g.gauge(ExportSlice) + g.gauge(ExportReserve) }

// only is a module whose f takes one i32 and has two more locals.
func only(body string) w.Module {
	return w.Module{Funcs: []w.Func{{Name: "f", Params: "i", Locals: 2, Body: body}}}
}

func with(m w.Module, sections map[byte]string) w.Module {
	m.Sections = sections
	return m
}

// work is 2n instructions that do nothing.
func work(n int) string { return strings.Repeat(w.I32(1)+w.Drop, n) }

// countdown repeats body as often as the argument says.
func countdown(body string) string {
	return w.Loop + body + w.Get(0) + w.I32(1) + w.Sub + w.Set(0) + w.Get(0) + w.BrIf(0) + w.End
}

// goTo is Go's jump: label is the dispatch loop, and local 1 its program counter.
func goTo(pc int32, label int) string { return w.I32(pc) + w.Set(1) + w.Br(label) }

var oneTable = map[byte]string{sectionTable: w.Vector("\x70\x00" + w.U(1000))}

func TestEndlessWorkRunsOutOfFuel(t *testing.T) {
	dispatch := w.Loop + w.Block + w.Block + w.Get(1)
	for name, body := range map[string]string{
		"br":                      w.Spin,
		"br_if":                   w.Loop + w.I32(1) + w.BrIf(0) + w.End,
		"br_table":                w.Block + w.Loop + w.I32(1) + w.BrTable(1, 0) + w.End + w.End,
		"br_table to two loops":   w.Loop + work(200) + w.Loop + w.I32(0) + w.BrTable(1, 0) + w.End + w.End,
		"loop after a long start": work(255) + w.Loop + work(2) + w.Br(0) + w.End,
		"dispatch":                dispatch + w.BrTable(0, 1) + w.End + goTo(1, 1) + w.End + goTo(0, 0) + w.End,
		"dispatch to itself":      dispatch + w.BrTable(0, 2) + w.End + goTo(1, 1) + w.End + w.End,
		"dispatch that refunds": work(250) + w.Loop + work(20) +
			dispatch + w.BrTable(0, 3) + w.End + goTo(0, 1) + w.End + w.End + w.End,
	} {
		t.Run(name, func(t *testing.T) {
			g := metered(t, only(body), 3*Slice+5)
			if _, err := g.f(0); err == nil || g.fuel() >= 0 || g.fuel() < -2*maxDebt {
				t.Errorf("got %v with %d fuel left; want a trap as soon as it is gone", err, g.fuel())
			}
		})
	}
}

func TestFuelFollowsTheWorkDone(t *testing.T) {
	const rounds = 1000
	for name, tc := range map[string]struct {
		module      w.Module
		least, most int64 // For each round, besides costRound.
	}{
		"tight loop":             {only(countdown("")), 6, 7},
		"long body":              {only(countdown(work(5000))), 10_000, 10_100},
		"charge inside the loop": {only(work(254) + countdown(work(4))), 14, 15},
		"long branch not taken":  {only(countdown(w.I32(0) + w.If + work(50_000) + w.End)), 8, maxDebt + 16},
		"long callee": {w.Module{Funcs: []w.Func{
			{Name: "f", Params: "i", Body: countdown(w.Call(1))}, {Body: work(200)},
		}}, 400, 450},
		"constant fill": {only(countdown(w.I32(0) + w.I32(0) + w.I32(60_000) + w.MemoryFill)), 30_000, 30_100},
		"computed copy": {only(w.I32(60_000) + w.Set(1) + countdown(w.I32(0)+w.I32(1)+w.Get(1)+w.MemoryCopy)), 30_000, 30_100},
		"table fill": {with(only(w.I32(1000)+w.Set(1)+countdown(w.I32(0)+"\xd0\x70"+w.Get(1)+"\xfc\x11\x00")), oneTable),
			1000, 1100},
	} {
		t.Run(name, func(t *testing.T) {
			g := metered(t, tc.module, plenty)
			if _, err := g.f(rounds); err != nil {
				t.Fatal(err)
			}
			if each := (plenty-g.fuel())/rounds - costRound; each < tc.least || each > tc.most {
				t.Errorf("a round cost %d; want %d to %d", each, tc.least, tc.most)
			}
		})
	}
}

func TestDeepCallsWorkAndEndlessOnesTrap(t *testing.T) {
	for name, exit := range map[string]string{"end": "", "return": w.Return, "br": w.Br(0), "br_table": w.I32(0) + w.BrTable(0)} {
		t.Run(name, func(t *testing.T) {
			g := metered(t, only(w.Get(0)+w.If+w.Get(0)+w.I32(1)+w.Sub+w.Call(0)+w.End+exit), plenty)
			if _, err := g.f(20_000); err != nil || g.gauge(ExportStack) != MaxStack {
				t.Fatalf("got %v with %d of the stack back; want all %d", err, g.gauge(ExportStack), MaxStack)
			}
			if _, err := g.f(1 << 30); err == nil || g.gauge(ExportStack) >= 0 {
				t.Errorf("got %v with %d of the stack left; want an overflow", err, g.gauge(ExportStack))
			}
		})
	}
}

// The guest waits for a word that is only set after a collection. If it stalled
// the collector, it would run out of fuel first.
func TestASpinningGuestLetsTheCollectorRun(t *testing.T) {
	g := metered(t, only(w.I32(4)+w.I32(1)+w.Store+w.Loop+w.I32(0)+w.Load+w.Eqz+w.BrIf(0)+w.End), 1<<37)
	memory, _ := g.Memory().Read(0, 8)
	go func() {
		for memory[4] == 0 {
			runtime.Gosched()
		}
		runtime.GC()
		memory[0] = 1
	}()
	if _, err := g.f(0); err != nil {
		t.Error(err)
	}
}

func TestTablesStopGrowing(t *testing.T) {
	grow := w.Func{Name: "f", Params: "i", Results: "i", Body: "\xd0\x70" + w.Get(0) + "\xfc\x0f\x00"}
	g := metered(t, w.Module{Funcs: []w.Func{grow}, Sections: oneTable}, plenty)
	for _, step := range []struct{ by, want int32 }{{maxTableSize, -1}, {10, 1000}} {
		if got, err := g.f(uint64(step.by)); err != nil || int32(got[0]) != step.want {
			t.Errorf("growing by %d gave %v, %v; want %d", step.by, got, err, step.want)
		}
	}
}

func TestFunctionReferencesCostTheHostNoMemory(t *testing.T) {
	f := metered(t, only(countdown("\xd2\x00"+w.Drop)), plenty).ExportedFunction("f")
	allocations := testing.AllocsPerRun(1, func() {
		if _, err := f.Call(t.Context(), 10_000); err != nil {
			t.Error(err)
		}
	})
	if allocations > 100 {
		t.Errorf("10,000 ref.func made %v allocations", allocations)
	}
}

func TestTheStartFunctionWaitsForFuel(t *testing.T) {
	g := metered(t, w.Module{Funcs: []w.Func{{Body: w.Spin}}, Sections: map[byte]string{sectionStart: w.U(0)}}, 1000)
	if _, err := g.ExportedFunction(ExportStart).Call(t.Context()); err == nil || g.fuel() >= 0 {
		t.Errorf("got %v with %d fuel left; want it used up", err, g.fuel())
	}
}

func TestFunctionNamesSurviveAndDamagedOnesAreIgnored(t *testing.T) {
	names := w.Sized("name") + "\x01" + w.Sized(w.Vector(w.U(0)+w.Sized("checkout"))) + "\x02" + w.Sized(w.U(1<<31))
	_, err := metered(t, with(only(w.Unreachable), map[byte]string{sectionCustom: names + "\x01\x7f"}), plenty).f(0)
	if err == nil || !strings.Contains(err.Error(), "checkout") {
		t.Errorf("got %v; want a trap in checkout", err)
	}
}
