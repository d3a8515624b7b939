package e2e

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestAFloodOfSlowAsksIsRefusedAndSparesOtherTypes(t *testing.T) {
	Parallel(t)
	h := NewHost(t)
	h.Env = []string{"GOMAXPROCS=1"} // So that no machine keeps up.
	h.Start(t)
	h.Deploy(t, grinder.Name, grinder.Wasm)
	h.Deploy(t, counter.Name, counter.Wasm)
	k, other := h.TypeOf(t, grinder), h.TypeOf(t, counter).Fresh()
	other.Ask("add", `{"by":1}`).Replies(Value(1))

	const slow = `{"rounds":10000000}`
	flood, stop := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	defer callers.Wait()
	defer stop()
	for i := range 400 {
		callers.Go(func() {
			for flood.Err() == nil {
				if h.Try("POST", k.Actor(strconv.Itoa(i)).Path("/grind"), slow, Until(flood)).Status != 200 {
					time.Sleep(100 * time.Millisecond)
				}
			}
		})
	}
	// An ask that is taken waits behind the flood, so these give up at once.
	var refused Response
	var a Actor
	Eventually(t, func() error {
		a = k.Fresh()
		refused = a.Ask("grind", `{"rounds":1}`, Param("timeout", "50ms"))
		return Unless(refused.Status == 429, "%s", refused)
	})
	refused.FailsAs(429, "overloaded")
	Equal(t, "Retry-After", refused.Header.Get("Retry-After"), "1")
	a.Reaches("/mailbox", `{"status":"idle","depth":0}`)
	a.Get("/events").FailsAs(404, "unknown_actor")
	other.Ask("add", `{"by":1}`).Replies(Value(2))
	k.Fresh().Tell("grind", `{"rounds":1}`)
}
