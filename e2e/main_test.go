package e2e

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	probe     = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}
	counter   = &Module{Name: "counter", Dir: "examples/counter"}
	doubler   = &Module{Name: "doubler", Dir: "e2e/testdata/doubler"}
	order     = &Module{Name: "order", Dir: "examples/order-wasm"}
	account   = &Module{Name: "account", Dir: "examples/bank"}
	checkout  = &Module{Name: "checkout", Dir: "examples/checkout/checkout"}
	inventory = &Module{Name: "inventory", Dir: "examples/checkout/inventory"}
	payment   = &Module{Name: "payment", Dir: "examples/checkout/payment"}

	// probes has the probe of each SDK. Each must pass the conformance suite.
	probes = []*Module{probe}
)

var shared *Host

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

func setUp(dir string) error {
	if err := Build(dir); err != nil {
		return err
	}
	h := HostIn(filepath.Join(dir, "data"))
	if err := h.Launch(); err != nil {
		return fmt.Errorf("%w\n%s", err, h.Output)
	}
	shared = h
	for _, m := range append([]*Module{counter, doubler, order, account, checkout, inventory, payment}, probes...) {
		if err := m.Build(dir); err != nil {
			return err
		}
		versions := [][]byte{m.Wasm}
		if slices.Contains(probes, m) {
			versions = [][]byte{m.Rebuilt, m.Wasm}
		}
		for _, wasm := range versions {
			if r := h.Try("PUT", "/v1/types/"+m.Name+"/module", string(wasm)); r.Status != http.StatusCreated {
				return fmt.Errorf("deploying %s: %s", m.Dir, r)
			}
		}
	}
	return nil
}

func tearDown(dir string) (err error) {
	if shared != nil {
		if code := shared.End(syscall.SIGTERM); code != 0 {
			err = fmt.Errorf("the shared host exited with status %d:\n%s", code, shared.Output.Tail())
		}
	}
	return errors.Join(err, os.RemoveAll(dir))
}

// ownType deploys a module on the shared host under a new name, with settings for this test alone.
func ownType(t *testing.T, m *Module, settings string) ActorType {
	t.Helper()
	k := shared.Type(t, Unique(m.Name))
	k.Deploy(m.Wasm)
	k.Set(settings)
	return k
}
