package e2e

import (
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestSIGTERMAnswersWaitingAsksAndKeepsTheirMail(t *testing.T) {
	Parallel(t)
	h := StartHost(t, probe)
	k := h.TypeOf(t, probe)
	k.Set(`{"retry_after":["1h"]}`)
	stuck, holder := k.Fresh(), k.Fresh()
	stuck.Tell("crash_until", Flaky(1, "blocker")).Reaches(`{"attempts":1}`)
	queued := stuck.AskLater("append", Value("queued"), Param("timeout", "1h"))
	deferred := holder.AskLater("hold", `{}`, Param("timeout", "1h"))
	stuck.Reaches("/mailbox", `{"depth":2}`)
	holder.Reaches("", `{"seq":1}`)

	h.Terminate(t)
	first, second := k.Message(queued().Fails(504).MessageID), k.Message(deferred().Fails(504).MessageID)
	h.Start(t)
	stuck.Resume()
	first.Reaches(`{"status":"done","reply":{"count":2}}`)
	holder.Ask("release", Value("free")).Is(200)
	second.Reaches(`{"status":"done","reply":"free"}`)
}

func TestSIGTERMUnderLoadAnswersWhatItStored(t *testing.T) {
	Parallel(t)
	const clients, mostEach = 16, 20_000
	h := StartHost(t, counter)
	a := h.TypeOf(t, counter).Fresh()
	var done, unknown atomic.Int64
	var running sync.WaitGroup
	defer running.Wait()
	for range clients {
		running.Go(func() {
			for range mostEach {
				r := a.Ask("add", `{"by":1}`)
				if r.Status != 200 {
					if r.Status == 504 {
						unknown.Add(1)
					}
					return
				}
				done.Add(1)
			}
		})
	}
	Eventually(t, func() error { return Unless(done.Load() >= 500, "only %d commands", done.Load()) })
	h.Terminate(t)
	running.Wait()

	h.Start(t)
	stored := Decode[struct{ Value int64 }](a.Ask("add", `{"by":0}`).Is(200)).Value
	if stored < done.Load() || stored > done.Load()+unknown.Load() {
		t.Errorf("%d commands are stored; %d were answered, and %d more got 504", stored, done.Load(), unknown.Load())
	}
}
