package nudge

import (
	"context"
	"sync"
)

// Shared is the waits that are under way, by what they are for.
type Shared struct {
	mu    sync.Mutex
	waits map[string]context.Context
}

// Share starts a wait, unless one for the same thing is under way. The context ends with it.
func (s *Shared) Share(what string, wait func(context.Context)) context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx := s.waits[what]; ctx != nil {
		return ctx
	}
	if s.waits == nil {
		s.waits = map[string]context.Context{}
	}
	ctx, end := context.WithCancel(context.Background())
	s.waits[what] = ctx
	go func() {
		wait(ctx)
		s.mu.Lock()
		delete(s.waits, what)
		s.mu.Unlock()
		end()
	}()
	return ctx
}
