package typescript

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func newProject(t *testing.T, folder string) string {
	t.Helper()
	if wanted := os.Getenv("E2E_LANGUAGES"); wanted != "" && wanted != "all" && !slices.Contains(strings.Split(wanted, ","), Language.Name) {
		t.Skip("ts is not in E2E_LANGUAGES")
	}
	if err := Language.Available(); err != nil {
		t.Skip(err)
	}
	parent, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	dir := filepath.Join(parent, folder)
	must(t, scaffold(dir, "tally"))
	return dir
}

func buildIn(t *testing.T, dir string) ([]byte, error) {
	return build(t.Context(), toolchain.Job{Dir: dir, Scratch: t.TempDir(), Progress: io.Discard})
}

func mentions(t *testing.T, what, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%s does not mention %q:\n%s", what, want, got)
		}
	}
}

func TestTheBytesDependOnNeitherTheFolderNorLineEnds(t *testing.T) {
	t.Parallel()
	plain, windows := newProject(t, "a"), newProject(t, "my projects/b é 100%")
	for _, name := range []string{"behaviour.ts", "package.json", "tsconfig.json"} {
		text, err := os.ReadFile(filepath.Join(windows, name))
		must(t, err)
		write(t, windows, map[string]string{name: "\ufeff" + strings.ReplaceAll(string(text), "\n", "\r\n")})
	}
	first, err := buildIn(t, plain)
	must(t, err)
	second, err := buildIn(t, windows)
	must(t, err)
	if !bytes.Equal(first, second) {
		t.Error("the modules differ")
	}
}

func TestAMistakeFailsTheBuildAndSaysWhere(t *testing.T) {
	t.Parallel()
	dir := newProject(t, "a")
	const head = "import { accept, actor } from \"wasmactor\";\n"
	for source, wants := range map[string][]string{
		`export default actor<number>("a", "text");`:                                                   {"behaviour.ts(2,", "not assignable"},
		`export default actor("a", 0).decide(() => ({ go: (_, c: { on: () => void }) => accept() }));`: {"behaviour.ts:2", `field "on"`},
		`export default actor("a", 0).query({ slow: async () => 1 });`:                                 {"behaviour.ts:2", "is async", "callback"},
		`export default actor("a", { n: [{ a: 0 }] }, { indexes: ["n.b" as "n.a"] });`:                 {`index "n.b"`, "it has [a]"},
		`throw new Error("too early");`:                                                                {"too early", "behaviour.ts:2"},
		`import "node:fs"; export default actor("a", 0);`:                                              {"behaviour.ts:2", "none of Node's modules"},
		`export default 1;`: {"export default actor"},
	} {
		write(t, dir, map[string]string{"behaviour.ts": head + source})
		if _, err := buildIn(t, dir); err == nil {
			t.Errorf("this builds: %s", source)
		} else {
			mentions(t, source, err.Error(), wants...)
		}
	}
}

// instance runs a module, and returns the way to send it an operation.
func instance(t *testing.T, wasm []byte, log io.Writer) func(abi.Op) abi.Result {
	t.Helper()
	ctx := t.Context()
	rt := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	wasi_snapshot_preview1.MustInstantiate(ctx, rt)
	read := func(m api.Module, at, size uint32) []byte {
		b, _ := m.Memory().Read(at, size)
		return bytes.Clone(b)
	}
	var frame []byte
	_, err := rt.NewHostModuleBuilder("wasmactor").
		NewFunctionBuilder().WithFunc(func(_ context.Context, m api.Module, at, size uint32) { frame = read(m, at, size) }).Export("result").
		NewFunctionBuilder().WithFunc(func(_ context.Context, m api.Module, _, at, size uint32) { _, _ = log.Write(read(m, at, size)) }).Export("log").
		Instantiate(ctx)
	must(t, err)
	m, err := rt.Instantiate(ctx, wasm)
	must(t, err)
	return func(op abi.Op) abi.Result {
		t.Helper()
		input := abi.AppendOp(nil, &op)
		room, err := m.ExportedFunction("wasmactor_buffer").Call(ctx, uint64(len(input)))
		must(t, err)
		m.Memory().Write(uint32(room[0]), input)
		_, err = m.ExportedFunction("wasmactor_run").Call(ctx, uint64(len(input)))
		must(t, err)
		result, err := abi.ReadResult(frame)
		must(t, err)
		return result
	}
}

func TestPlainJavaScriptRunsWithAPackage(t *testing.T) {
	t.Parallel()
	dir := newProject(t, "a")
	_, err := buildIn(t, dir)
	must(t, err)
	manifest, err := os.ReadFile(filepath.Join(dir, "package.json"))
	must(t, err)
	write(t, dir, map[string]string{
		"package.json":                    strings.Replace(string(manifest), "behaviour.ts", "main.js", 1),
		"node_modules/sizes/package.json": "{}",
		"node_modules/sizes/index.js":     "const encoder = new TextEncoder();\nmodule.exports = (text) =>\n  encoder.encode(text.trim()).length;",
		"main.js": `import { actor, reply } from "wasmactor";
			import sizeOf from "sizes";
			export default actor("js", {}).decide(() => ({
				measure(state, command) {
					console.log("got %s", command);
					return reply({
						size: sizeOf(command.text),
						next: structuredClone(command).id + 1n,
					});
				},
				draw: () => reply([Math.random(), Math.random()]),
			}));`,
	})
	wasm, err := buildIn(t, dir)
	must(t, err)
	var log strings.Builder
	do := instance(t, wasm, &log)
	do(abi.Op{Kind: abi.OpLoad})

	failed := do(abi.Op{Kind: abi.OpDecide, Name: "measure", Data: []byte(`{}`)})
	mentions(t, "the failure", failed.Detail, "TypeError", "node_modules/sizes/index.js:3", "measure (main.js:7)")
	measured := do(abi.Op{Kind: abi.OpDecide, Name: "measure", Data: []byte(`{"text":"é🦀","id":9007199254740992}`)})
	mentions(t, "the reply", string(measured.Data), `{"size":6,"next":9007199254740993}`)
	mentions(t, "the log", log.String(), `got {text: "é🦀", id: 9007199254740992n}`)
	// The SDK's own tests expect the same of Node.
	for range 2 {
		mentions(t, "the draw", string(do(abi.Op{Kind: abi.OpDecide, Name: "draw", Seed: 1<<63 + 7}).Data), "[0.3865577208692116,0.5392250721443668]")
	}
}

func TestNoKeyReachesAnotherActor(t *testing.T) {
	t.Parallel()
	dir := newProject(t, "a")
	_, err := buildIn(t, dir)
	must(t, err)
	write(t, dir, map[string]string{
		// The build leaves a package's code as it is.
		"node_modules/deep/package.json": "{}",
		"node_modules/deep/index.d.ts":   "export function set(path: string[]): void;",
		"node_modules/deep/index.js":     "exports.set = (path) => { const last = path.pop(); path.reduce((o, k) => (o[k] ??= {}), {})[last] = 'leaked'; };",
		"behaviour.ts": `import { actor, reply } from "wasmactor";
			import { set } from "deep";
			export default actor<{ prefs: Record<string, Record<string, number>> }>("a", { prefs: {} })
				.apply({ put(s, e: { a: string; b: string }) { (s.prefs[e.a] ??= {})[e.b] ??= 1; return s; } })
				.decide(() => ({
					deep: (_, path: string[]) => reply(set(path)),
					look: (_, c: { note?: string; x: number }) => reply([c.note ?? "none", "note" in Object, "note" in [].map, c.x]),
					double: (_, n: bigint) => reply({ twice: 2n * n }),
					override: () => reply([
						String(Object.assign({}, { toString: () => "own", constructor: 1 })),
						String(Object.assign(new RangeError(), { name: "Mine", message: "too" })),
						String(Object.assign(() => 0, { toString: () => "function" })),
					]),
				}));`,
	})
	wasm, err := buildIn(t, dir)
	must(t, err)
	do := instance(t, wasm, io.Discard)
	decide := func(handle uint32, name, data string) abi.Result {
		return do(abi.Op{Kind: abi.OpDecide, Handle: handle, Name: name, Data: []byte(data)})
	}
	do(abi.Op{Kind: abi.OpLoad})
	do(abi.Op{Kind: abi.OpLoad, Handle: 1})

	for _, event := range []string{`{"a":"__proto__","b":"note"}`, `{"a":"constructor","b":"toString"}`} {
		do(abi.Op{Kind: abi.OpApply, Name: "put", Data: []byte(event)})
	}
	mentions(t, "the state", string(do(abi.Op{Kind: abi.OpState}).Data), `{"prefs":{"__proto__":{"note":1},"constructor":{"toString":1}}}`)
	decide(0, "deep", `["__proto__","note"]`)
	for _, path := range []string{`["constructor","note"]`, `["constructor","prototype","note"]`, `["toString","note"]`} {
		mentions(t, path, decide(0, "deep", path).Detail, "TypeError")
	}
	mentions(t, "the neighbour", string(decide(1, "look", `{"note":null,"x":-0.0}`).Data), `["none",false,false,-0]`)
	mentions(t, "the overrides", string(decide(1, "override", `{}`).Data), `["own","Mine: too","function"]`)
	mentions(t, "the overflow", decide(1, "double", `9223372036854775807`).Detail, `the reply: field "twice"`)
}

func TestPackagesAreInstalledOnlyWhenTheyAreBehind(t *testing.T) {
	const (
		locked  = `{"packages":{"":{"dependencies":{"a":"1"}},"node_modules/a":{"version":"1.1"},"node_modules/b":{"version":"1","optional":true}}}`
		current = `{"packages":{"node_modules/a":{"version":"1.1"}}}`
		lock    = "package-lock.json"
		record  = "node_modules/.package-lock.json"
		a       = "node_modules/a/package.json"
	)
	for name, tc := range map[string]struct {
		files map[string]string
		want  string
	}{
		"all there":             {map[string]string{lock: locked, record: current, a: "{}"}, ""},
		"a fresh clone":         {map[string]string{lock: locked}, "ci"},
		"a newer lock":          {map[string]string{lock: locked, record: strings.Replace(current, "1.1", "1.0", 1), a: "{}"}, "ci"},
		"a lock that is behind": {map[string]string{lock: `{"packages":{"":{}}}`}, "install"},
		"no lock":               {nil, "install"},
		"another manager":       {map[string]string{a: "{}"}, ""},
	} {
		dir := t.TempDir()
		write(t, dir, tc.files)
		if got := installCommand(dir, packageFile{Dependencies: map[string]string{"a": "1"}}); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestAMissingNodeSaysHowToInstallIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if err := Language.Available(); err == nil || !strings.Contains(err.Error(), installNode) {
		t.Errorf("got %v", err)
	}
}
