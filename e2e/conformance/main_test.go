package conformance

import (
	"flag"
	"path/filepath"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	given = flag.String("probe", "", "check only this `folder or Wasm file`, absolute or relative to the repository's root")

	shared  *Host
	probes  []*Module
	counter = &Module{Name: "counter", Dir: "examples/counter"}
)

func TestMain(m *testing.M) {
	Main(m, func(h *Host) error {
		shared = h
		for _, language := range Languages {
			probes = append(probes, &Module{Name: "probe-" + language, Dir: "guest-sdk/conformance/" + language, Language: language})
		}
		if *given != "" {
			probes = []*Module{{Name: "probe", Dir: *given, Language: filepath.Base(*given)}}
		}
		return h.Install(counter)
	})
}

// deploy puts a probe on the shared host, or skips the test. One that was asked for is never skipped.
func deploy(t *testing.T, m *Module) {
	t.Helper()
	if *given == "" {
		Needs(t, m.Language)
	}
	Check(t, shared.Install(m))
}
