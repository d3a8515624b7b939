package c

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
	"github.com/wasmactor/wasmactor/host"
)

const testdata = "../../../../../guest-sdk/c/testdata"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func needsCompiler(t *testing.T, cxx bool) {
	t.Helper()
	if _, err := findCompiler(t.Context(), cxx); err != nil {
		t.Skip(err)
	}
}

func needsZig(t *testing.T) string {
	t.Helper()
	program, err := exec.LookPath(zig.Program)
	if err != nil {
		t.Skip(zig.Install)
	}
	return program
}

func compile(t *testing.T, dir string) ([]byte, error) {
	t.Helper()
	dir, err := filepath.Abs(dir)
	must(t, err)
	return build(t.Context(), toolchain.Job{Dir: dir, Scratch: t.TempDir(), Progress: io.Discard})
}

// deploy returns a function that asks one actor of a behaviour in testdata.
func deploy(t *testing.T, name string) func(command, body string) (string, error) {
	t.Helper()
	wasm, err := compile(t, filepath.Join(testdata, name))
	must(t, err)
	h, err := host.Open(t.Context(), host.Config{DataDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	_, err = h.Deploy(t.Context(), name, wasm)
	must(t, err)
	return func(command, body string) (string, error) {
		reply, err := h.Ask(t.Context(), host.Message{Type: name, ID: "1", Command: command, Body: []byte(body)})
		return string(reply), err
	}
}

func mentions(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("want an error with %q, got: %v", word, err)
		}
	}
}

func checkFaults(t *testing.T) {
	t.Helper()
	ask := deploy(t, "faults")
	for what, words := range map[string][]string{
		"assert": {"assertion failed", "culprit (faults.c:"},
		"abort":  {"abort() was called", "culprit"},
		"malloc": {"allocation failed", "culprit"},
		"null":   {"null pointer", "faults.c:24"},
		"index":  {"outside its array", "faults.c:25"},
		"nest":   {"nest"},
		"add":    {"signed integer overflowed", "faults.c:27"},
		"sub":    {"signed integer overflowed", "faults.c:28"},
		"mul":    {"signed integer overflowed", "faults.c:29"},
		"negate": {"signed integer overflowed", "faults.c:30"},
		"divide": {"signed integer overflowed", "faults.c:31"},
	} {
		_, err := ask("do", `{"what":"`+what+`"}`)
		if failure, ok := errors.AsType[*host.Error](err); !ok || failure.Status != 500 {
			t.Errorf("%s gave %v, want a 500", what, err)
		}
		mentions(t, err, words...)
	}

	if reply, err := ask("do", `{"what":"unsigned"}`); reply != "3" {
		t.Errorf("an unsigned sum gave %q, %v; want it to wrap to 3", reply, err)
	}

	// The seed is the host's, so rand shows only that it does not start afresh, as libc's would after each fault.
	seen := map[int]bool{}
	for range 3 {
		reply, err := ask("do", `{"what":"draw"}`)
		must(t, err)
		var seconds int64
		var drawn int
		_, err = fmt.Sscanf(reply, `"%d %d"`, &seconds, &drawn)
		must(t, err)
		if time.Since(time.Unix(seconds, 0)).Abs() > time.Minute || seen[drawn] {
			t.Errorf("time() and rand() gave %s, after %v", reply, seen)
		}
		seen[drawn] = true
		_, err = ask("do", `{"what":"abort"}`)
		mentions(t, err, "abort")
	}
}

func TestAFaultNamesTheAuthorsCode(t *testing.T) {
	needsCompiler(t, false)
	checkFaults(t)
}

func onlyZig(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.Symlink(needsZig(t), filepath.Join(dir, zig.Program)))
	t.Setenv("PATH", dir)
	t.Setenv("WASI_SDK_PATH", "")
}

func TestZigStandsInForAMissingClang(t *testing.T) {
	onlyZig(t)
	checkFaults(t)
}

func TestABehaviourInCXX(t *testing.T) {
	needsCompiler(t, true)
	if reply, err := deploy(t, "cpp")("count", `{"text":"tea for two"}`); reply != "3" {
		t.Errorf("got %q, %v; want 3", reply, err)
	}
}

func TestHandlersInZig(t *testing.T) {
	needsZig(t)
	ask := deploy(t, "zig")
	for _, want := range []string{`{"total":2}`, `{"total":4}`} {
		if reply, err := ask("add", `{"by":2}`); reply != want {
			t.Errorf("got %q, %v; want %s", reply, err, want)
		}
	}
	_, err := ask("add", `{"by":-5}`)
	mentions(t, err, "below zero")
}

func TestZigsOutputDoesNotDependOnTheFolder(t *testing.T) {
	onlyZig(t)
	var modules [2][]byte
	for i := range modules {
		dir := t.TempDir()
		err := os.CopyFS(dir, os.DirFS(filepath.Join(testdata, "zig")))
		must(t, err)
		modules[i], err = compile(t, dir)
		must(t, err)
	}
	if !bytes.Equal(modules[0], modules[1]) {
		t.Errorf("two folders gave different modules, of %d and %d bytes", len(modules[0]), len(modules[1]))
	}
}

func TestMistakesDoNotCompile(t *testing.T) {
	needsCompiler(t, false)
	for name, tc := range map[string]struct{ old, mistake, want string }{
		"a rejection that is not returned": {"return wa_reject", "wa_reject", "behaviour.c:6:"},
		"a decider that changes the state": {"    wa_emit", "    state->total++; wa_emit", "behaviour.c:7:"},
		"a decider that drops the const":   {"    wa_emit", "    State *own = state; own->total++; wa_emit", "behaviour.c:7:"},
		"a decider that changes a list": {
			"    wa_emit", "    WA_LIST(Ints, int); const Ints ints = {0}; wa_push(&ints, 1); wa_emit", "behaviour.c:7:",
		},
		"a value of another type":      {"WA(Added, .by = command->by)", "WA_OF(Added, state)", "behaviour.c:7:"},
		"a handler of another command": {"WA_DECIDE(Add,", "WA_DECIDE(Added,", "behaviour.c:18:"},
		"no export":                    {"WA_EXPORT(behaviour);", "", "add WA_EXPORT"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, scaffold(dir, "tally"))
			file := filepath.Join(dir, "behaviour.c")
			source, err := os.ReadFile(file)
			must(t, err)
			must(t, os.WriteFile(file, []byte(strings.Replace(string(source), tc.old, tc.mistake, 1)), 0o600))
			_, err = compile(t, dir)
			mentions(t, err, tc.want)
		})
	}
}

func TestTheTemplateIsAlsoCXX(t *testing.T) {
	needsCompiler(t, true)
	dir := t.TempDir()
	must(t, scaffold(dir, "tally"))
	for _, name := range []string{"behaviour", "behaviour_test"} {
		must(t, os.Rename(filepath.Join(dir, name+".c"), filepath.Join(dir, name+".cpp")))
	}
	_, err := compile(t, dir)
	must(t, err)
	_, err = toolchain.Tool{Program: "make"}.Run(t.Context(), dir, nil, "test")
	must(t, err)
}
