package power

import (
	"errors"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	probe   = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}
	counter = &Module{Name: "counter", Dir: "examples/counter"}
)

func TestMain(m *testing.M) {
	Main(m, func(h *Host) error {
		// Compiled once here, they are in the cache for every host.
		return errors.Join(h.Install(probe), h.Install(counter), h.Install(&Module{Name: "rebuilt", Wasm: counter.Rebuilt}))
	})
}

// sizes are how many hosts a test is run with.
var sizes = map[string]int{"alone": 1, "cluster": 3}
