package engine

import (
	"errors"
	"os"
	"sync/atomic"
	"time"
)

// pollEvery is how long guests may keep every core from looking at the network.
const pollEvery = 2 * time.Millisecond

// poller makes Go's scheduler look at the network. It does so by itself only
// when a core is idle, or else every 10 ms, and actors that keep each other busy
// leave none idle. Waiting for a byte to come through a pipe takes just one look.
type poller struct {
	from, to *os.File
	last     atomic.Int64
	arrived  chan struct{}
}

func (p *poller) open() (err error) {
	p.from, p.to, err = os.Pipe()
	p.arrived = make(chan struct{})
	return err
}

func (p *poller) listen() {
	defer close(p.arrived)
	for one := make([]byte, 1); ; p.arrived <- struct{}{} {
		if _, err := p.from.Read(one); err != nil {
			return
		}
	}
}

func (p *poller) pollIfDue() {
	now, last := time.Now().UnixNano(), p.last.Load()
	if time.Duration(now-last).Abs() < pollEvery || !p.last.CompareAndSwap(last, now) {
		return
	}
	if _, err := p.to.Write([]byte{0}); err == nil {
		<-p.arrived
	}
}

func (p *poller) close() error { return errors.Join(p.to.Close(), p.from.Close()) }
