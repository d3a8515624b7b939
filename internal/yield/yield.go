// Package yield lets long computations make way for requests.
//
// Go's scheduler looks at the network only when a core has nothing to run, or
// else every 10 ms, and [runtime.Gosched] does not change that. Waiting for a
// byte to come through a pipe takes just one look, and ends once all that was
// ready has run.
package yield

import (
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// Slice is how long work that nobody waits for may keep a core.
const Slice = 250 * time.Microsecond

var (
	began   = time.Now()
	last    atomic.Int64 // When anybody yielded, since then.
	arrived = make(chan struct{})
)

// pipe is nil if the process is out of files. A write to that fails.
var pipe = sync.OnceValue(func() *os.File {
	from, to, _ := os.Pipe()
	go func() {
		defer close(arrived)
		for one := make([]byte, 1); ; arrived <- struct{}{} {
			if _, err := from.Read(one); err != nil {
				return
			}
		}
	}()
	return to
})

// Every yields, unless some goroutine has within that time.
func Every(interval time.Duration) {
	now, then := int64(time.Since(began)), last.Load()
	if time.Duration(now-then) < interval || !last.CompareAndSwap(then, now) {
		return
	}
	if _, err := pipe().Write([]byte{0}); err == nil {
		<-arrived
	}
	last.Store(int64(time.Since(began)))
}
