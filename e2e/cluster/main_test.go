package cluster

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	probe   = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}
	counter = &Module{Name: "counter", Dir: "examples/counter"}
	doubler = &Module{Name: "doubler", Dir: "e2e/testdata/doubler"}
	account = &Module{Name: "account", Dir: "examples/bank"}
)

// scratch lasts as long as the tests.
var scratch string

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "3") // More clusters at once would starve two cores. The command line overrides this.
	flag.Parse()
	var err error
	if scratch, err = os.MkdirTemp("", "wasmactor-e2e-"); err == nil {
		if err = setUp(); err == nil {
			m.Run()
		}
		err = errors.Join(err, os.RemoveAll(scratch))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// setUp has one host compile the modules, into the cache that all share.
func setUp() error {
	if err := Build(scratch); err != nil {
		return err
	}
	h := HostIn(filepath.Join(scratch, "data"))
	if err := h.Launch(); err != nil {
		return fmt.Errorf("%w\n%s", err, h.Output)
	}
	defer h.End(syscall.SIGTERM)
	for _, m := range []*Module{probe, counter, doubler, account} {
		if err := m.Build(scratch); err != nil {
			return err
		}
		if r := h.Try("PUT", "/v1/types/"+m.Name+"/module", string(m.Wasm)); r.Status != http.StatusCreated {
			return fmt.Errorf("deploying %s: %s\n%s", m.Dir, r, h.Output.Tail())
		}
	}
	return nil
}
