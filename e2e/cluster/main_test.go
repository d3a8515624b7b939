package cluster

import (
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
	AtOnce = 3 // More clusters would starve two cores.
	Main(m, func(h *Host) error {
		defer h.End(syscall.SIGTERM) // It only fills the cache.
		scratch = filepath.Dir(h.Dir)
		return h.Install(probe, counter, doubler, account)
	})
}
