// Package nudge wakes a goroutine that may be busy.
package nudge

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
