package console

import (
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	probe   = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}
	order   = &Module{Name: "order", Dir: "examples/order-wasm"}
	counter = &Module{Name: "counter", Dir: "examples/counter"}
	shared  *Host
)

func TestMain(m *testing.M) { Main(m, Share(&shared, probe, order, counter)) }
