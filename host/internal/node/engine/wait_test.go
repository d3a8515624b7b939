package engine

import (
	"context"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// stalledSession takes no commit, as when its loop waits for Pebble.
func stalledSession(t *testing.T) *Session {
	s := &Session{
		engine:    &Engine{Config: Config{Now: time.Now}, IDs: entry.NewMinter(1, 1), admission: admission{bounds: fullBounds}},
		commitDue: nudge.New(), tickDue: nudge.New(), inbox: inbox{filled: nudge.New()}, ended: make(chan struct{}),
	}
	s.room.L = &s.mu
	s.running, s.halt = context.WithCancel(t.Context())
	s.abort = s.halt
	rows, _, err := state.Open(state.Memory{})
	if err == nil {
		s.partition, err = partition.New(rows, partition.Config{Range: entry.Whole, IDs: s.IDs(), Rand: rand.New(rand.NewPCG(1, 1)), Retention: 1 << 40})
	}
	if err == nil {
		err = s.partition.Configure(catalog.EnableFeeds())
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Fail(context.Canceled); close(s.ended) })
	return s
}

func delayed(s *Session, by time.Duration, size int64) *partition.Request {
	to := abi.Address{Type: entry.Topics + "news"}
	return &partition.Request{Message: entry.Message{ID: s.IDs().Mint(to), To: to, Body: make([]byte, size)}, Delay: by.Milliseconds()}
}

func TestNoTimerFiresWhileTheOpenCommitIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := stalledSession(t)
		r := delayed(s, time.Second, int64(maxUncommitted()))
		s.do(func(p *partition.Partition) { p.Submit(r) })
		go s.tickLoop()
		for _, want := range []string{"scheduled", "done"} {
			time.Sleep(time.Minute)
			s.do(func(p *partition.Partition) {
				if m, _ := p.Message(r.Message.ID); m.Status != want {
					t.Errorf("it is %q, want %q", m.Status, want)
				}
				p.TakeCommit(partition.Commit{}, false)
				s.room.Broadcast()
			})
		}
	})
}

func TestCallersThatGiveUpCannotPileUpBehindAStalledCommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := stalledSession(t)
		tell := func() int {
			r := delayed(s, time.Hour, 0)
			r.Weight = fullBounds.most / 2
			return s.exchange(t.Context(), time.Second, []*partition.Request{r}).Status
		}
		for i, want := range []int{problem.Unknown, problem.Unknown, problem.Overloaded} {
			if got := tell(); got != want {
				t.Fatalf("caller %d got %d, want %d", i+1, got, want)
			}
		}
		synctest.Wait()
		s.do(func(p *partition.Partition) {
			for _, ticket := range p.TakeCommit(partition.Commit{}, false).Tickets {
				ticket.Release()
			}
		})
		if synctest.Wait(); s.engine.admission.total.Load() != 0 {
			t.Errorf("after the commit they still weigh %d", s.engine.admission.total.Load())
		}
	})
}
