package cluster

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/history"
)

const (
	// There are enough of each kind that every partition is likely to have some.
	counters, receivers, accounts = 12, 8, 12
	opening                       = 1000

	// The pauses leave two cores room for several clusters.
	writePause, readPause = 40 * time.Millisecond, 300 * time.Millisecond
	// mostSteps bounds a client, which at that pace takes half an hour.
	mostSteps = 50_000
)

// workload is the modules that a load needs.
var workload = []*Module{counter, probe, account}

// temper is how long clients wait for an answer.
type temper bool

const (
	patient temper = false
	// hasty clients give up within longestWait, so they keep calling a host that is stuck.
	hasty       temper = true
	longestWait        = 2 * time.Second
)

// load is clients at each of some hosts, and all that they have seen.
type load struct {
	c      *cluster // For the test's goroutine only.
	hosts  []*member
	temper temper
	prefix string // Of its actors' ids.

	running  sync.WaitGroup
	stopping chan struct{}   // Closed when clients should start nothing new.
	ctx      context.Context // Ends when they should give up.
	abort    func()
	serial   atomic.Int64

	mu        sync.Mutex
	ops       [counters][]history.Op
	sent      [receivers]map[string][]history.Fate
	transfers []history.Transfer
	latest    map[activity]time.Time // When the last one to succeed began.
	refusals  []string               // 429, 503 and 504 to keyed requests.
	surprises []string               // Answers that no fault excuses.
}

// activity is something that must succeed again after a fault.
type activity struct {
	what string
	via  *member // Nil for any.
}

// startLoad returns once every kind of request has succeeded at every live host.
func (c *cluster) startLoad(r *rand.Rand, temper temper) *load {
	c.t.Helper()
	l := &load{c: c, hosts: c.live(), temper: temper, prefix: Unique("load"), stopping: make(chan struct{}), latest: map[activity]time.Time{}}
	for i := range receivers {
		l.sent[i] = map[string][]history.Fate{"opening": {history.Done}}
		l.actor(l.hosts[0], probe, i).Insist("append", Value(history.Entry{From: "opening"}), Key("opening")).Is(200)
	}
	for i := range accounts {
		l.actor(l.hosts[0], account, i).Insist("deposit", ToJSON(Object{"amount": opening}), Key("opening")).Is(200)
	}
	ctx, cancel := context.WithCancel(context.Background())
	l.ctx, l.abort = ctx, func() { cancel(); l.running.Wait() }
	c.t.Cleanup(l.abort)
	for _, m := range l.hosts {
		for _, step := range []func(*client){(*client).addKeyed, (*client).addUnkeyed, (*client).post, (*client).transfer} {
			l.spawn(m, Fork(r), writePause, step)
		}
		// With a reader each, no counter's reads wait behind another's.
		for i := range counters {
			l.spawn(m, Fork(r), readPause, func(cl *client) { cl.read(i) })
		}
	}
	l.progresses()
	return l
}

func (l *load) spawn(home *member, r *rand.Rand, pause time.Duration, step func(*client)) {
	cl, pause := &client{l, home, r}, pause+l.c.leisure
	l.running.Go(func() {
		for range mostSteps {
			select {
			case <-l.stopping:
				return
			case <-l.ctx.Done():
				return
			case <-time.After(time.Duration(r.Int64N(int64(2 * pause)))):
			}
			if home.URL.Load() != nil {
				step(cl)
			}
		}
	})
}

func (l *load) id(i any) string { return fmt.Sprint(l.prefix, "-", i) }

func (l *load) path(m *Module, i any, rest string) string {
	return "/v1/actors/" + m.Name + "/" + l.id(i) + rest
}

func (l *load) actor(via *member, m *Module, i int) Actor { return via.TypeOf(l.c.t, m).Actor(l.id(i)) }

func (l *load) record(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

// succeeded needs the lock.
func (l *load) succeeded(a activity, began time.Time) {
	if began.After(l.latest[a]) {
		l.latest[a] = began
	}
}

// progresses waits until, starting from now, every counter has been added to,
// and every live host has served each reader and each kind of writer.
func (l *load) progresses() {
	l.c.t.Helper()
	since := time.Now()
	var due []activity
	for i := range counters {
		due = append(due, activity{adding(i), nil})
	}
	for _, m := range l.hosts {
		if m.state != serving {
			continue
		}
		due = append(due, activity{posting, m}, activity{transferring, m})
		for i := range counters {
			due = append(due, activity{reading(i), m})
		}
	}
	l.c.eventually("progress", func() error {
		l.unsurprised()
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, a := range due {
			if !l.latest[a].After(since) {
				return fmt.Errorf("no success in %s via %v; the last refusals were %q", a.what, a.via, l.refusals[max(0, len(l.refusals)-3):])
			}
		}
		return nil
	})
	l.c.note("saw progress")
}

func (l *load) unsurprised() {
	l.c.t.Helper()
	l.none("answers were wrong", &l.surprises)
}

// failedNoKeyedRequest expects that so far keyed requests have met only errors of connection.
func (l *load) failedNoKeyedRequest() {
	l.c.t.Helper()
	l.progresses()
	l.none("keyed requests failed", &l.refusals)
}

func (l *load) none(what string, list *[]string) {
	l.c.t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	if n := len(*list); n > 0 {
		l.c.t.Fatalf("%d %s, at first:\n%s", n, what, strings.Join((*list)[:min(n, 10)], "\n"))
	}
}

// finish lets every keyed request settle, and checks all that happened.
func (l *load) finish() {
	l.c.t.Helper()
	l.c.note("stop the load")
	close(l.stopping)
	overdue := time.AfterFunc(Patience, l.abort)
	if l.running.Wait(); !overdue.Stop() {
		l.c.t.Fatalf("clients were still unanswered after %s", Patience)
	}
	l.unsurprised()
	l.verify()
}

// verify checks what is stored against what a finished load saw. It can be repeated.
func (l *load) verify() {
	t := l.c.t
	t.Helper()
	l.verifyCounters()
	l.verifyOrder()
	l.verifyBank()
	Equal(t, "dead letters", List[Letter](t, l.c.live()[0].Host, "/v1/dead-letters", 100), nil)
	l.c.note("checked the histories")
}
