// Package yield lets long computations make way for requests.
//
// Go's scheduler looks at the network only when a core has nothing to run, or
// else every 10 ms, and [runtime.Gosched] does not change that. Waiting for a
// byte to come through a pipe takes just one look, and ends once all that was
// ready has run.
package yield

import (
	"os"
	"sync/atomic"
	"time"
)

// slice is how long work that nobody waits for keeps a core, on a host with time to spare.
const slice = 250 * time.Microsecond

var (
	began   = time.Now()
	arrived = make(chan struct{})
)

// pipe is opened while the process is sure to have files left. A write to nil would only fail.
var pipe = func() *os.File {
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
}()

func now() {
	if _, err := pipe.Write([]byte{0}); err == nil {
		<-arrived
	}
}

// Pacer paces one goroutine's background work.
type Pacer struct {
	// Meekness halves, that many times, the work's share of a busy core, which is otherwise a half.
	Meekness int
	until    time.Duration
}

// Step yields once the work has had its slice. The next grows with the time that this took,
// so that the work keeps its share however busy the host is.
func (p *Pacer) Step() {
	before := time.Since(began)
	if before < p.until {
		return
	}
	if p.until != 0 {
		now()
	}
	after := time.Since(began)
	p.until = after + max(slice, after-before)>>p.Meekness
}

// Turns lets goroutines that keep all the cores busy take turns to yield.
type Turns struct{ last atomic.Int64 }

// Every yields, unless one of them has within that time.
func (t *Turns) Every(interval time.Duration) {
	at, last := int64(time.Since(began)), t.last.Load()
	if time.Duration(at-last) >= interval && t.last.CompareAndSwap(last, at) {
		now()
	}
}
