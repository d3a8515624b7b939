package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

// listeners are woken after each commit that has news for them. They then read
// for themselves, so one that is slow holds up nothing, and has nothing queued.
type listeners struct {
	mu    sync.Mutex
	by    map[abi.Address]map[nudge.Chan]struct{} // With no id, to all of a feed.
	keyed int
	count atomic.Int64
}

func (l *listeners) add(wake nudge.Chan, to ...abi.Address) (remove func()) {
	l.change(wake, to, 1)
	return func() { l.change(wake, to, -1) }
}

func (l *listeners) change(wake nudge.Chan, to []abi.Address, by int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.count.Add(int64(by))
	for _, a := range to {
		if a.ID != "" {
			l.keyed += by
		}
		if by < 0 {
			if delete(l.by[a], wake); len(l.by[a]) == 0 {
				delete(l.by, a)
			}
			continue
		}
		if l.by == nil {
			l.by = map[abi.Address]map[nudge.Chan]struct{}{}
		}
		if l.by[a] == nil {
			l.by[a] = map[nudge.Chan]struct{}{}
		}
		l.by[a][wake] = struct{}{}
	}
}

func (l *listeners) wake(stirred []abi.Address) {
	if l.count.Load() == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, a := range stirred {
		if i == 0 || a.Type != stirred[i-1].Type {
			for wake := range l.by[abi.Address{Type: a.Type}] {
				wake.Send()
			}
		}
		if l.keyed > 0 && a.ID != "" {
			for wake := range l.by[a] {
				wake.Send()
			}
		}
	}
}

// Look is a read of what is durable, which needs no commit. If it is not done, it says when
// to look again even with no news: in Unix milliseconds, which may be zero or [math.MaxInt64].
type Look func(p *partition.Partition, durable uint64) (done bool, again int64, _ *problem.Problem)

// Poll looks after each commit that has news for one of the addresses, until the look is done or the wait is over.
func (s *Session) Poll(ctx context.Context, wait time.Duration, look Look, about ...abi.Address) (refusal *problem.Problem) {
	wake, end := nudge.New(), time.Now().Add(wait)
	if wait > 0 && len(about) > 0 {
		defer s.listeners.add(wake, about...)()
	}
	var timer *time.Timer
	for {
		var done bool
		var again int64
		if !s.do(func(p *partition.Partition) { done, again, refusal = look(p, s.durable.Load()) }) {
			return s.unavailable()
		}
		left := time.Until(end)
		if done || refusal != nil || left <= 0 {
			return refusal
		}
		if soon := again - s.engine.Now().UnixMilli(); soon < left.Milliseconds() {
			left = time.Duration(soon) * time.Millisecond
		}
		if timer == nil {
			timer = time.NewTimer(left)
			defer timer.Stop()
		} else {
			timer.Reset(left)
		}
		select {
		case <-wake:
		case <-timer.C:
		case <-s.running.Done():
		case <-ctx.Done():
			return nil
		}
	}
}
