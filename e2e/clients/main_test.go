package clients

import (
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	probe  = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}
	order  = &Module{Name: "order", Dir: "examples/order-wasm"}
	shared *Host
)

func TestMain(m *testing.M) { Main(m, Share(&shared, probe, order)) }

// tool returns the path of a program, or skips the test.
func tool(t *testing.T, name string) string {
	t.Helper()
	if name == "tsc" || name == "esbuild" {
		tool(t, "node")
		name = inRepo(t, "guest-sdk/typescript/node_modules/.bin/"+name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("this test needs %s; .ci/run installs it", name)
	}
	return path
}

func inRepo(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(Root, name))
	Check(t, err)
	return path
}
