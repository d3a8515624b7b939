package openapi

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	order   = &Module{Name: "order", Dir: "examples/order-wasm"}
	outline = &Module{Name: "outline", Dir: "e2e/openapi/testdata/outline"}
	shared  *Host
)

const (
	anOrder   = `{"customer":"c-1","items":[{"sku":"tea","qty":2,"price_cents":250}]}`
	anOutline = `{"root":{"title":"a","children":[{"title":"b","children":[],"weight":9007199254740993}]}}`
)

func TestMain(m *testing.M) { Main(m, Share(&shared, order, outline)) }

// outside returns the address of what stands for every webhook, broker, database and bucket. It hangs up on them all.
func outside(t *testing.T) string {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	t.Cleanup(func() { ln.Close() })
	go func() {
		for conn, err := ln.Accept(); err == nil; conn, err = ln.Accept() {
			conn.Close()
		}
	}()
	return ln.Addr().String()
}

// tool skips the test unless .ci/tools/openapi has installed the program.
func tool(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	dir := os.Getenv("E2E_OPENAPI_TOOLS")
	if dir == "" {
		t.Skipf(`%s is missing; run: eval "$(.ci/tools/openapi install)"`, name)
	}
	return Command(filepath.Join(dir, name), args...)
}

func run(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	var out strings.Builder
	if cmd.Stdout = &out; *thorough > 0 {
		cmd.Stdout = io.MultiWriter(&out, os.Stdout)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v\n%s", filepath.Base(cmd.Path), err, &out)
	}
}

// save puts what a host serves at a path into a file.
func save(t *testing.T, h *Host, path, file string) string {
	t.Helper()
	Check(t, os.WriteFile(file, []byte(h.Get(t, path).Is(200).Body), 0o600))
	return file
}
