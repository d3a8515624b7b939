package compact

import (
	"path/filepath"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	probe   = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}
	counter = &Module{Name: "counter", Dir: "examples/counter"}
)

func TestMain(m *testing.M) {
	Main(m, func(h *Host) error { return h.Install(probe, counter) })
}

func compact(t *testing.T, h *Host) Response { return h.Do(t, "POST", "/v1/compact", "") }

// compactUntil starts a compaction, and returns once a path exists or the compaction has ended.
func compactUntil(h *Host, pattern string) (answer <-chan Response) {
	answered := make(chan Response, 1)
	go func() { answered <- h.Try("POST", "/v1/compact", "") }()
	for len(answered) == 0 {
		if found, _ := filepath.Glob(pattern); found != nil {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return answered
}
