package meter

import (
	"context"
	"flag"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
)

var modules = flag.Uint64("modules", 120, "how many random modules to compare; this gets through more of them than -fuzz")

// story is all that a host could learn from an instance of a random module.
type story struct {
	seen       []string // Its state at each call of the host, and its results and state at each return.
	trap       string
	work, fuel int64 // As it counted, and as it was charged.
}

// stage runs one module, a fresh instance at a time.
type stage struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	image    Image
	story
}

func newStage(t *testing.T, cfg wazero.RuntimeConfig, wasm []byte, image Image) *stage {
	t.Helper()
	s := &stage{runtime: wazero.NewRuntimeWithConfig(t.Context(), cfg), image: image}
	t.Cleanup(func() { _ = s.runtime.Close(context.Background()) })
	see := func(_ context.Context, m api.Module, n uint32) { s.note(m, n) }
	_, err := s.runtime.NewHostModuleBuilder("env").NewFunctionBuilder().WithFunc(see).Export("see").Instantiate(t.Context())
	if err == nil {
		s.compiled, err = s.runtime.CompileModule(t.Context(), wasm)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *stage) note(m api.Module, values ...any) {
	memory, _ := m.Memory().Read(0, m.Memory().Size())
	for _, name := range w.RandomGlobals {
		value := m.ExportedGlobal(name).Get()
		if t := m.ExportedGlobal(name).Type(); t == api.ValueTypeI32 || t == api.ValueTypeF32 {
			value = uint64(uint32(value))
		}
		values = append(values, name, value)
	}
	s.seen = append(s.seen, fmt.Sprintln(len(memory), crc32.ChecksumIEEE(memory), values))
}

func (s *stage) play(a, b uint32) story {
	s.story = story{}
	if err := s.run(context.Background(), uint64(a), uint64(b)); err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		s.trap = cause[strings.LastIndex(cause, ": ")+2:]
	}
	return s.story
}

func (s *stage) run(ctx context.Context, args ...uint64) error {
	m, err := s.runtime.InstantiateModule(ctx, s.compiled, wazero.NewModuleConfig())
	if err != nil {
		return err
	}
	defer m.Close(ctx)
	if s.image.Pages > 0 {
		m.Memory().Grow(s.image.Pages - m.Memory().Size()/pageSize)
		memory, _ := m.Memory().Read(0, m.Memory().Size())
		s.image.Write(memory)
	}
	reserve, isMetered := m.ExportedGlobal(ExportReserve).(api.MutableGlobal)
	if isMetered {
		reserve.Set(plenty)
	}
	if start := m.ExportedFunction(ExportStart); start != nil {
		if _, err := start.Call(ctx); err != nil {
			return err
		}
	}
	results, err := guest{m}.f(args...)
	if err != nil {
		return err
	}
	s.note(m, uint32(results[0]), results[1])
	if s.work = (guest{m}).gauge("work"); isMetered {
		if s.fuel = plenty - (guest{m}).fuel(); (guest{m}).gauge(ExportStack) != MaxStack {
			s.seen = append(s.seen, "it kept some of the stack")
		}
	}
	return nil
}

// FuzzRandomModules holds a rewritten module to the original's story, and to paying for all its work.
//
// They may differ in one way. Between two branches or calls, an access out of bounds may trap before the
// instructions ahead of it have run. The original then traps there too, though perhaps for another cause. The host is
// not called in between, and never looks at an instance that has trapped.
func FuzzRandomModules(f *testing.F) {
	for seed := range *modules {
		f.Add(seed, []byte{})
	}
	f.Fuzz(func(t *testing.T, seed uint64, choices []byte) {
		wasm := w.Random{Seed: seed, Choices: choices}.Bytes()
		out, err := Rewrite(wasm)
		if err != nil {
			t.Fatal(err)
		}
		code, image := out.Detach()
		original, rewritten := newStage(t, wazero.NewRuntimeConfig(), wasm, Image{}), newStage(t, wazero.NewRuntimeConfig(), code, image)
		// This is also what runs where wazero has no compiler.
		counting := newStage(t, wazero.NewRuntimeConfigInterpreter(), w.Random{Seed: seed, Choices: choices, Counting: true}.Bytes(), Image{})
		for _, args := range [][2]uint32{{0, 0}, {1, pageSize - 4}, {uint32(seed), 1<<32 - 1}} {
			want, got, counted := original.play(args[0], args[1]), rewritten.play(args[0], args[1]), counting.play(args[0], args[1])
			sooner := want.trap != "" && got.trap == "out of bounds memory access"
			switch {
			case !slices.Equal(got.seen, want.seen) || got.trap != want.trap && !sooner:
				t.Fatalf("f(%v) differs from the original:\n%s%q; want\n%s%q", args, got.seen, got.trap, want.seen, want.trap)
			case !slices.Equal(counted.seen, want.seen) || counted.trap != want.trap:
				t.Fatalf("f(%v) differs in the interpreter:\n%s%q; want\n%s%q", args, counted.seen, counted.trap, want.seen, want.trap)
			case got.fuel < counted.work:
				t.Fatalf("f(%v) did %d of work for %d of fuel", args, counted.work, got.fuel)
			}
		}
	})
}

func TestMostRandomModulesRunToTheirEnd(t *testing.T) {
	const count = 60
	traps := map[string]int{}
	for seed := range uint64(count) {
		traps[newStage(t, wazero.NewRuntimeConfigInterpreter(), w.Random{Seed: seed}.Bytes(), Image{}).play(0, 0).trap]++
	}
	if traps[""] < count/2 || len(traps) < 3 {
		t.Errorf("the traps are %v; want none in half of the modules, and several kinds in the rest", traps)
	}
}
