package backup

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	account = &Module{Name: "account", Dir: "examples/bank"}
	probe   = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}

	shared *Host
)

func TestMain(m *testing.M) { Main(m, Share(&shared, account, probe)) }

func backupCommand(h *Host, file string, flags ...string) *exec.Cmd {
	return Command(Binary, slices.Concat([]string{"backup", file, "--server", *h.URL.Load(), "--token", h.Token}, flags)...)
}

func succeeds(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd.Args[1], err, out)
	}
	return string(out)
}

func fails(t *testing.T, cmd *exec.Cmd, words ...string) {
	t.Helper()
	out, _ := cmd.CombinedOutput()
	Equal(t, "the exit status after "+string(out), cmd.ProcessState.ExitCode(), 1)
	Mentions(t, string(out), words...)
}

// chain is the files of a full backup and its increments.
type chain []string

// next returns the chain with one more, which is full if it is the first.
func (c chain) next(t *testing.T, h *Host) chain {
	t.Helper()
	cmd := backupCommand(h, filepath.Join(t.TempDir(), Unique("backup")))
	if len(c) > 0 {
		cmd.Args = append(cmd.Args, "--after", c.last())
	}
	succeeds(t, cmd)
	return append(slices.Clip(c), cmd.Args[2])
}

func backUp(t *testing.T, h *Host) chain { t.Helper(); return chain{}.next(t, h) }

func (c chain) last() string { return c[len(c)-1] }

func (c chain) verify() *exec.Cmd { return Command(Binary, append([]string{"verify"}, c...)...) }

func (c chain) restore(dir string, flags ...string) *exec.Cmd {
	return Command(Binary, slices.Concat([]string{"restore", "--data", dir}, c, flags)...)
}

// start returns a standalone host on what the chain restores.
func (c chain) start(t *testing.T, flags ...string) *Host {
	t.Helper()
	h := NewHost(t)
	succeeds(t, c.restore(h.Dir, flags...))
	h.Start(t)
	return h
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	Check(t, err)
	return content
}

func fileOf(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), Unique("file"))
	Check(t, os.WriteFile(path, content, 0o600))
	return path
}

type manifest struct {
	Modules []string
	Streams []struct {
		Name      string
		Continues bool
		After     struct{ Seq int }
	}
}

// manifestOf reads the file as the docs describe it.
func manifestOf(t *testing.T, path string) (m manifest, text json.RawMessage) {
	t.Helper()
	Check(t, json.NewDecoder(bytes.NewReader(read(t, path)[len("wasmactor backup\nM")+4:])).Decode(&text))
	Check(t, json.Unmarshal(text, &m))
	return m, text
}
