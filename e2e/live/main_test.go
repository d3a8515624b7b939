package live

import (
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	probe  = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}
	shared *Host
)

func TestMain(m *testing.M) { Main(m, Share(&shared, probe)) }
