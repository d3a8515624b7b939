package harness

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// Main runs a package's tests, with a host for them to share.
func Main(m *testing.M, setUp func(shared *Host) error) {
	_ = flag.Set("test.parallel", "6") // Tests mostly wait. The command line overrides this.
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
	if err := Build(dir); err != nil {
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

// Install builds a module unless it has been, and deploys it under its name.
func (h *Host) Install(m *Module) error {
	if m.Wasm == nil && m.failed == nil {
		m.failed = m.Build(filepath.Dir(h.Dir))
	}
	if m.failed != nil {
		return m.failed
	}
	r := h.Try("PUT", "/v1/types/"+m.Name+"/module", string(m.Wasm))
	return Unless(r.Status == http.StatusCreated || r.Status == http.StatusOK, "deploying %s: %s", m.Dir, r)
}
