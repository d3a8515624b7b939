package cluster

import "time"

// linePause is how long something lasts before it is logged, and the time between two lines about it.
const linePause = 5 * time.Second

// A spell is trouble, or work, that is worth logging only if it goes on.
type spell struct{ since time.Time }

func (s *spell) end() { s.since = time.Time{} }

// worthALine is called each time that it is seen to go on.
func (s *spell) worthALine() bool {
	due := !s.since.IsZero() && time.Since(s.since) > linePause
	if due || s.since.IsZero() {
		s.since = time.Now()
	}
	return due
}
