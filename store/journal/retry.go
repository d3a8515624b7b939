package journal

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/wasmactor/wasmactor/store/record"
)

// askTimeout bounds one try of a request in a cluster, where a request to a
// leader that has just gone is never answered.
const askTimeout = time.Second

const forever = time.Duration(math.MaxInt64 / 2)

// within returns a context that also ends after limit, or when the server breaks.
func (s *Server) within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, fail := context.WithCancelCause(ctx)
	stop := context.AfterFunc(s.broken, func() { fail(context.Cause(s.broken)) })
	ctx, cancel := context.WithTimeout(ctx, limit)
	return ctx, func() { stop(); cancel(); fail(nil) }
}

// final is an error that trying again will not mend.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// insist calls try until it succeeds, for as long as patience lasts. Each try
// has longer than the one before. A standalone host tries once.
func (s *Server) insist(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := s.within(ctx, patience)
	defer cancel()
	if s.cluster == nil {
		return withCause(ctx, try(ctx))
	}
	for limit, pause := askTimeout, 10*time.Millisecond; ; limit, pause = limit+askTimeout/4, min(2*pause, 200*time.Millisecond) {
		once, cancel := context.WithTimeout(ctx, limit)
		err := try(once)
		cancel()
		if err == nil || errors.As(err, new(final)) || errors.Is(err, record.ErrNewer) || !sleep(ctx, pause) {
			return withCause(ctx, err)
		}
	}
}

// withCause adds to a failure why its context ended, if it did.
func withCause(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); err != nil && cause != nil && !errors.Is(err, cause) {
		return fmt.Errorf("%w (%w)", cause, err)
	}
	return err
}

// sleep reports whether ctx outlasted d.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
