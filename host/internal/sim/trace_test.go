package sim

import (
	"math/rand/v2"

	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Traces draw nothing from a run's own chance, so its schedule is the same with them and without.

func newTracer() *trace.Tracer {
	return &trace.Tracer{Now: func() int64 { return 0 }, Random: rand.New(rand.NewPCG(1, 1)).Uint64}
}

// traceOf gives two in three requests a trace, half of them sampled, with the text as its state.
func traceOf(text string) *entry.Trace {
	flags := uint8(xxhash.Sum64String(text) % 3)
	if flags == 2 {
		return nil
	}
	return &entry.Trace{ID: [16]byte{1}, Span: [8]byte{1}, Flags: flags, State: text}
}

func sameTrace(a, b *entry.Trace) bool { return a == b || a != nil && b != nil && *a == *b }
