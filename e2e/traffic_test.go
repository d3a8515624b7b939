package e2e

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// traffic is clients that append keyed values to probes, and remember what each log must then hold.
// One that is refused gives the value up, and one that is left in doubt repeats it.
type traffic struct {
	t                 *testing.T
	accepted, refused atomic.Int64
	over, paused      atomic.Bool
	clients           sync.WaitGroup
	logs              sync.Map // Of []string, by Actor.
}

// startTraffic gives each client one of the types in turn. Values have about size bytes, and do not compress.
func startTraffic(t *testing.T, clients, size int, types ...ActorType) *traffic {
	tr, seeds := &traffic{t: t}, Random(t)
	t.Cleanup(tr.stop)
	for client := range clients {
		r := Fork(seeds)
		tr.clients.Go(func() {
			for !tr.over.Load() {
				if tr.paused.Load() {
					time.Sleep(20 * time.Millisecond)
					continue
				}
				tr.fill(types[client%len(types)].Fresh(), r, size)
			}
		})
	}
	return tr
}

func noise(r *rand.Rand, size int) string {
	var bytes []byte
	for len(bytes) < size*3/4 {
		bytes = binary.LittleEndian.AppendUint64(bytes, r.Uint64())
	}
	return base64.RawURLEncoding.EncodeToString(bytes)
}

func (tr *traffic) fill(a Actor, r *rand.Rand, size int) {
	var log []string
	defer func() { tr.logs.Store(a, log) }()
	for n := 0; len(log) < min(16, 1+(64<<10)/size) && !tr.over.Load(); n++ {
		value, options := noise(r, size), []Option{Key(fmt.Sprint(n))}
		if r.IntN(2) == 0 {
			options = append(options, Async)
		}
		answer := a.Ask("append", `{"value":"`+value+`"}`, options...)
		if answer.Status == 429 || answer.Status == 503 {
			if tr.refused.Add(1); answer.Header.Get("Retry-After") == "" {
				tr.t.Errorf("%s\nwant a Retry-After", answer)
			}
			time.Sleep(20 * time.Millisecond)
			continue
		}
		for end := time.Now().Add(Patience); Unsettled(answer.Status) && time.Now().Before(end) && !tr.t.Failed(); {
			time.Sleep(20 * time.Millisecond)
			if answer = a.Ask("append", Value(value), options...); answer.Status == 503 {
				tr.refused.Add(1)
			}
		}
		if answer.Status/100 != 2 {
			tr.t.Error(answer)
			tr.over.Store(true)
			return
		}
		log = append(log, value)
		tr.accepted.Add(1)
	}
}

// gets waits until a counter has risen by so much.
func (tr *traffic) gets(counter *atomic.Int64, more int64, from *Host) {
	tr.t.Helper()
	goal := counter.Load() + more
	Eventually(tr.t, func() error {
		if from.HasExited() || tr.over.Load() {
			tr.t.Fatalf("the traffic has ended (the host has exited: %t)", from.HasExited())
		}
		return Unless(counter.Load() >= goal, "the clients are stuck, with %d accepted and %d refused", tr.accepted.Load(), tr.refused.Load())
	})
}

func (tr *traffic) stop() {
	tr.over.Store(true)
	tr.clients.Wait()
}

// check expects, of a host with the same data, each accepted value once and in order, and no refused one.
func (tr *traffic) check(h *Host) {
	tr.t.Helper()
	tr.stop()
	for key, log := range tr.logs.Range {
		a, want := key.(Actor), log.([]string)
		var got []string
		Eventually(tr.t, func() error { // A tell may have yet to be handled, and a partition may be changing hands.
			if r := h.Insist(tr.t, "GET", a.Path(""), ""); r.Status != 404 {
				got = Decode[struct{ State struct{ Log []string } }](r.Is(200)).State.Log
			}
			return Unless(len(got) >= len(want), "the log of %s has %d of %d values", a.ID, len(got), len(want))
		})
		Check(tr.t, Unless(slices.Equal(got, want), "the log of %s is %.12q, want %.12q", a.ID, got, want))
	}
	tr.t.Logf("%d accepted, %d refused", tr.accepted.Load(), tr.refused.Load())
}
