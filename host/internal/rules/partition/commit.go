package partition

import (
	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// Entries that nobody waits for gather until they are this old or this large.
// Nothing outside has seen them, so a crash only means doing their work again.
const (
	quietMillis = 20
	quietBytes  = 512 << 10
)

// Commit is everything decided since the last one. Commits are stored in order.
type Commit struct {
	Entries []byte // Stored first, whole or not at all. May be empty.

	// The rest is released only once Entries, and every earlier commit, is durable.
	Tickets     []*Ticket
	CheckBacks  []CheckBack
	Fetches     []Fetch
	DeadLetters []DeadLetter
	Erased      []abi.Address
	Spans       []*trace.Span
	// Stirred has news for those who listen to a feed's key, and so to the feed, or to a subscription.
	Stirred    []abi.Address
	Position   uint64            // Of the last entry so far.
	Sent       uint64            // The last number in the outbox that may now be delivered.
	Generation *state.Generation // If not nil, for the disk.
}

// Ticket is a caller's place in a commit, and the answer that it will get.
type Ticket struct {
	// Release is the owner's way to wake the caller. The partition never calls it.
	Release func()
	// Weight is about the memory that the caller holds until then.
	Weight int64
	// Together is how many its caller has sent at once, or 0 if that is the host itself.
	Together int

	Reply   []byte
	Problem *problem.Problem

	answered bool
}

// CheckBack is a question for an endpoint about a prepared message. Each must come back to [Partition.Decide].
type CheckBack struct {
	Message  entry.ID
	Endpoint string
	Body     []byte
	Trace    *entry.Trace
}

// DeadLetter is a new one, for the log.
type DeadLetter struct {
	ID            entry.ID
	To            abi.Address
	Command, Code string
}

// Barrier puts t in the next commit. Whatever its caller has read of the
// partition so far may be shown once t is released.
func (p *Partition) Barrier(t *Ticket) { p.answer(t, nil, nil) }

func (p *Partition) answer(t *Ticket, reply []byte, failure *problem.Problem) {
	t.Reply, t.Problem, t.answered = reply, failure, true
	p.open.Tickets = append(p.open.Tickets, t)
}

// CommitDue reports whether it is time for [Partition.TakeCommit].
func (p *Partition) CommitDue() bool {
	size := p.entries.Len()
	return len(p.open.Tickets) > 0 || len(p.open.CheckBacks) > 0 || len(p.open.Fetches) > 0 || p.posted || p.state.Full() ||
		size >= quietBytes || size > 0 && p.now >= p.openedAt+quietMillis
}

// Stirring reports whether the open commit has news, which is reason to take it if anybody listens.
func (p *Partition) Stirring() bool { return len(p.open.Stirred) > 0 }

// Uncommitted is the size of the entries that are in no commit yet.
func (p *Partition) Uncommitted() int { return p.entries.Len() }

// TakeCommit closes the open commit, reusing the memory of one that is done
// with. With seal, or when it is full, the commit ends the state's generation.
func (p *Partition) TakeCommit(done Commit, seal bool) Commit {
	c := p.open
	c.Entries = p.entries.Swap(done.Entries)
	_, c.Sent = p.state.Outbox()
	c.Position = p.state.Position()
	p.posted = false
	if p.state.Full() || seal && p.state.Changed() {
		c.Generation = p.state.Seal()
	}
	clear(done.Tickets)
	clear(done.Stirred)
	p.open = Commit{Tickets: done.Tickets[:0], Stirred: done.Stirred[:0]}
	return c
}
