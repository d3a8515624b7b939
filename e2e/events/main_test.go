package events

import (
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

func TestMain(m *testing.M) { Main(m, Share(&shared, probe, counter, doubler)) }
