package engine

import (
	"runtime"
	"sync"

	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

// inbox gathers requests, so that hundreds of connections do not queue on the
// partition's lock: each would sleep there, and the cores would stand idle.
type inbox struct {
	mu       sync.Mutex
	requests []*partition.Request
	filled   nudge.Chan
}

func (in *inbox) add(requests ...*partition.Request) {
	in.mu.Lock()
	first := len(in.requests) == 0
	in.requests = append(in.requests, requests...)
	in.mu.Unlock()
	if first {
		in.filled.Send()
	}
}

// submitWaiting hands the partition what the inbox holds. It needs the session's lock.
func (s *Session) submitWaiting(p *partition.Partition) {
	s.inbox.mu.Lock()
	s.inbox.requests, s.entering = s.entering[:0], s.inbox.requests
	s.inbox.mu.Unlock()
	for _, r := range s.entering {
		p.Submit(r)
	}
	clear(s.entering)
}

// gather lets the requests that are ready to run catch up. A lone caller would only wait for another thread to wake.
func (s *Session) gather() {
	if s.engine.admission.total.Load() >= 2*requestWeight {
		runtime.Gosched()
	}
}

func (s *Session) inboxLoop() {
	for {
		select {
		case <-s.running.Done():
			return
		case <-s.inbox.filled:
		}
		s.gather()
		s.do(s.submitWaiting)
	}
}
