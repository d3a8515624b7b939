package harness

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// AtOnce is how many tests [Main] runs together, unless the command line says. They mostly wait.
var AtOnce = 6

// Main runs a package's tests, with a host for them to share. What that compiles is in the cache for every other.
func Main(m *testing.M, setUp func(shared *Host) error) {
	_ = flag.Set("test.parallel", strconv.Itoa(AtOnce))
	flag.Parse()
	if err := withHost(m, setUp); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withHost(m *testing.M, setUp func(*Host) error) error {
	dir, err := os.MkdirTemp("", "wasmactor-e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := buildBinary(dir); err != nil {
		return err
	}
	h := HostIn(filepath.Join(dir, "data"))
	if err := h.Launch(); err != nil {
		return fmt.Errorf("%w\n%s", err, h.Output)
	}
	if err = setUp(h); err == nil {
		m.Run()
	}
	if code := h.End(syscall.SIGTERM); code != 0 {
		err = errors.Join(err, fmt.Errorf("the shared host exited with status %d:\n%s", code, h.Output.Tail()))
	}
	return err
}

// Share is the usual set-up for [Main]: it installs the modules, and leaves the host in *shared.
func Share(shared **Host, modules ...*Module) func(*Host) error {
	return func(h *Host) error {
		*shared = h
		return h.Install(modules...)
	}
}

// Install builds each module unless it has been, and deploys it under its name.
func (h *Host) Install(modules ...*Module) error {
	for _, m := range modules {
		if err := h.install(m); err != nil {
			return err
		}
	}
	return nil
}

func (h *Host) install(m *Module) error {
	if m.Wasm == nil && m.failed == nil {
		m.failed = m.Build(filepath.Dir(h.Dir))
	}
	if m.failed != nil {
		return m.failed
	}
	r := h.Try("PUT", "/v1/types/"+m.Name+"/module", string(m.Wasm))
	return Unless(r.Status == http.StatusCreated || r.Status == http.StatusOK, "deploying %s: %s", m.Dir, r)
}
