package power

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// A writer appends numbers to the log of one probe, in rounds, and repeats each round until it is acknowledged.
type writer struct {
	actor   string
	lines   int // Of a batch. With 0 a round is one request.
	padding int
	tell    bool
}

var writers = [...]writer{{actor: "asks"}, {actor: "tells", tell: true}, {actor: "batches", lines: 4}, {actor: "large", padding: 3000}}

// noise cannot be compressed.
func noise(seed, size int) string {
	bytes := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(bytes)
	return base64.StdEncoding.EncodeToString(bytes)
}

func (w writer) value(n int) string { return fmt.Sprint(n, ":", noise(n, w.padding)) }

func (w writer) perRound() int { return max(w.lines, 1) }

// send returns an error unless the round is acknowledged.
func (w writer) send(t *testing.T, h *Host, round int, options ...Option) error {
	a := h.TypeOf(t, probe).Actor(w.actor)
	if w.lines == 0 {
		if options = append(options, Key(fmt.Sprint(round))); w.tell {
			options = append(options, Async)
		}
		r := a.Ask("append", Value(w.value(round)), options...)
		return Unless(r.Status/100 == 2, "%s", r)
	}
	var batch []Object
	for n := round * w.lines; len(batch) < w.lines; n++ {
		batch = append(batch, With(a.Mail("append", Value(w.value(n))), "idempotency_key", fmt.Sprint(n)))
	}
	r := h.Do(t, "POST", "/v1/batch", Lines(batch...), options...)
	return Unless(slices.Equal(Statuses(r.Answers()), slices.Repeat([]int{200}, w.lines)), "%s", r)
}

// stored returns how many numbers the log has, which must be in order.
func (w writer) stored(t *testing.T, h *Host) (n int) {
	t.Helper()
	a := h.TypeOf(t, probe).Actor(w.actor)
	a.Insist("echo", Value("behind every tell")).Is(200)
	for cursor := new(""); cursor != nil; {
		r := h.Insist(t, "GET", a.Path("/events?limit=200&cursor="+*cursor), "")
		if r.Status == 404 {
			break
		}
		page := Decode[struct {
			Items []struct{ Data json.RawMessage }
			Next  *string
		}](r.Is(200))
		for _, e := range page.Items {
			if !strings.Contains(string(e.Data), `"`+w.value(n)+`"`) {
				t.Fatalf("a write was lost, doubled or reordered: number %d of %s is %.40s", n, w.actor, e.Data)
			}
			n++
		}
		cursor = page.Next
	}
	return n
}

// promises is what callers have been told.
type promises struct {
	writing      bool
	acknowledged [len(writers)]int // Rounds. The next may be under way.
	facts        []fact            // Only appended to.
	ending       string            // The Raft group of a partition that is split, whose deletion a cut may half undo.
}

type fact func(*site)

func (p promises) check(s *site) {
	t, h := s.t, s.hosts[0]
	t.Helper()
	for _, f := range p.facts {
		f(s)
	}
	if !p.writing {
		return
	}
	for i, w := range writers {
		rounds := p.acknowledged[i]
		if n := w.stored(t, h); n < rounds*w.perRound() {
			t.Fatalf("a write was lost: %s has %d numbers, and %d were acknowledged", w.actor, n, rounds*w.perRound())
		}
		for round := max(0, rounds-1); round <= rounds; round++ {
			Eventually(t, func() error { return w.send(t, h, round) })
		}
		Equal(t, "the numbers of "+w.actor+" after repeats", w.stored(t, h), (rounds+1)*w.perRound())
	}
}

type ledger struct {
	sync.Mutex
	promises
	stop func() // Ends the writers.
}

func (l *ledger) now() promises {
	l.Lock()
	defer l.Unlock()
	return l.promises
}

func (l *ledger) note(change func(*promises)) {
	l.Lock()
	defer l.Unlock()
	change(&l.promises)
}

func (s *site) promise(f fact) {
	s.ledger.note(func(p *promises) { p.facts = append(slices.Clip(p.facts), f) })
}

func (s *site) startWriters() {
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	s.ledger.stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(s.ledger.stop)
	s.ledger.note(func(p *promises) { p.writing = true })
	for i, w := range writers {
		running.Go(func() {
			for try := i; ctx.Err() == nil; try++ {
				began := time.Now()
				once, end := context.WithTimeout(ctx, 5*time.Second) // Then another host is tried.
				if w.send(s.t, s.hosts[try%len(s.hosts)], s.ledger.now().acknowledged[i], Until(once)) == nil {
					s.ledger.note(func(p *promises) { p.acknowledged[i]++ })
				}
				end()
				time.Sleep(50*time.Millisecond + min(3*time.Since(began), 500*time.Millisecond)) // So they do not crowd a slow machine.
			}
		})
	}
}

// write waits until each writer has had so many more rounds acknowledged.
func (s *site) write(rounds int) {
	s.t.Helper()
	s.writeUnless(rounds, func() bool { return false })
}

func (s *site) writeUnless(rounds int, over func() bool) {
	s.t.Helper()
	for i, from := range s.ledger.now().acknowledged {
		Eventually(s.t, func() error {
			return Unless(s.ledger.now().acknowledged[i] >= from+rounds || over(), "%s are not acknowledged", writers[i].actor)
		})
	}
}

// check ends the writers, and holds the hosts to every promise.
func (s *site) check() {
	s.t.Helper()
	s.ledger.stop()
	s.ledger.now().check(s)
}
