package meter

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
	"github.com/wasmactor/wasmactor/internal/fuzz"
)

type refusal struct {
	wasm []byte
	want string
}

func refusals() map[string]refusal {
	body := func(s string) []byte { return only(s).Bytes() }
	section := func(id byte, s string) []byte { return with(only(""), map[byte]string{id: s}).Bytes() }
	imports := func(s string) []byte { return section(sectionImport, w.Vector(w.Sized("env")+w.Sized("x")+s)) }
	exports := func(name, s string) []byte { return section(sectionExport, w.Vector(w.Sized(name)+s)) }
	repeat := func(s string, n int) string { return w.U(n) + strings.Repeat(s, n) }
	huge := w.U(1<<32 - 1)
	return map[string]refusal{
		"empty":           {nil, "empty"},
		"text":            {[]byte("(module)"), `starts with "(module)"`},
		"component":       {[]byte("\x00asm\x0d\x00\x01\x00"), "component"},
		"version":         {[]byte("\x00asm\x02\x00\x00\x00"), "version 02"},
		"section twice":   {append(body(""), sectionType, 1, 0), "out of order"},
		"no code":         {section(sectionCode, ""), "truncated"},
		"no memory":       {[]byte(w.Header), "no linear memory"},
		"false count":     {section(sectionType, huge), "truncated"},
		"false data size": {section(sectionData, w.Vector("\x01"+huge)), "truncated"},
		"false elements":  {section(sectionElement, w.Vector("\x01\x00"+huge)), "truncated"},
		"false labels":    {body("\x0e" + huge), "truncated"},
		"too much code":   {section(sectionCode, repeat(w.Sized("\x00"+w.End), 2)), "more code"},
		"code after end":  {body(w.End + w.Spin), "left over"},

		"imported memory": {imports("\x02\x00\x01"), `imports the memory "x" from "env"`},
		"imported table":  {imports("\x01\x70\x00\x01"), "imports the table"},
		"imported global": {imports("\x03\x7f\x00"), "imports the global"},
		"shared memory":   {section(sectionMemory, w.Vector("\x03\x01\x01")), "shared memory"},
		"memory64":        {section(sectionMemory, w.Vector("\x04\x01")), "64-bit"},
		"two memories":    {section(sectionMemory, repeat("\x00\x01", 2)), "multiple memories"},
		"tags":            {section(sectionTag, w.Vector()), "exception"},
		"try_table":       {body("\x1f\x40\x00" + w.End), "exception"},
		"tail call":       {body("\x12\x00"), "tail calls"},
		"atomics":         {body("\xfe\x03\x00"), "threads"},
		"struct type":     {section(sectionType, w.Vector("\x5f\x00")), "garbage collection"},
		"relaxed SIMD":    {body("\xfd\x80\x02"), "relaxed SIMD"},
		"padded SIMD":     {body("\xfd\x8c\x00"), "padded"},

		"sets the fuel":      {body("\x42\x01\x24\x00"), "global 0 does not exist"},
		"exports the fuel":   {exports("x", "\x03\x00"), "global 0 does not exist"},
		"constant from fuel": {section(sectionGlobal, w.Vector("\x7e\x00\x23\x01"+w.End)), "constant expressions"},
		"takes a host name":  {exports(ExportSlice, "\x00\x00"), "the host's"},
		"calls the refill":   {body(w.Call(1)), "function 1 does not exist"},
		"tables the refill":  {section(sectionElement, w.Vector("\x01\x00"+w.Vector(w.U(1)))), "function 1 does not exist"},
		"uses a spare local": {body(w.Get(3) + w.Drop), "local 3 does not exist"},
		"uses an added type": {body("\x02\x01" + w.End), "type 1 does not exist"},
		"skips the epilogue": {body(w.Call(0) + w.Br(1)), "label 1 does not exist"},

		"many locals":     {w.Module{Funcs: []w.Func{{Locals: maxLocals + 1}}}.Bytes(), "50001 locals in one function"},
		"locals in all":   {w.Module{Funcs: slices.Repeat([]w.Func{{Locals: maxLocals}}, 41)}.Bytes(), "locals in all"},
		"many parameters": {w.Module{Funcs: []w.Func{{Params: strings.Repeat("i", maxArity+1)}}}.Bytes(), "parameters"},
		"large table":     {section(sectionTable, w.Vector("\x70\x00"+w.U(maxTableSize+1))), "entries in a table"},
		"many functions":  {section(sectionFunction, repeat("\x00", maxFunctions+1)), "1000001 or more functions"},
		"deep nesting":    {body(strings.Repeat(w.Block, maxNesting+1)), "blocks inside each other"},
		"swells":          {body(strings.Repeat(w.MemoryGrow, maxMeteredFunction/10)), "once it is metered"},
		"many tables":     {section(sectionTable, repeat("\x70\x00\x00", maxTables+1)), "9 tables"},
		"many globals":    {section(sectionGlobal, repeat("\x7f\x01"+w.I32(0)+w.End, maxMutableGlobals+1)), "mutable globals"},
	}
}

func TestARefusalSaysWhatWasFound(t *testing.T) {
	for name, tc := range refusals() {
		t.Run(name, func(t *testing.T) {
			if _, err := Rewrite(tc.wasm); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v; want an error with %q", err, tc.want)
			}
		})
	}
}

func TestATruncatedModuleIsRefused(t *testing.T) {
	wasm := with(only(countdown(work(3))), map[byte]string{sectionData: ""}).Bytes()
	for n := range wasm {
		if _, err := Rewrite(wasm[:n]); err == nil {
			t.Errorf("the first %d of %d bytes were accepted", n, len(wasm))
		}
	}
}

// FuzzRewrite checks that nothing panics, and that what was valid stays valid.
func FuzzRewrite(f *testing.F) {
	f.Add(everyFeature().Bytes())
	for seed := range uint64(4) {
		f.Add(randomProgram(seed, 2).Bytes())
		f.Add(w.Random{Seed: seed}.Bytes())
	}
	for _, tc := range refusals() {
		if len(tc.wasm) < 4096 {
			f.Add(tc.wasm)
		}
	}
	f.Fuzz(func(t *testing.T, wasm []byte) {
		var out *Module
		var err error
		if fuzz.InProportion(t, len(wasm), func() { out, err = Rewrite(wasm) }); err != nil {
			return
		}
		if code, _ := out.Detach(); validate(code) != nil && validate(out.Wasm) == nil {
			t.Errorf("taking its data out made a valid module invalid: %v", validate(code))
		}
		// The original's custom sections are unchecked, and wazero would trust their counts.
		if err := validate(out.Wasm); err != nil && validate(withoutCustomSections(wasm)) == nil {
			t.Errorf("the rewrite made a valid module invalid: %v", err)
		}
	})
}

func validate(wasm []byte) (err error) {
	defer func() {
		if r := recover(); r != nil { // wazero's validator trusts some indexes.
			err = fmt.Errorf("%v", r)
		}
	}()
	ctx := context.Background()
	r := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	defer func() { _ = r.Close(ctx) }()
	_, err = r.CompileModule(ctx, wasm)
	return err
}

func withoutCustomSections(wasm []byte) []byte {
	out := code(header)
	for r := (&reader{buf: wasm, pos: len(header)}); r.more(); {
		if id, content := r.byte(), r.bytes(); id != sectionCustom {
			out = out.op(id).sized(content)
		}
	}
	return out
}
