package preinit

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

func section(id byte, body string) string { return string([]byte{id, byte(len(body))}) + body }

// engine has "old" at address 8. Its start function adds one to byte 0, and _initialize to byte 1.
var engine = Engine{BuildExports: []string{"load"}, Wasm: []byte("\x00asm\x01\x00\x00\x00" +
	section(1, "\x01\x60\x00\x00") + section(3, "\x03\x00\x00\x00") + section(sectionMemory, "\x01\x00\x01") +
	section(sectionExport, "\x04\x06memory\x02\x00\x0b_initialize\x00\x01\x04load\x00\x02\x03run\x00\x02") +
	section(sectionStart, "\x00") + section(sectionDataCount, "\x01") +
	section(sectionCode, "\x03"+increment("\x00")+increment("\x01")+"\x02\x00\x0b") +
	section(sectionData, "\x01\x00\x41\x08\x0b\x03old"))}

func increment(address string) string {
	return "\x0f\x00\x41" + address + "\x41" + address + "\x2d\x00\x00\x41\x01\x6a\x3a\x00\x00\x0b"
}

func bake(t *testing.T, load func(api.Memory)) []byte {
	t.Helper()
	wasm, err := engine.Run(t.Context(), wazero.NewModuleConfig(), func(m api.Module) error {
		load(m.Memory())
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return wasm
}

func instantiate(t *testing.T, wasm []byte) api.Module {
	t.Helper()
	rt := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	m, err := rt.Instantiate(t.Context(), wasm)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func contents(m api.Memory) []byte {
	all, _ := m.Read(0, m.Size())
	return bytes.Clone(all)
}

func TestAnInstanceStartsWithTheMemoryThatLoadingLeft(t *testing.T) {
	t.Setenv(toolchain.CacheVariable, t.TempDir())
	for seed := range uint64(20) {
		var want []byte
		scribble := func(m api.Memory) {
			r := rand.New(rand.NewPCG(seed, 0))
			m.Grow(r.Uint32N(40))
			m.WriteString(8, "\x00\x00\x00") // The engine's own data must not come back.
			m.WriteByte(m.Size()-1, byte(seed%2))
			for at := uint32(16); at < m.Size(); at += 1 + r.Uint32N(1<<r.IntN(16)) {
				m.WriteByte(at, byte(r.Uint32()))
			}
			want = contents(m)
		}
		wasm := bake(t, scribble)
		got := contents(instantiate(t, wasm).Memory())
		if !bytes.Equal(got, want) || got[0] != 1 || got[1] != 1 {
			t.Errorf("seed %d: the memory differs, or start-up did not run exactly once: it begins %v", seed, got[:16])
		}
		if !bytes.Equal(wasm, bake(t, scribble)) {
			t.Errorf("seed %d: two builds differ", seed)
		}
	}
}

func TestABehaviourHasNeitherBuildExportsNorEmptyPages(t *testing.T) {
	t.Setenv(toolchain.CacheVariable, t.TempDir())
	wasm := bake(t, func(m api.Memory) {
		m.Grow(100)
		m.WriteByte(m.Size()-1, 1)
	})
	if got := slices.Sorted(maps.Keys(instantiate(t, wasm).ExportedFunctionDefinitions())); !slices.Equal(got, []string{"run"}) {
		t.Errorf("it exports %q, want only run", got)
	}
	if len(wasm) > 1024 {
		t.Errorf("a memory of zeros takes %d bytes", len(wasm))
	}
}

func TestAFailedLoadMakesNoBehaviour(t *testing.T) {
	t.Setenv(toolchain.CacheVariable, t.TempDir())
	broken := errors.New("the program is broken")
	wasm, err := engine.Run(t.Context(), wazero.NewModuleConfig(), func(api.Module) error { return broken })
	if wasm != nil || !errors.Is(err, broken) {
		t.Errorf("got %d bytes and %v, want only the load's error", len(wasm), err)
	}
}

func TestADamagedCacheFailsOnlyOneBuild(t *testing.T) {
	cache := t.TempDir()
	t.Setenv(toolchain.CacheVariable, cache)
	want := bake(t, func(api.Memory) {})
	files, _ := filepath.Glob(filepath.Join(cache, "compiled", "*", "*"))
	if len(files) != 1 || os.Truncate(files[0], 60) != nil {
		t.Fatalf("the cache holds %q; want one file of code", files)
	}
	if _, err := engine.Run(t.Context(), wazero.NewModuleConfig(), nil); err == nil || !strings.Contains(err.Error(), "build again") {
		t.Errorf("got %v; want the advice to build again", err)
	}
	if !bytes.Equal(bake(t, func(api.Memory) {}), want) {
		t.Error("the next build differs")
	}
}
