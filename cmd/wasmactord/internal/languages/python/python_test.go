package python

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

func needsEngine(t *testing.T) {
	t.Helper()
	if !regexp.MustCompile(`\b(all|python)\b`).MatchString(os.Getenv("E2E_LANGUAGES")) {
		t.Skip("python's engine takes minutes to build the first time; set E2E_LANGUAGES=all to test it")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func buildIn(t *testing.T, dir string) ([]byte, error) {
	t.Helper()
	return Language.Build(t.Context(), toolchain.Job{Dir: dir, Scratch: t.TempDir(), Progress: io.Discard})
}

// guest gives a module the clock and random stream of each operation, as a host does.
type guest struct {
	t        *testing.T
	instance api.Module
	millis   int64
	random   rand.ChaCha8
	result   []byte
	logs     []string
}

func start(t *testing.T, wasm []byte) *guest {
	t.Helper()
	g, ctx := &guest{t: t}, context.Background()
	rt := wazero.NewRuntime(ctx)
	t.Cleanup(func() { must(t, rt.Close(ctx)) })
	wasi_snapshot_preview1.MustInstantiate(ctx, rt)
	read := func(at, size uint32) []byte {
		data, _ := g.instance.Memory().Read(at, size)
		return bytes.Clone(data)
	}
	_, err := rt.NewHostModuleBuilder(abi.ImportModule).
		NewFunctionBuilder().WithFunc(func(at, size uint32) { g.result = read(at, size) }).Export("result").
		NewFunctionBuilder().WithFunc(func(level, at, size uint32) {
		g.logs = append(g.logs, fmt.Sprintf("%d %s", level, read(at, size)))
	}).Export("log").Instantiate(ctx)
	must(t, err)
	g.instance, err = rt.InstantiateWithConfig(ctx, wasm, wazero.NewModuleConfig().WithRandSource(&g.random).
		WithWalltime(func() (int64, int32) { return g.millis / 1000, int32(g.millis % 1000 * 1e6) }, 1))
	must(t, err)
	return g
}

func (g *guest) do(op abi.Op) abi.Result {
	g.t.Helper()
	g.millis = op.Time
	g.random.Seed([32]byte{byte(op.Seed)})
	frame := abi.AppendOp(nil, &op)
	room, err := g.instance.ExportedFunction("wasmactor_buffer").Call(g.t.Context(), uint64(len(frame)))
	must(g.t, err)
	g.instance.Memory().Write(uint32(room[0]), frame)
	_, err = g.instance.ExportedFunction("wasmactor_run").Call(g.t.Context(), uint64(len(frame)))
	must(g.t, err)
	result, err := abi.ReadResult(g.result)
	must(g.t, err)
	return result
}

func (g *guest) ok(op abi.Op) string {
	g.t.Helper()
	result := g.do(op)
	if result.Status != abi.StatusOK {
		g.t.Fatalf("%s: %s", op.Name, result.Detail)
	}
	return string(result.Data)
}

func TestPythonInTheEngine(t *testing.T) {
	needsEngine(t)
	dir, err := filepath.Abs("testdata/ambient")
	must(t, err)
	wasm, err := buildIn(t, dir)
	must(t, err)
	g := start(t, wasm)
	g.ok(abi.Op{Kind: abi.OpLoad})
	query := func(name string, seed uint64) string {
		return g.ok(abi.Op{Kind: abi.OpQuery, Name: name, Time: 1893456000500, Seed: seed})
	}
	same := func(what, got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("%s:\n got: %s\nwant: %s", what, got, want)
		}
	}

	same("clocks", query("clocks", 0), `[1893456000.5,1893456000.5,"2030-01-01T00:00:00.500000Z","2030-01-01T00:00:00.500000"]`)
	first, other := query("draws", 1), query("draws", 2)
	same("draws with one seed", query("draws", 1), first)
	for draw := range strings.SplitSeq(strings.Trim(first, "[]"), ",") {
		if strings.Contains(other, draw) {
			t.Errorf("two seeds drew %s", draw)
		}
	}

	same("the library", query("library", 0), `["grüß dich","1/2","0.3","Sun","d5bedfc8",30103]`)
	same("the log", strings.Join(g.logs, "\n"), "2 3 of them")
	detail := g.do(abi.Op{Kind: abi.OpQuery, Name: "unloaded"}).Detail
	if !regexp.MustCompile(`(?s)top of your module.*File "ambient.py", line \d+, in unloaded\n +importlib.import_module`).MatchString(detail) {
		t.Errorf("an import at run time failed with:\n%s", detail)
	}

	// Handle 0 replays every event, and handle 1 is restored from its snapshot before each.
	g.ok(abi.Op{Kind: abi.OpLoad, Handle: 1})
	names := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		g.ok(abi.Op{Kind: abi.OpLoad, Handle: 1, Data: []byte(g.ok(abi.Op{Kind: abi.OpSnapshot, Handle: 1}))})
		event := fmt.Appendf(nil, `{"name":"n%d"}`, names.IntN(60))
		g.ok(abi.Op{Kind: abi.OpApply, Name: "toggled", Data: event})
		g.ok(abi.Op{Kind: abi.OpApply, Handle: 1, Name: "toggled", Data: event})
	}
	same("the order of a restored set", g.ok(abi.Op{Kind: abi.OpQuery, Handle: 1, Name: "order"}), query("order", 0))
}

// wheel writes a package that pip can install with no index.
func wheel(t *testing.T, dir, name, tag string) {
	t.Helper()
	file, err := os.Create(filepath.Join(dir, name+"-1-"+tag+".whl"))
	must(t, err)
	archive, info := zip.NewWriter(file), name+"-1.dist-info/"
	must(t, archive.AddFS(fstest.MapFS{
		name + ".py":      {Data: []byte("def fail():\n    raise ValueError('from the package')\n")},
		info + "METADATA": {Data: []byte("Metadata-Version: 2.1\nName: " + name + "\nVersion: 1\n")},
		info + "WHEEL":    {Data: []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: " + tag + "\n")},
		info + "RECORD":   {},
	}))
	must(t, errors.Join(archive.Close(), file.Close()))
}

func TestAFailedBuildSaysWhatToDo(t *testing.T) {
	needsEngine(t)
	wheels := t.TempDir()
	wheel(t, wheels, "wasmactor_test_pure", "py3-none-any")
	wheel(t, wheels, "wasmactor_test_native", "cp313-cp313-manylinux2014_x86_64")
	t.Setenv("PIP_NO_INDEX", "1")
	t.Setenv("PIP_FIND_LINKS", wheels)

	const entry = "[tool.wasmactor]\nbehaviour = 'app:b'\n"
	for name, tc := range map[string]struct{ project, source, want string }{
		"bad TOML":       {"[tool", "", `pyproject.toml: .*line 1: .*table name`},
		"no entry":       {"", "", `does not name the Behaviour`},
		"no SDK":         {entry + "sdk = 'gone'", "", `gone holds no SDK`},
		"no variable":    {entry, "", `app has no Behaviour called 'b'`},
		"a syntax error": {entry, "\nx = )", `File "app.py", line 2\n +x = \)`},
		"no package":     {entry, "import yaml", `line 1(?s:.*)project.dependencies`},
		"no sockets":     {entry, "import socket", `has no _socket`},
		"a mistake": {
			entry, "import wasmactor\nb = wasmactor.Behaviour('b', 0)\n@b.decide\ndef f(): ...",
			`f \(File "app.py", line 3\): it must take`,
		},
		"an index": {
			entry, "import wasmactor\nb = wasmactor.Behaviour('b', 0, indexes=['n'])", `index 'n': the state shows no field`,
		},
		"a package's error": {
			entry + "[project]\ndependencies = ['wasmactor', 'wasmactor_test_pure']", "import wasmactor_test_pure as p\np.fail()",
			`"app.py", line 2(?s:.*)raise ValueError\('from the package'\)`,
		},
		"a C extension": {entry + "[project]\ndependencies = ['wasmactor_test_native']", "", `C extensions(?s:.*)wasmactor.test.native`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, os.WriteFile(filepath.Join(dir, projectFile), []byte(tc.project), 0o600))
			must(t, os.WriteFile(filepath.Join(dir, "app.py"), []byte(tc.source), 0o600))
			if _, err := buildIn(t, dir); err == nil || !regexp.MustCompile(tc.want).MatchString(err.Error()) {
				t.Errorf("got %v\nwant %s", err, tc.want)
			}
		})
	}
}
