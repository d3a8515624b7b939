package nudge

import (
	"context"
	"sync"
)

// Shared lets all who want the same thing share one wait for it, with no goroutine of their own.
type Shared[T any] struct {
	// Linger lets a wait run on once nobody wants it, for the next who does.
	Linger bool

	mu    sync.Mutex
	waits map[string]*wait[T]
}

type wait[T any] struct {
	hearers map[*func(T)]struct{}
	cancel  context.CancelFunc
}

// Join starts a wait, unless one for the same thing is under way. Unless leave comes first, hear gets its result, and must not block.
func (s *Shared[T]) Join(what string, await func(context.Context) T, hear func(T)) (leave func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.waits[what]
	if w == nil {
		w = s.start(what, await)
	}
	w.hearers[&hear] = struct{}{}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if delete(w.hearers, &hear); len(w.hearers) == 0 && !s.Linger {
			s.end(what, w)
		}
	}
}

func (s *Shared[T]) start(what string, await func(context.Context) T) *wait[T] {
	ctx, cancel := context.WithCancel(context.Background())
	w := &wait[T]{map[*func(T)]struct{}{}, cancel}
	if s.waits == nil {
		s.waits = map[string]*wait[T]{}
	}
	s.waits[what] = w
	go func() {
		result := await(ctx)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.end(what, w)
		for hear := range w.hearers {
			(*hear)(result)
		}
	}()
	return w
}

func (s *Shared[T]) end(what string, w *wait[T]) {
	if w.cancel(); s.waits[what] == w {
		delete(s.waits, what)
	}
}
