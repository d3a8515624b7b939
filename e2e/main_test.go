package e2e

import (
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	probe     = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}
	counter   = &Module{Name: "counter", Dir: "examples/counter"}
	doubler   = &Module{Name: "doubler", Dir: "e2e/testdata/doubler"}
	grinder   = &Module{Name: "grinder", Dir: "e2e/testdata/grinder"}
	renamer   = &Module{Name: "renamer", Dir: "e2e/testdata/renamer"}
	resetter  = &Module{Name: "resetter", Dir: "e2e/testdata/resetter"}
	order     = &Module{Name: "order", Dir: "examples/order-wasm"}
	account   = &Module{Name: "account", Dir: "examples/bank"}
	checkout  = &Module{Name: "checkout", Dir: "examples/checkout/checkout"}
	inventory = &Module{Name: "inventory", Dir: "examples/checkout/inventory"}
	payment   = &Module{Name: "payment", Dir: "examples/checkout/payment"}
)

var shared *Host

func TestMain(m *testing.M) {
	Main(m, func(h *Host) error {
		shared = h
		for _, m := range []*Module{probe, counter, doubler, grinder, renamer, resetter, order, account, checkout, inventory, payment} {
			if err := h.Install(m); err != nil {
				return err
			}
		}
		// Compiled once here, it is in the cache for every host.
		return h.Install(&Module{Name: "rebuilt", Wasm: probe.Rebuilt})
	})
}

// ownType deploys a module on the shared host under a new name, with settings for this test alone.
func ownType(t *testing.T, m *Module, settings string) ActorType {
	t.Helper()
	return shared.OwnType(t, m, settings)
}
