package host_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/host"
	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
	"github.com/wasmactor/wasmactor/internal/fuzz"
)

// The compiler needs memory for each local in each loop. That makes over a gigabyte here, and grows with the square.
func TestAModuleThatWouldTakeGigabytesToCompileIsRefused(t *testing.T) {
	const n = 4000
	body := strings.Repeat(w.Loop, n)
	for local := range n {
		body += w.Get(local) + w.Drop
	}
	h, wasm := open(t, host.Config{}), w.Module{Funcs: []w.Func{{Locals: n, Body: body + strings.Repeat(w.End, n)}}}.Bytes()
	fuzz.Within(t, 200<<20, func() {
		_, err := h.Deploy(t.Context(), "dear", wasm)
		if refusal, ok := errors.AsType[*host.Error](err); !ok || refusal.Code != "invalid_module" || !strings.Contains(err.Error(), "compiling it takes more") {
			t.Errorf("got %v; want an invalid module, for what compiling it takes", err)
		}
	})
}
