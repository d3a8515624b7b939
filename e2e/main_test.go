package e2e

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const (
	root = ".."
	// patience bounds every wait. Only a failing test spends it.
	patience = 90 * time.Second
)

var seed = flag.Uint64("seed", rand.Uint64(), "the seed of the tests' random choices")

// module is a behaviour, and the type that it is deployed as on the shared host.
type module struct {
	name, dir string
	wasm      []byte
	// rebuilt behaves the same, with other bytes, so deploying it makes a new version.
	rebuilt []byte
}

var (
	probe     = &module{name: "probe", dir: "guest-sdk/conformance/go"}
	counter   = &module{name: "counter", dir: "examples/counter"}
	doubler   = &module{name: "doubler", dir: "e2e/testdata/doubler"}
	order     = &module{name: "order", dir: "examples/order-wasm"}
	account   = &module{name: "account", dir: "examples/bank"}
	checkout  = &module{name: "checkout", dir: "examples/checkout/checkout"}
	inventory = &module{name: "inventory", dir: "examples/checkout/inventory"}
	payment   = &module{name: "payment", dir: "examples/checkout/payment"}

	// probes has the probe of each SDK. Each must pass the conformance suite.
	probes = []*module{probe}
)

var (
	binary string
	// cache is filled by the shared host, so that no other has to compile.
	cache  string
	shared *host
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6") // Tests mostly wait. The command line overrides this.
	flag.Parse()
	dir, err := os.MkdirTemp("", "wasmactor-e2e-")
	if err == nil {
		if err = setUp(dir); err == nil {
			m.Run()
		}
		err = errors.Join(err, tearDown(dir))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func setUp(dir string) (err error) {
	binary, cache = filepath.Join(dir, "bin", "wasmactord"), filepath.Join(dir, "cache")
	if err := run("go", "build", "-o", binary, "./cmd/wasmactord"); err != nil {
		return err
	}
	h := hostIn(filepath.Join(dir, "data"))
	if err := h.launch(); err != nil {
		return fmt.Errorf("%w\n%s", err, h.output)
	}
	shared = h
	for _, m := range append([]*module{counter, doubler, order, account, checkout, inventory, payment}, probes...) {
		file := filepath.Join(dir, m.name+".wasm")
		if err := run(binary, "build", m.dir, "-o", file); err != nil {
			return err
		}
		if m.wasm, err = os.ReadFile(file); err != nil {
			return err
		}
		versions := [][]byte{m.wasm}
		if slices.Contains(probes, m) {
			const customSection = "\x00\x08\x07rebuilt"
			m.rebuilt = append(slices.Clip(m.wasm), customSection...)
			versions = [][]byte{m.rebuilt, m.wasm}
		}
		for _, wasm := range versions {
			if r := h.try("PUT", "/v1/types/"+m.name+"/module", string(wasm)); r.status != http.StatusCreated {
				return fmt.Errorf("deploying %s: %s", m.dir, r)
			}
		}
	}
	return nil
}

func tearDown(dir string) (err error) {
	if shared != nil {
		if code := shared.end(syscall.SIGTERM); code != 0 {
			err = fmt.Errorf("the shared host exited with status %d:\n%s", code, shared.output.tail())
		}
	}
	return errors.Join(err, os.RemoveAll(dir))
}

// command runs in the repository's root, free of the developer's own settings.
func command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay = root, diesWithTheTests, 5*time.Second
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "WASMACTOR_") })
	return cmd
}

// diesWithTheTests keeps a panic or a time-out from leaving hosts behind, where the system can.
var diesWithTheTests *syscall.SysProcAttr

func run(name string, args ...string) error {
	if out, err := command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %q: %w\n%s", name, args, err, out)
	}
	return nil
}

// noteSources shows go test what the binary was built from. Otherwise it would
// repeat a cached pass after the host has changed. It sees only what tests read.
var noteSources = sync.OnceValue(func() error {
	return filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && path != root && (d.Name()[0] == '.' || d.Name() == "node_modules") {
			return filepath.SkipDir
		}
		return nil // Listing a folder notes each file's size and time.
	})
})

// parallel starts every test.
func parallel(t *testing.T) {
	t.Helper()
	t.Parallel()
	check(t, noteSources())
}

func random(t *testing.T) *rand.Rand {
	t.Helper()
	t.Logf("repeat with -seed %d", *seed)
	return rand.New(rand.NewPCG(*seed, 0))
}

func fork(r *rand.Rand) *rand.Rand { return rand.New(rand.NewPCG(r.Uint64(), r.Uint64())) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually polls until the condition returns nil.
func eventually(t *testing.T, condition func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		err := condition()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", patience, err)
		}
		time.Sleep(pause)
	}
}

func unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}
