package partition

import (
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// A fetch is an ask to an actor of its own, whose turn is a request to an endpoint.

const (
	// fetchLoad lets an endpoint have 64 to 128 requests open.
	fetchLoad = maxLoad / 128
	// The pause before a retry doubles from the first to the last, in milliseconds.
	firstFetchPause, lastFetchPause = 100, 30_000
)

// Fetch is a request that is safe to make. Each must come back to [Partition.Fetched].
type Fetch struct {
	Message           entry.ID // The same on every try.
	Endpoint, Request string
	Body              []byte
	Deadline          int64
	Attempt           uint32       // From 1.
	Trace             *entry.Trace // The answer inherits what it is when it comes back.

	address abi.Address
}

// fetcher is the actor that carries out the fetch whose answer has that id.
func fetcher(e *abi.Effect, answer entry.ID) abi.Address {
	return abi.Address{Type: entry.Endpoints + e.Key, ID: answer.String()}
}

func (p *Partition) startFetch(address abi.Address, head *state.Message, limit int) {
	l := p.load(address.Type)
	if l.out >= limit {
		l.missed = true
		return
	}
	l.out += fetchLoad
	p.active[address] = &activity{load: fetchLoad}
	p.open.Fetches = append(p.open.Fetches, Fetch{
		Message: head.ID, Endpoint: strings.TrimPrefix(address.Type, entry.Endpoints), Request: head.Command, Body: head.Body,
		Deadline: head.Expires, Attempt: head.Attempts + 1, Trace: head.Trace, address: address,
	})
}

// Fetched takes the outcome of one try. With again there is another, if it would start before the deadline.
func (p *Partition) Fetched(f Fetch, outcome entry.Outcome, again bool) {
	l := p.load(f.address.Type)
	l.out -= fetchLoad
	delete(p.active, f.address)
	if m := p.state.Message(f.Message); m != nil && m.Place == entry.Queued {
		fetch := m.Message
		fetch.Trace = f.Trace
		switch due := p.now + min(int64(firstFetchPause)<<min(m.Attempts, 16), lastFetchPause); {
		case again && due < f.Deadline:
			to := relocate(&m.Message, entry.Queued, due)
			to.Attempts, to.Outcome = m.Attempts+1, outcome
			p.move(&m.Message, to)
		case outcome.Status == problem.OK:
			p.conclude(&fetch, entry.Done, outcome)
		default:
			p.conclude(&fetch, entry.Rejected, outcome)
		}
	}
	p.settle()
	if l.behind() && l.out <= maxLoad/2 {
		p.catchUp(f.address.Type)
	}
	if l.out == 0 && !l.behind() { // A guest may name any endpoint.
		delete(p.loads, f.address.Type)
	}
}
