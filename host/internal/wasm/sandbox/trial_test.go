package sandbox

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
	"github.com/wasmactor/wasmactor/internal/fuzz"
)

var allBombs = flag.Bool("bombs", false, "try every module that is dear to compile, with the real budget; it takes minutes")

func times(n int, each func(int) string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(each(i))
	}
	return all.String()
}

// localsTimesBlocks has 100 KB, for which the compiler would need tens of gigabytes.
func localsTimesBlocks() w.Module {
	const n = 15_000
	return behaviour(echo, w.Func{Locals: n, Body: strings.Repeat(w.Loop, n) + times(n, func(i int) string { return w.Get(i) + w.Drop }) + strings.Repeat(w.End, n)})
}

// functionsTimesExports needs hardly any memory.
func functionsTimesExports(n int) w.Module {
	m := behaviour(echo)
	exports := times(n, func(i int) string { return w.Sized(strconv.Itoa(i)) + "\x00" + w.U(fnRun) })
	m.Sections = map[byte]string{
		3: w.U(3+n) + w.U(fnMarker) + w.U(fnBuffer) + w.U(fnRun) + strings.Repeat(w.U(fnMarker), n), 7: w.U(n) + exports,
		10: w.U(3+n) + strings.Repeat(w.Sized("\x00"+w.Unreachable+w.End), 3+n),
	}
	return m
}

func TestAModuleThatIsTooDearToCompileIsRefusedAndCostsTheHostNothing(t *testing.T) {
	for want, tc := range map[string]struct {
		module w.Module
		budget budget
	}{
		"40 MiB of memory": {localsTimesBlocks(), budget{time.Hour, 40 << 20, time.Hour}},
		"of CPU time":      {functionsTimesExports(100_000), budget{100 * time.Millisecond, 1 << 40, time.Hour}},
	} {
		r, wasm := newRuntime(t, Config{CacheDir: t.TempDir()}), tc.module.Bytes()
		for range 2 { // What the first try leaves in the cache must not pass for a compilation.
			fuzz.Within(t, 100<<20, func() {
				if _, err := r.load(t.Context(), wasm, func(int) budget { return tc.budget }); !errors.Is(err, ErrInvalidModule) || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v; want an invalid module with %q", err, want)
				}
			})
		}
	}
}

func TestATrialFillsTheCache(t *testing.T) {
	r, wasm := newRuntime(t, Config{CacheDir: t.TempDir()}), behaviour(echo).Bytes()
	must(t, r.try(t.Context(), wasm, budgetFor(len(wasm))))
	if files, err := filepath.Glob(filepath.Join(r.cache.dir, "*", "*", "*")); len(files) != 1 || !r.cache.has(wasm) {
		t.Errorf("the cache holds %q, %v; want one file of code", files, err)
	}
	m, err := r.Admit(t.Context(), wasm)
	must(t, err)
	wantEcho(t, start(t, m), "admitted")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := r.Admit(ctx, localsTimesBlocks().Bytes()); !errors.Is(err, context.Canceled) || errors.Is(err, ErrInvalidModule) {
		t.Errorf("a trial that was cancelled gave %v", err)
	}
}

// This runs in the copy before it begins, as an embedding program's init does.
var ballast = func() []byte {
	switch os.Getenv("TEST_INIT") {
	case "prints":
		go func() {
			for ; ; time.Sleep(time.Millisecond) {
				fmt.Println("alive")
			}
		}()
	case "allocates":
		return make([]byte, 1<<30)
	case "waits":
		time.Sleep(time.Minute)
	}
	return nil
}()

func TestWhatAnEmbeddingProgramsInitDoesCountsAgainstNoModule(t *testing.T) {
	defer runtime.KeepAlive(ballast)
	wasm := functionsTimesExports(3000).Bytes() // It lasts long enough to be measured.
	for habit, want := range map[string]string{"prints": "<nil>", "allocates": "<nil>", "waits": "init functions did not end"} {
		t.Setenv("TEST_INIT", habit)
		job := trial{budget: budgetFor(len(wasm)), Size: len(wasm)}
		if habit == "waits" {
			job.Start = 100 * time.Millisecond
		}
		if verdict, err := job.run(t.Context(), wasm); verdict != "" || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("where it %s, the verdict is %.100q and the error %v; want none, and %s", habit, verdict, err, want)
		}
	}
}

func TestEveryBombIsRefusedOrCheap(t *testing.T) {
	bombs := map[string]w.Module{"a small table of labels": behaviour(w.Get(0) + w.BrTable(make([]int, 100)...))}
	if *allBombs {
		body := func(s string, more ...w.Func) w.Module {
			return behaviour(echo, append([]w.Func{{Params: "i", Locals: 1, Body: s}}, more...)...)
		}
		wide := w.Func{Results: strings.Repeat("I", 128), Body: w.Unreachable}
		globals := body(strings.Repeat(w.Call(fnMarker), 200_000))
		globals.Sections = map[byte]string{6: w.Vector(slices.Repeat([]string{"\x7f\x01" + w.I32(0) + w.End}, 128)...)}
		segments := body("")
		segments.Sections = map[byte]string{11: w.U(10_000_000) + strings.Repeat("\x01\x00", 10_000_000)}
		bombs = map[string]w.Module{
			"locals times blocks":     localsTimesBlocks(),
			"checks times blocks":     body(times(20_000, func(i int) string { return w.I32(int32(i)) + w.Load + w.BrIf(0) })),
			"a chain of blocks":       body(strings.Repeat(w.Block+w.End, 2_500_000) + w.Get(1) + w.Drop),
			"calls times globals":     globals,
			"calls times results":     body(strings.Repeat(w.Call(fnExtra+1), 200_000)+w.Unreachable, wide),
			"a huge table of labels":  body(w.Get(0) + "\x0e" + w.U(1_000_000) + strings.Repeat("\x00", 1_000_001)),
			"functions times exports": functionsTimesExports(100_000),
			"passive segments":        segments,
		}
	}
	for name, m := range bombs {
		t.Run(name, func(t *testing.T) {
			r, wasm := newRuntime(t, Config{CacheDir: t.TempDir()}), m.Bytes()
			fuzz.Within(t, uint64(budgetFor(len(wasm)).Memory), func() {
				_, err := r.Admit(t.Context(), wasm)
				if t.Logf("%d bytes: %v", len(wasm), err); err != nil && !errors.Is(err, ErrInvalidModule) {
					t.Error(err)
				}
			})
		})
	}
}
