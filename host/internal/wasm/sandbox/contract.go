package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/wasmactor/wasmactor/abi"
)

// signature is a function's type, with i for i32 and I for i64.
type signature struct{ params, results string }

func valueTypes(letters string) []api.ValueType {
	types := make([]api.ValueType, len(letters))
	for i := range types {
		types[i] = api.ValueTypeI32
		if letters[i] == 'I' {
			types[i] = api.ValueTypeI64
		}
	}
	return types
}

func describeType(params, results []api.ValueType) string {
	list := func(types []api.ValueType) string {
		names := make([]string, len(types))
		for i, t := range types {
			names[i] = api.ValueTypeName(t)
		}
		return "(" + strings.Join(names, ", ") + ")"
	}
	return list(params) + " -> " + list(results)
}

func (s signature) check(what string, f api.FunctionDefinition) error {
	got, want := describeType(f.ParamTypes(), f.ResultTypes()), describeType(valueTypes(s.params), valueTypes(s.results))
	if got != want {
		return fmt.Errorf("%s has the type %s; declare it as %s", what, got, want)
	}
	return nil
}

func checkExports(m wazero.CompiledModule) error {
	exports := m.ExportedFunctions()
	if exports[abi.ExportMarker] == nil {
		return explainMissingMarker(exports)
	}
	if exports["_start"] != nil && exports[abi.ExportInitialize] == nil {
		return errCommand
	}
	for _, want := range []struct {
		name string
		signature
	}{
		{abi.ExportMarker, signature{}},
		{abi.ExportBuffer, signature{"i", "i"}},
		{abi.ExportRun, signature{"i", ""}},
		{abi.ExportInitialize, signature{}},
	} {
		if f := exports[want.name]; f != nil {
			if err := want.check(fmt.Sprintf("the export %q", want.name), f); err != nil {
				return err
			}
		} else if want.name != abi.ExportInitialize {
			return fmt.Errorf("it does not export the function %q; build it with a wasmactor SDK, or see docs/abi.md", want.name)
		}
	}
	if m.ExportedMemories()[abi.ExportMemory] == nil {
		return fmt.Errorf("it does not export its memory; export it as %q", abi.ExportMemory)
	}
	return nil
}

var errCommand = errors.New(`it is a command, which exports "_start" and exits; ` +
	"build it as a reactor with a wasmactor SDK (Go: -buildmode=c-shared; C: -mexec-model=reactor)")

func explainMissingMarker(exports map[string]api.FunctionDefinition) error {
	for _, name := range slices.Sorted(maps.Keys(exports)) {
		if version, ok := strings.CutPrefix(name, abi.MarkerPrefix); ok {
			return fmt.Errorf("it is built for ABI version %s, and this host speaks version %d; use an SDK and a host that match",
				clip(version, maxName), abi.Version)
		}
	}
	if exports["_start"] != nil {
		return errCommand
	}
	return fmt.Errorf("it does not export the function %q, so it is not a behaviour; build it with a wasmactor SDK, or see docs/abi.md",
		abi.ExportMarker)
}

// maxName bounds a name that a module chose, where an error quotes it.
const maxName = 80

// remedy guesses from an unknown import which tool made the module.
func remedy(from, name string) string {
	switch has := func(mark string) bool { return strings.Contains(from+" "+name, mark) }; {
	case has("wbindgen"), has("__wbg"):
		return `build it without wasm-bindgen, and without any crate's "js" feature`
	case has("emscripten"):
		return "build it with clang and wasi-libc instead of Emscripten"
	case from == "gojs":
		return "build it with GOOS=wasip1 instead of js"
	case strings.HasPrefix(from, "wasi"):
		return "build it for wasip1 or wasm32-unknown-unknown"
	}
	return "link that function into the module, and build it with `wasmactord build`"
}

func checkImports(m wazero.CompiledModule) error {
	for _, f := range m.ImportedFunctions() {
		from, name, _ := f.Import()
		what := fmt.Sprintf("the import %q from %q", clip(name, maxName), clip(from, maxName))
		offered, ok := hostModules[from][name]
		if !ok {
			return fmt.Errorf("%s is unknown; a behaviour may import only WASI preview 1 and the functions of %q in docs/abi.md, so %s",
				what, abi.ImportModule, remedy(from, name))
		}
		if err := offered.check(what, f); err != nil {
			return err
		}
	}
	return nil
}
