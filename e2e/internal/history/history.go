// Package history judges what clients saw against what a cluster stored. It
// knows the promises and nothing of how they are kept.
package history

import (
	"errors"
	"fmt"
	"net/http"
)

// ErrViolation marks a broken promise, as opposed to a check that could not finish.
var ErrViolation = errors.New("a promise is broken")

func violation(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrViolation, fmt.Sprintf(format, args...))
}

// Fate is what a client may conclude from its answer.
type Fate string

const (
	Done    Fate = "acknowledged" // It has taken effect, once.
	Refused Fate = "refused"      // It never takes effect.
	Unknown Fate = "unknown"      // It may take effect, once, at any later time.
)

// FateOf reads an HTTP status, which is 0 if there was no answer.
func FateOf(status int) Fate {
	switch status {
	case http.StatusOK, http.StatusAccepted:
		return Done
	case 0, http.StatusGatewayTimeout:
		return Unknown
	}
	return Refused
}

// allows reports whether a request may be stored so many times.
func (f Fate) allows(times int) bool {
	return times == 0 && f != Done || times == 1 && f != Refused
}
