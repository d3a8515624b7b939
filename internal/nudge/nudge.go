// Package nudge wakes a goroutine that may be busy.
package nudge

import (
	"context"
	"time"
)

// Chan holds one wake-up, however many were sent.
type Chan chan struct{}

// New returns one that holds none.
func New() Chan { return make(Chan, 1) }

// Send never waits.
func (c Chan) Send() {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Sleep returns early when woken, and reports whether ctx goes on.
func Sleep(ctx context.Context, length time.Duration, wake <-chan struct{}) bool {
	if length > 0 {
		select {
		case <-ctx.Done():
		case <-wake:
		case <-time.After(length):
		}
	}
	return ctx.Err() == nil
}
