package events

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// crew is consumers that note what they work on, and acknowledge it.
type crew struct {
	mu      sync.Mutex
	done    []item // Each once, as it was first worked on.
	seen    map[string]bool
	repeats int
	stop    func()
}

// startCrew has each consumer call the hosts in turn. Its decision is "ack", "nack", or "drop" to say nothing.
func startCrew(s subscription, size int, hosts []*Host, decide func(consumer int, items []item) string) *crew {
	ctx, cancel := context.WithCancel(s.t.Context())
	var consumers sync.WaitGroup
	c := &crew{seen: map[string]bool{}, stop: func() { cancel(); consumers.Wait() }}
	s.t.Cleanup(c.stop)
	for n := range size {
		consumers.Go(func() {
			for turn := n; ctx.Err() == nil; turn++ {
				h := hosts[turn%len(hosts)]
				r := h.Do(s.t, "POST", s.path()+"/pull?max=7&wait=5s", "", Until(ctx))
				if r.Status != 200 {
					if !Unsettled(r.Status) {
						s.t.Error(r)
					}
					time.Sleep(10 * time.Millisecond)
					continue
				}
				items := itemsOf(r)
				verdict := decide(n, items)
				if verdict == "ack" {
					c.note(items)
				}
				if verdict != "drop" { // A verdict that is lost is made up for by the lease.
					hosts[(turn+1)%len(hosts)].Try("POST", s.path()+"/"+verdict, ToJSON(receipts(items)))
				}
			}
		})
	}
	return c
}

func alwaysAck(int, []item) string { return "ack" }

func (c *crew) note(items []item) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, i := range items {
		if c.seen[i.ID] {
			c.repeats++
		} else {
			c.seen[i.ID], c.done = true, append(c.done, i)
		}
	}
}

func (c *crew) count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.done)
}

// awaitProgress returns once a good deal more has come through.
func (c *crew) awaitProgress(t *testing.T) {
	t.Helper()
	before := c.count()
	Eventually(t, func() error { return Unless(c.count() > before+100, "the consumers have had %d entries", c.count()) })
}

func (c *crew) finish(s subscription) []item {
	s.t.Helper()
	s.catchesUp()
	c.stop()
	Equal(s.t, "dead letters", len(s.letters().DeadLetters()), 0)
	return c.done
}

// patient is a ladder that no test comes to the end of.
var patient = `"retry_after":` + ToJSON(slices.Repeat([]string{"1ms"}, 100))
