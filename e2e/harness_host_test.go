package e2e

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// host is a data directory, and the processes that serve it one after another.
type host struct {
	dir, token string
	args       []string // Of the next process.
	wrapper    []string // A command that runs it under the same pid.

	url    atomic.Pointer[string] // Nil while it is down, since the port may then be another's.
	cmd    *exec.Cmd
	output *output
	exited chan struct{}
}

func hostIn(dir string) *host { return &host{dir: dir, token: rand.Text(), args: []string{"serve"}} }

// newHost returns a host of the test's own, not yet started.
func newHost(t *testing.T) *host {
	h := hostIn(filepath.Join(t.TempDir(), "data"))
	t.Cleanup(func() {
		if h.exited == nil {
			return
		}
		if h.end(syscall.SIGKILL); t.Failed() {
			t.Logf("the host's last output:\n%s", h.output.tail())
		}
	})
	return h
}

// startHost returns a running host of the test's own, with each module deployed.
func startHost(t *testing.T, modules ...*module) *host {
	t.Helper()
	h := newHost(t)
	h.start(t)
	for _, m := range modules {
		h.deploy(t, m.name, m.wasm)
	}
	return h
}

// clone returns a host on a copy of the directory, not yet started.
func (h *host) clone(t *testing.T) *host {
	t.Helper()
	c := newHost(t)
	check(t, os.CopyFS(c.dir, os.DirFS(h.dir)))
	return c
}

var (
	listening = regexp.MustCompile(`(?m)^listening on (http://127\.0\.0\.1:\d+)\n`)
	errExited = errors.New("the host exited")
)

// launch returns once the process listens, or has exited.
func (h *host) launch() error {
	argv := slices.Concat(h.wrapper, []string{binary}, h.args, []string{"--data", h.dir, "--listen", "127.0.0.1:0", "--cache", cache})
	cmd, out, exited := command(argv[0], argv[1:]...), new(output), make(chan struct{})
	cmd.Env = append(cmd.Env, "WASMACTOR_ADMIN_TOKEN="+h.token)
	cmd.Stdout, cmd.Stderr = out, out
	if err := cmd.Start(); err != nil {
		return err
	}
	h.cmd, h.output, h.exited = cmd, out, exited
	go func() {
		_ = cmd.Wait() // Its status is read from the command.
		h.url.Store(nil)
		close(exited)
	}()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if h.hasExited() {
			return errExited
		}
		if found := listening.FindStringSubmatch(out.String()); found != nil {
			h.url.Store(&found[1])
			return nil
		}
	}
	h.end(syscall.SIGKILL)
	return fmt.Errorf("the host neither listened nor exited in %s", patience)
}

func (h *host) hasExited() bool {
	select {
	case <-h.exited:
		return true
	default:
		return false
	}
}

// end signals the process and returns its exit status, which is -1 if it was killed.
func (h *host) end(signal os.Signal) int {
	h.url.Store(nil)
	_ = h.cmd.Process.Signal(signal) // It may have exited already.
	select {
	case <-h.exited:
	case <-time.After(patience):
		_ = h.cmd.Process.Kill()
		<-h.exited
	}
	return h.cmd.ProcessState.ExitCode()
}

func (h *host) start(t *testing.T) {
	t.Helper()
	check(t, h.launch())
}

func (h *host) kill(t *testing.T) {
	t.Helper()
	if code := h.end(syscall.SIGKILL); code != -1 {
		t.Fatalf("the host had already exited, with status %d", code)
	}
}

func (h *host) terminate(t *testing.T) {
	t.Helper()
	if code := h.end(syscall.SIGTERM); code != 0 {
		t.Fatalf("SIGTERM ended the host with status %d, want 0", code)
	}
}

// crash kills the host and starts it again.
func (h *host) crash(t *testing.T) {
	t.Helper()
	h.kill(t)
	h.start(t)
}

// endings are the ways in which a host goes down.
var endings = map[string]func(*host, *testing.T){"SIGTERM": (*host).terminate, "SIGKILL": (*host).kill}

// gaveUp expects that the host has exited by itself, with a message that has each of the words.
func (h *host) gaveUp(t *testing.T, words ...string) {
	t.Helper()
	if !h.hasExited() {
		t.Fatal("the host is running, and should have exited")
	}
	_, message, found := strings.Cut("\n"+h.output.String(), "\nwasmactord: ")
	if code := h.cmd.ProcessState.ExitCode(); code <= 0 || !found {
		t.Fatalf("the host exited with status %d, want a failure with a message", code)
	}
	mentions(t, message, words...)
}

// refusesToStart is gaveUp, before it listens.
func (h *host) refusesToStart(t *testing.T, words ...string) {
	t.Helper()
	if err := h.launch(); !errors.Is(err, errExited) {
		t.Fatalf("starting gave %v, want an exit", err)
	}
	h.gaveUp(t, words...)
}

// output is what a process has printed.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(b)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (o *output) tail() string {
	text := o.String()
	if start := strings.Index(text, "\npanic: "); start >= 0 {
		return text[start:min(len(text), start+4000)]
	}
	return text[max(0, len(text)-4000):]
}
