package engine

import (
	"context"
	"maps"
	"math"
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

// What a backup asks of a session ends by itself, since the host that asked may die.
const (
	pauseLease = 2 * time.Second
	// HoldLease is how long a hold lasts unless it is renewed.
	HoldLease = 10 * time.Second
)

// leases holds a record's sequence for each backup.
type leases struct {
	mu   sync.Mutex
	byID map[string]lease
}

type lease struct {
	seq   uint64
	until time.Time
}

// set ends the lease if length is zero.
func (l *leases) set(backup string, seq uint64, length time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byID == nil {
		l.byID = map[string]lease{}
	}
	l.byID[backup] = lease{seq, time.Now().Add(length)}
}

func (l *leases) lowest() (seq uint64, found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.byID, func(_ string, held lease) bool { return !time.Now().Before(held.until) })
	seq = math.MaxUint64
	for _, held := range l.byID {
		seq = min(seq, held.seq)
	}
	return seq, len(l.byID) > 0
}

// Receiving reports whether deliveries from other partitions may be taken.
func (s *Session) Receiving() bool {
	_, paused := s.pauses.lowest()
	return !paused
}

// PauseReceiving starts or ends a backup's pause, and returns what has been received, once that is durable.
func (s *Session) PauseReceiving(ctx context.Context, backup string, paused bool) (received entry.Watermarks, _ *problem.Problem) {
	p := s.Do(ctx, func(*partition.Partition) *problem.Problem {
		if s.pauses.set(backup, 0, 0); paused {
			s.pauses.set(backup, 0, pauseLease)
		}
		received = s.term.Replica.State.Received()
		return nil
	})
	return received, p
}

// Cut is the end of a commit, and what a backup needs to know of the journal there.
type Cut struct {
	End        record.Mark
	Position   uint64
	Checkpoint entry.Checkpoint // The last before it, or zero.
	Catalog    *catalog.Catalog `cbor:"-"`
}

// Cut returns a point after all that has been decided, and holds the records that lead to it.
func (s *Session) Cut(ctx context.Context, backup string) (Cut, *problem.Problem) {
	c, w := new(Cut), newWaiter(1)
	if !s.do(func(p *partition.Partition) {
		// Not the state's checkpoint, which may lie in a commit after the ticket's.
		c.Checkpoint = s.term.Replica.Progress().Checkpoint
		s.Hold(backup, c.Checkpoint.Mark.Seq, HoldLease)
		p.Barrier(&partition.Ticket{Release: func() { // The commit loop calls this, so nothing is appended meanwhile.
			c.End, c.Position, c.Catalog = s.term.Log.Mark(), s.durable.Load(), s.Catalog()
			w.release()
		}})
	}) {
		return Cut{}, s.unavailable()
	}
	if p := s.await(ctx, w, DefaultTimeout, nil); p != nil {
		return Cut{}, p
	}
	return *c, nil
}

// Hold keeps the records from a sequence on for a backup, for so long. Meanwhile the partition is not sealed, since its stream would then go.
func (s *Session) Hold(backup string, from uint64, length time.Duration) {
	s.holds.set(backup, from, length)
}

// trim goes as far as the holds allow. One that comes after this look starts at a checkpoint no older than keep.
func (s *Session) trim(keep uint64) error {
	held, _ := s.holds.lowest()
	stream := s.term.Replica.Stream
	if first, _, _ := stream.Extent(); min(keep, held) <= first {
		return nil
	}
	return stream.Trim(s.running, min(keep, held))
}

// Stream is a journal, to read: the partition's own, or its parent's.
func (s *Session) Stream(name string) *journal.Stream { return s.term.Server.Stream(name) }
