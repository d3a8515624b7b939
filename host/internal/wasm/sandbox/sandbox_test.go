package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/wasmactor/wasmactor/abi"
	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
)

func TestAnInvalidModuleIsToldWhy(t *testing.T) {
	changed := func(index int, change func(*w.Func)) []byte {
		m := behaviour(echo)
		change(&m.Funcs[index])
		return m.Bytes()
	}
	renamed := func(index int, name string) []byte { return changed(index, func(f *w.Func) { f.Name = name }) }
	r := newRuntime(t, Config{CacheDir: t.TempDir()})
	for want, wasm := range map[string][]byte{
		"not WebAssembly":                         []byte("#!/bin/sh"),
		"truncated":                               behaviour(echo).Bytes()[:100],
		"not valid Wasm 2.0":                      behaviour(w.Add).Bytes(),
		"ABI version 2":                           renamed(fnMarker, abi.MarkerPrefix+"2"),
		"not a behaviour":                         renamed(fnMarker, ""),
		"it is a command":                         renamed(fnMarker, "_start"),
		"-buildmode=c-shared":                     behaviour(echo, w.Func{Name: "_start"}).Bytes(),
		`not export the function "wasmactor_run"`: renamed(fnRun, ""),
		`"wasmactor_buffer" has the type (i64)`:   changed(fnBuffer, func(f *w.Func) { f.Params = "I" }),
		`"fetch" from "wasmactor" is unknown`:     renamed(fnLog, "fetch"),
		"declare it as (i32, i32, i32) -> ()":     changed(fnLog, func(f *w.Func) { f.Params = "i" }),
		`without wasm-bindgen`:                    changed(fnLog, func(f *w.Func) { f.From = "__wbindgen_placeholder__" }),
		`instead of Emscripten`:                   changed(fnLog, func(f *w.Func) { f.From, f.Name = "env", "emscripten_resize_heap" }),
		`build it for wasip1`:                     changed(fnLog, func(f *w.Func) { f.From = "wasi:io/poll@0.2.0" }),
		`"log" from "env" is unknown`:             changed(fnLog, func(f *w.Func) { f.From = "env" }),
	} {
		if _, err := r.Compile(t.Context(), wasm); !errors.Is(err, ErrInvalidModule) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want an invalid module with %q", err, want)
		}
	}
}

func TestCancellingIsNotTheModulesFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := newRuntime(t, Config{CacheDir: t.TempDir()}).Compile(ctx, behaviour(echo).Bytes())
	if !errors.Is(err, context.Canceled) || errors.Is(err, ErrInvalidModule) {
		t.Errorf("got %v", err)
	}
}

func TestAllOfWASIIsOfferedWithItsRealTypes(t *testing.T) {
	r := wazero.NewRuntime(t.Context())
	defer func() { must(t, r.Close(t.Context())) }()
	reference, err := wasi_snapshot_preview1.NewBuilder(r).Compile(t.Context())
	must(t, err)
	for name, definition := range reference.ExportedFunctions() {
		if f, ok := wasiFunctions[name]; !ok {
			t.Errorf("%s is missing", name)
		} else if err := f.check(name, definition); err != nil {
			t.Error(err)
		}
	}
}

func TestClosingOneThingLeavesTheOthersWorking(t *testing.T) {
	r, wasm := newRuntime(t, Config{CacheDir: t.TempDir()}), behaviour(echo).Bytes()
	first, err := r.Compile(t.Context(), wasm)
	must(t, err)
	second, err := r.Compile(t.Context(), wasm)
	must(t, err)
	orphan := start(t, first)
	must(t, errors.Join(first.Close(), first.Close()))
	wantEcho(t, start(t, second), "the twin")

	must(t, r.Close())
	wantEcho(t, orphan, "the orphan")
	_, firstErr := first.Instantiate(testMemory)
	_, secondErr := second.Instantiate(testMemory)
	_, compileErr := r.Compile(t.Context(), wasm)
	if size := orphan.MemorySize(); size != 1<<16 {
		t.Errorf("the orphan has %d bytes; want one page", size)
	}
	must(t, orphan.Close())
	_, runErr := orphan.Run([]Call{{}}, nil)
	for _, err := range []error{firstErr, secondErr, compileErr, runErr} {
		if !errors.Is(err, ErrClosed) {
			t.Errorf("got %v; want ErrClosed", err)
		}
	}
}

func TestInstancesStartAndRunInParallel(t *testing.T) {
	m := compile(t, behaviour(echo))
	var wg sync.WaitGroup
	for n := range 8 {
		wg.Go(func() {
			i, err := m.Instantiate(testMemory)
			if err != nil {
				t.Error(err)
				return
			}
			wantEcho(t, i, fmt.Sprint(n))
			if err := i.Close(); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func compileIn(t *testing.T, dir string, m w.Module) {
	t.Helper()
	compiled, err := newRuntime(t, Config{CacheDir: dir}).Compile(t.Context(), m.Bytes())
	must(t, err)
	wantEcho(t, start(t, compiled), "cached")
}

func TestTheCacheIsReusedAndRepaired(t *testing.T) {
	dir := t.TempDir()
	compileIn(t, dir, behaviour(echo))
	files, err := filepath.Glob(filepath.Join(dir, "*", "*", "*"))
	if err != nil || len(files) != 1 {
		t.Fatalf("the cache holds %q, %v; want one file of code", files, err)
	}
	before, err := os.Stat(files[0])
	must(t, err)
	compileIn(t, dir, behaviour(echo))
	if after, err := os.Stat(files[0]); err != nil || !after.ModTime().Equal(before.ModTime()) {
		t.Errorf("a sound entry was not reused: %v", err)
	}

	good, err := os.ReadFile(files[0])
	must(t, err)
	for _, at := range []int{0, 16, 24, 32, 40, len(good) / 2} { // The header, the offsets and the code.
		damaged := []byte(string(good))
		damaged[at] ^= 0x55
		must(t, os.WriteFile(files[0], damaged, 0o600))
		compileIn(t, dir, behaviour(echo))
		if now, err := os.ReadFile(files[0]); err != nil || string(now) == string(damaged) {
			t.Errorf("damage at byte %d was not repaired: %v", at, err)
		}
	}
}

func TestAnUnusableCacheOnlyCostsTime(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	compileIn(t, filepath.Join(file, "cache"), behaviour(echo))
}

func TestTheCacheDropsOnlyItsOwnOldEntries(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "other"), 0o700))
	for n := range maxCacheEntries + 5 {
		must(t, os.Mkdir(filepath.Join(dir, fmt.Sprintf("%064x", n)), 0o700))
	}
	compileIn(t, dir, behaviour(echo))
	if left, err := os.ReadDir(dir); err != nil || len(left) != maxCacheEntries+1 || left[len(left)-1].Name() != "other" {
		t.Errorf("%d entries are left, %v; want %d and the other directory", len(left), err, maxCacheEntries)
	}
}

func TestModulesThatDifferOnlyInDataShareTheirCode(t *testing.T) {
	const page, far = 64 << 10, 4*64<<10 + 100
	dir := t.TempDir()
	for pages, text := range map[int]string{5: "first", 7: "other"} {
		m := behaviour(w.I32(far) + w.I32(5) + w.Call(fnResult))
		m.Sections = map[byte]string{5: w.Vector("\x00" + w.U(pages)), 11: w.Vector("\x00" + w.I32(far) + w.End + w.Sized(text))}
		compiled, err := newRuntime(t, Config{CacheDir: dir}).Compile(t.Context(), m.Bytes())
		must(t, err)
		i := start(t, compiled)
		if results, err := i.Run([]Call{call("read", "")}, nil); err != nil || string(results[0]) != text || i.MemorySize() != int64(pages*page) {
			t.Errorf("got %q and %d bytes of memory, %v; want %q and %d pages", results, i.MemorySize(), err, text, pages)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the cache has %d entries", len(entries))
	}
}

func TestDataOutsideTheMemoryIsAFault(t *testing.T) {
	for _, at := range []int32{-1, -64, 64<<10 - 2, 1 << 30} {
		m := behaviour(echo)
		m.Sections = map[byte]string{11: w.Vector("\x00" + w.I32(at) + w.End + w.Sized("data"))}
		_, err := compile(t, m).Instantiate(testMemory)
		wantFault(t, err, CodeTrap, "cannot start")
	}
}

func TestTroubleWithTheCachesFilesIsNotTheModulesFault(t *testing.T) {
	dir, wasm := t.TempDir(), behaviour(echo).Bytes()
	p, err := newProgram(t.Context(), wasm, dir)
	must(t, err)
	must(t, p.close())
	files, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	must(t, err)
	must(t, errors.Join(os.Remove(files[0]), os.Mkdir(files[0], 0o700)))
	if _, err := newProgram(t.Context(), wasm, dir); err == nil || errors.Is(err, ErrInvalidModule) {
		t.Errorf("got %v; want the file's error", err)
	}
}
