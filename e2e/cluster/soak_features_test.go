package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/history"
)

// features is the part of a round's load that uses all but plain commands.
type features struct {
	soak *soak
	*load
	lanes   []*lane
	ledgers []*ledger
	marker  string // An actor has stored it, and nothing else has.

	readers     sync.WaitGroup // They go on after the load, until all has arrived.
	reading     context.Context
	stopReading func()
}

func (s *soak) startFeatures(compacts bool) *features {
	s.t.Helper()
	f := &features{soak: s, load: s.load}
	ctx, cancel := context.WithCancel(f.ctx)
	f.reading, f.stopReading = ctx, func() { cancel(); f.readers.Wait() }
	s.t.Cleanup(f.stopReading)
	f.verifyTracing()
	f.planLanes()
	f.startReaders()
	f.startLanes()
	f.startChores(compacts)
	return f
}

// progresses waits until every lane has sent a message that it began from now on.
func (f *features) progresses() {
	f.c.t.Helper()
	since := time.Now()
	f.c.eventually("every feature to make progress", func() error {
		f.unsurprised()
		f.mu.Lock()
		defer f.mu.Unlock()
		for _, l := range f.lanes {
			if !f.latest[activity{l.flow.name, nil}].After(since) {
				return fmt.Errorf("no success in %s; the last refusals were %q", l.flow.name, f.refusals[max(0, len(f.refusals)-3):])
			}
		}
		return nil
	})
}

// verify checks a finished load. It goes on after a failure, to tell of all.
func (f *features) verify() {
	s := f.soak
	s.t.Helper()
	for _, l := range f.lanes {
		if l.flow.arrivals != nil {
			f.expectAll("the actor "+l.actor(), l, l.flow.promise, func() []int { return l.flow.arrivals(f, l) })
		}
		s.counts.add("messages checked, by way in", l.flow.name, l.sent)
	}
	// After this no subscription has a repeat left to deliver.
	for _, o := range s.outlets {
		s.reaches("/v1/subscriptions/"+o.name, `{"lag":0}`)
	}
	for _, ledger := range f.ledgers {
		for _, l := range f.lanes {
			if l.flow.publishes && (ledger.only == nil || ledger.only == l) {
				f.expectAll(ledger.name, l, ledger.promise, func() []int { return ledger.of(l) })
				s.counts.add("entries checked, by way out", ledger.name, l.sent)
			}
		}
	}
	f.verifyChores()
	f.unsurprised()
	s.note("checked every feature")
	if s.t.Failed() {
		s.t.FailNow()
	}
	f.stopReading()
}

func (f *features) expectAll(where string, l *lane, promise history.Delivery, arrivals func() []int) {
	f.c.t.Helper()
	for overdue := time.Now().Add(Patience); ; time.Sleep(100 * time.Millisecond) {
		arrived := arrivals()
		err := history.CheckSequence(l.sent, arrived, promise)
		if err == nil {
			return
		}
		if errors.Is(err, history.ErrViolation) || time.Now().After(overdue) || f.c.t.Failed() { // One long wait is enough.
			f.c.t.Errorf("from %s to %s: %v\nall that arrived: %d", l.id, where, err, arrived)
			return
		}
	}
}

// tally counts what a run has done, in groups.
type tally struct {
	mu     sync.Mutex
	groups map[string]map[string]int
}

func (t *tally) add(group, what string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.groups == nil {
		t.groups = map[string]map[string]int{}
	}
	if t.groups[group] == nil {
		t.groups[group] = map[string]int{}
	}
	t.groups[group][what] += n
}

func (t *tally) String() (text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, group := range slices.Sorted(maps.Keys(t.groups)) {
		var each []string
		for _, what := range slices.Sorted(maps.Keys(t.groups[group])) {
			each = append(each, fmt.Sprint(what, " ", t.groups[group][what]))
		}
		text += group + ": " + strings.Join(each, ", ") + "\n"
	}
	return text
}
