package httpapi

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"
)

// shortCall is how long a call runs before its connection is worth a goroutine.
const shortCall = 5 * time.Millisecond

// whileConnected returns a context that also ends when the client hangs up. Read the
// body first, and cancel before the handler returns: until then the connection cannot be read.
// A client that has sent more than this request is taken to stay.
func (c *call) whileConnected() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(c.requests)
	conn := c.link()
	// Setting a deadline fails only on a closed connection, which ends the wait too.
	started, ended := make(chan struct{}), make(chan struct{})
	timer := time.AfterFunc(shortCall, func() {
		defer close(ended)
		_ = conn.SetReadDeadline(time.Time{})
		close(started)
		if conn.hangsUp() {
			cancel()
		}
	})
	return ctx, sync.OnceFunc(func() {
		if cancel(); timer.Stop() {
			return
		}
		<-started
		_ = conn.SetReadDeadline(time.Unix(1, 0))
		<-ended
		_ = conn.SetReadDeadline(time.Now().Add(conn.timeouts.header))
	})
}

// hangsUp waits until there is something to read, or the read deadline, and reports whether that was the end.
// It must read, and not peek at the socket, since TLS says goodbye with data.
func (l *link) hangsUp() bool {
	var next [1]byte
	n, err := l.Conn.Read(next[:])
	l.ahead = append(l.ahead, next[:n]...)
	return n == 0 && err != nil && !errors.Is(err, os.ErrDeadlineExceeded)
}
