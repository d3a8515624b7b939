package e2e

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestSIGTERMAnswersWaitingAsksAndKeepsTheirMail(t *testing.T) {
	parallel(t)
	h := startHost(t, probe)
	k := h.typeOf(t, probe)
	k.set(`{"retry_after":["1h"]}`)
	stuck, holder := k.fresh(), k.fresh()
	stuck.tell("crash_until", flaky(1, "blocker")).reaches(`{"attempts":1}`)
	queued := stuck.askLater("append", value("queued"), param("timeout", "1h"))
	deferred := holder.askLater("hold", `{}`, param("timeout", "1h"))
	stuck.reaches("/mailbox", `{"depth":2}`)
	holder.reaches("", `{"seq":1}`)

	h.terminate(t)
	first, second := k.message(queued().fails(504).MessageID), k.message(deferred().fails(504).MessageID)
	h.start(t)
	stuck.resume()
	first.reaches(`{"status":"done","reply":{"count":2}}`)
	holder.ask("release", value("free")).is(200)
	second.reaches(`{"status":"done","reply":"free"}`)
}

func TestSIGTERMUnderLoadAnswersWhatItStored(t *testing.T) {
	parallel(t)
	const clients, mostEach = 16, 20_000
	h := startHost(t, counter)
	a := h.typeOf(t, counter).fresh()
	var done, unknown atomic.Int64
	var running sync.WaitGroup
	defer running.Wait()
	for range clients {
		running.Go(func() {
			for range mostEach {
				r := a.ask("add", `{"by":1}`)
				if r.status != 200 {
					if r.status == 504 {
						unknown.Add(1)
					}
					return
				}
				done.Add(1)
			}
		})
	}
	eventually(t, func() error { return unless(done.Load() >= 500, "only %d commands", done.Load()) })
	h.terminate(t)
	running.Wait()

	h.start(t)
	stored := decode[struct{ Value int64 }](a.ask("add", `{"by":0}`).is(200)).Value
	if stored < done.Load() || stored > done.Load()+unknown.Load() {
		t.Errorf("%d commands are stored; %d were answered, and %d more got 504", stored, done.Load(), unknown.Load())
	}
}
