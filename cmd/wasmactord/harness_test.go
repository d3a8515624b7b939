package main

import (
	"bytes"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience is how long a test waits for what must happen. Compiling a guest on
// a busy machine takes a good part of it.
const patience = 2 * time.Minute

var (
	scratch string // holds the program and the compiled modules that all tests share
	program string
	repo    string
)

// TestMain doubles as the program: the tests run a link to their own binary.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "wasmactord" {
		main()
		return
	}
	self, errSelf := os.Executable()
	root, errRoot := filepath.Abs("../..")
	dir, errDir := os.MkdirTemp("", "wasmactord-test-")
	if err := errors.Join(errSelf, errRoot, errDir); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	scratch, program, repo = dir, filepath.Join(dir, "wasmactord"), root
	if err := os.Symlink(self, program); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// A shell is a folder and an environment to run programs in.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

// newShell starts in an empty folder. Its defaults reach no host but the test's own.
func newShell(t *testing.T) *shell {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "WASMACTOR_") })
	return &shell{t, t.TempDir(), append(env,
		"PATH="+scratch+string(os.PathListSeparator)+os.Getenv("PATH"),
		"WASMACTOR_CACHE="+filepath.Join(scratch, "cache"),
		"WASMACTOR_LISTEN=127.0.0.1:0",
		"WASMACTOR_SERVER=http://127.0.0.1:0")}
}

// with returns a shell that has these variables too.
func (s *shell) with(env ...string) *shell { return &shell{s.t, s.dir, slices.Concat(s.env, env)} }

// in returns a shell in a folder below this one's.
func (s *shell) in(dir string) *shell { return &shell{s.t, s.path(dir), s.env} }

func (s *shell) path(name string) string { return filepath.Join(s.dir, name) }

func (s *shell) write(name, text string) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	must(s.t, os.WriteFile(s.path(name), []byte(text), 0o644))
}

func (s *shell) read(name string) string {
	s.t.Helper()
	text, err := os.ReadFile(s.path(name))
	must(s.t, err)
	return string(text)
}

func (s *shell) wantNo(name string) {
	s.t.Helper()
	if _, err := os.Stat(s.path(name)); err == nil {
		s.t.Errorf("%s was made", name)
	}
}

func (s *shell) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), name, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.dir, s.env, time.Second
	return cmd
}

// run runs wasmactord to its end.
func (s *shell) run(args ...string) (stdout, stderr string, status int) {
	s.t.Helper()
	var out, errOut strings.Builder
	cmd := s.command(program, args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.t.Fatal(err)
	}
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

// ok runs wasmactord, which must succeed, and returns its output.
func (s *shell) ok(args ...string) string {
	s.t.Helper()
	stdout, stderr, status := s.run(args...)
	if status != 0 {
		s.t.Fatalf("%q exited %d: %s", args, status, stderr)
	}
	return strings.TrimSpace(stdout)
}

// prints runs wasmactord, whose output must hold want.
func (s *shell) prints(want string, args ...string) {
	s.t.Helper()
	if got := s.ok(args...); !strings.Contains(got, want) {
		s.t.Errorf("%q printed %q, want %q in it", args, got, want)
	}
}

// soonPrints runs wasmactord until its output holds want.
func (s *shell) soonPrints(want string, args ...string) {
	s.t.Helper()
	var got string
	if !eventually(func() bool { got = s.ok(args...); return strings.Contains(got, want) }) {
		s.t.Fatalf("%q still prints %q, want %q in it", args, got, want)
	}
}

// fails runs wasmactord, which must fail with want in its message.
func (s *shell) fails(want string, args ...string) {
	s.t.Helper()
	if _, stderr, status := s.run(args...); status == 0 || !strings.Contains(stderr, want) {
		s.t.Errorf("%q exited %d with %q, want a failure with %q in it", args, status, stderr, want)
	}
}

// A daemon is a running serve, dev or watch.
type daemon struct {
	t     *testing.T
	cmd   *exec.Cmd
	url   string
	ended chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

var listening = regexp.MustCompile(`listening on (\S+)\n`)

// start runs wasmactord until it listens.
func (s *shell) start(args ...string) *daemon {
	s.t.Helper()
	d := s.background(args...)
	d.url = d.await(listening)[1]
	return d
}

// background starts wasmactord, which ends with the test at the latest.
func (s *shell) background(args ...string) *daemon {
	s.t.Helper()
	d := &daemon{t: s.t, cmd: s.command(program, args...), ended: make(chan struct{})}
	d.cmd.Stdout, d.cmd.Stderr = d, d
	must(s.t, d.cmd.Start())
	go func() {
		_ = d.cmd.Wait() // stop reads the status
		close(d.ended)
	}()
	s.t.Cleanup(func() { <-d.ended })
	return d
}

func (d *daemon) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.output.Write(p)
}

func (d *daemon) printed() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.output.String()
}

func (d *daemon) hasEnded() bool {
	select {
	case <-d.ended:
		return true
	default:
		return false
	}
}

// await returns the first match in the output, once there is one.
func (d *daemon) await(pattern *regexp.Regexp) []string {
	d.t.Helper()
	eventually(func() bool { return d.hasEnded() || pattern.MatchString(d.printed()) })
	match := pattern.FindStringSubmatch(d.printed())
	if match == nil {
		d.t.Fatalf("no %q in the output:\n%s", pattern, d.printed())
	}
	return match
}

// stop signals the daemon, which must exit 0.
func (d *daemon) stop(signal syscall.Signal) {
	d.t.Helper()
	must(d.t, d.cmd.Process.Signal(signal))
	if !eventually(d.hasEnded) || !d.cmd.ProcessState.Success() {
		d.t.Fatalf("no clean exit on %v:\n%s", signal, d.printed())
	}
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
