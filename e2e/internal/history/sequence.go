package history

import (
	"fmt"
	"slices"
)

// Delivery is what is promised of messages that were all acknowledged.
type Delivery struct {
	Repeats  bool // One may arrive again, at any time.
	Shuffles bool // Their first arrivals may be in any order.
}

// CheckSequence checks what has arrived of the messages 0 to sent-1. That one
// is still on its way is an error, but no violation.
func CheckSequence(sent int, arrived []int, promise Delivery) error {
	seen, next := make([]bool, sent), 0
	for i, n := range arrived {
		around := arrived[max(0, i-5):min(len(arrived), i+6)]
		switch {
		case n < 0 || n >= sent:
			return violation("message %d arrived, and only %d were sent", n, sent)
		case seen[n] && !promise.Repeats:
			return violation("message %d arrived twice, among %d", n, around)
		case seen[n]:
			continue
		case n != next && !promise.Shuffles:
			return violation("message %d arrived before %d, among %d", n, next, around)
		}
		seen[n], next = true, n+1
	}
	if n := slices.Index(seen, false); n >= 0 {
		return fmt.Errorf("message %d of %d has not arrived", n, sent)
	}
	return nil
}
