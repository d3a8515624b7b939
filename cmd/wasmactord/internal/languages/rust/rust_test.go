package rust

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

// One project serves every case, since its first build is the slow part.
func TestAProject(t *testing.T) {
	if err := Language.Available(); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	must(t, scaffold(dir, "serde"))
	build := func(source string) ([]byte, error) {
		must(t, os.WriteFile(filepath.Join(dir, "src", "lib.rs"), []byte(source), 0o600))
		return compile(t.Context(), toolchain.Job{Dir: dir, Progress: io.Discard})
	}
	source := read(t, "testdata/lib.rs")
	wasm, err := build(source)
	must(t, err)

	t.Run("its lock file is already right", func(t *testing.T) {
		if got := read(t, filepath.Join(dir, "Cargo.lock")); got != lockFor("serde-actor") {
			t.Errorf("cargo rewrote it:\n%s", got)
		}
	})
	t.Run("its module names no folder of this machine", func(t *testing.T) {
		if bytes.Contains(wasm, []byte(dir)) || bytes.Contains(wasm, []byte(".cargo")) {
			t.Error("it does")
		}
	})
	t.Run("a hash table's order follows the seed alone", func(t *testing.T) {
		used := start(t, wasm)
		first, other := used.decide("shuffle", 1), used.decide("shuffle", 2)
		again, fresh := used.decide("shuffle", 1), start(t, wasm).decide("shuffle", 1)
		if first != again || first != fresh || first == other {
			t.Errorf("seed 1 gave\n%s\n%s\n%s\nand seed 2\n%s", first, again, fresh, other)
		}
	})
	t.Run("logs reach the host, and a panic in a library names the handler", func(t *testing.T) {
		g := start(t, wasm)
		g.decide("logarithm", 0)
		err := g.run(abi.Op{Kind: abi.OpDecide, Name: "read_clock"})
		if err == nil || len(g.lines) != 2 || g.lines[0] != "0" ||
			!strings.HasPrefix(g.lines[1], "panicked at ") || !strings.HasSuffix(g.lines[1], "in decide (src/lib.rs:21)") {
			t.Errorf("got %v, and the lines %q", err, g.lines)
		}
	})
	t.Run("mistakes say what to do", func(t *testing.T) {
		for _, tc := range []struct{ old, new, want string }{
			{"struct State {}", "struct State { seen: HashSet<u8> }", "use BTreeMap and BTreeSet"},
			{"reply(())", "reply(nothing)", "src/lib.rs:27"},
			{"decide(&self", "decide(&mut self", "write `fn decide(&self"},
			{source, "pub fn nothing() {}", "it defines no actor"},
		} {
			_, err := build(strings.Replace(source, tc.old, tc.new, 1))
			if err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), `{"reason"`) {
				t.Errorf("with %q: got %v, want %q", tc.new, err, tc.want)
			}
		}
	})
}

func TestAMissingToolGetsItsInstallCommand(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if err := Language.Available(); err == nil || !strings.Contains(err.Error(), "rustup target add "+target) {
		t.Errorf("got %v", err)
	}
}

func TestTheAuthorsFlagsAreKept(t *testing.T) {
	t.Setenv("CARGO_ENCODED_RUSTFLAGS", "")
	t.Setenv("RUSTFLAGS", "--cfg  mine")
	env, _, err := addFlags([]string{"our flag"})
	if want := []string{"CARGO_ENCODED_RUSTFLAGS=--cfg\x1fmine\x1four flag"}; err != nil || !slices.Equal(env, want) {
		t.Errorf("got %q, %v; want %q", env, err, want)
	}
}

// guest is an instance with one state loaded.
type guest struct {
	t      *testing.T
	module api.Module
	result []byte
	lines  []string
}

func start(t *testing.T, wasm []byte) *guest {
	t.Helper()
	g, ctx := &guest{t: t}, t.Context()
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	view := func(address, size uint32) []byte {
		memory, _ := g.module.Memory().Read(address, size)
		return bytes.Clone(memory)
	}
	_, err := runtime.NewHostModuleBuilder(abi.ImportModule).
		NewFunctionBuilder().WithFunc(func(address, size uint32) { g.result = view(address, size) }).Export(abi.ImportResult).
		NewFunctionBuilder().WithFunc(func(_, address, size uint32) { g.lines = append(g.lines, string(view(address, size))) }).Export(abi.ImportLog).
		Instantiate(ctx)
	must(t, err)
	g.module, err = runtime.Instantiate(ctx, wasm)
	must(t, err)
	must(t, g.run(abi.Op{Kind: abi.OpLoad}))
	return g
}

func (g *guest) run(op abi.Op) error {
	frame := abi.AppendOp(nil, &op)
	room, err := g.module.ExportedFunction(abi.ExportBuffer).Call(g.t.Context(), uint64(len(frame)))
	must(g.t, err)
	g.module.Memory().Write(api.DecodeU32(room[0]), frame)
	_, err = g.module.ExportedFunction(abi.ExportRun).Call(g.t.Context(), uint64(len(frame)))
	return err
}

func (g *guest) decide(command string, seed uint64) string {
	g.t.Helper()
	must(g.t, g.run(abi.Op{Kind: abi.OpDecide, Name: command, Seed: seed}))
	result, err := abi.ReadResult(g.result)
	if err != nil || result.Status != abi.StatusOK {
		g.t.Fatalf("%s: %+v, %v", command, result, err)
	}
	return string(result.Data)
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
