package events

import (
	"errors"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	probe   = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}
	counter = &Module{Name: "counter", Dir: "examples/counter"}
	doubler = &Module{Name: "doubler", Dir: "e2e/testdata/doubler"}

	// shared has one partition, and is never restarted.
	shared *Host
)

func TestMain(m *testing.M) {
	Main(m, func(h *Host) error {
		shared = h
		return errors.Join(h.Install(probe), h.Install(counter), h.Install(doubler))
	})
}
