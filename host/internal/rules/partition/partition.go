// Package partition holds the rules for a partition's actors and their mail.
//
// It has no clock, goroutine or I/O of its own. Its owner tells it the time and
// what has happened, and takes from it jobs to run and commits to store. What
// it decides is applied to its state at once, so the next turn need not wait
// for the disk, but nothing reaches a caller except through a [Commit]. If a
// commit cannot be stored, the owner discards the partition and its state.
//
// A Partition is not safe for concurrent use.
package partition

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// Config is what a partition needs besides its state.
type Config struct {
	Range entry.Range // Empty for the control journal, which has no actors.
	IDs   *entry.Minter
	Rand  *rand.Rand // Seeds the guests.
	// Retention is how long, in milliseconds, a finished message and its key are kept.
	Retention int64
	Tracer    *trace.Tracer // Nil if no spans are wanted. Its Export is for the owner.
	// Door is how many callers' jobs a type takes in at a time, or 0 for the usual number.
	Door int
	// Stalled is what the callers of stuck actors may weigh together, or 0 for [MaxStalled].
	Stalled int64
	// Full, if not nil, hears when a type's asks and reads should be refused for the length of its queue, and when no longer.
	Full func(typ string, full bool)
}

// Partition is one range of actors, as its owner sees it.
type Partition struct {
	Config
	state   *state.State
	catalog *catalog.Catalog
	now     int64

	// Every turn makes these and nothing keeps them, so they need no memory of their own.
	scratch struct {
		handled entry.Message
		move    entry.Move
		event   entry.Event
	}

	entries  entry.Writer
	open     Commit
	openedAt int64 // When the oldest entry that is not in a commit was written.

	callers map[entry.ID][]*Request // The asks that wait for each message.
	ready   []*Request              // Requests whose predecessor has had its turn.
	stalled int64                   // The weight of the callers that will wait long.
	signals []signal
	cause   *entry.Trace // Of the turn or the signal that is being carried out.

	acknowledged entry.Watermarks // By the receiver's slot, how much of the outbox it is known to have.
	posted       bool             // The open commit adds to the outbox.

	checking map[string]int // Check-backs under way, by endpoint.

	active map[abi.Address]*activity
	loads  map[string]*load
	jobs   []*turn.Job

	subscribers map[string]*subscriber
	readers     map[string][]*subscriber // By feed.

	topicBytes uint64
	hidden     uint64 // A position in the last commit that took events out of a feed.

	alarms alarms
	chores chores
	expiry expiry
}

// ErrSealed reports a journal that has ended in a split. Only its halves may answer for its actors.
var ErrSealed = errors.New("the partition has been split")

// New takes over a state that holds every committed entry: of its own journal or, for a new half, of its sealed parent's.
func New(s *state.State, cfg Config) (*Partition, error) {
	if s.Closed() && s.Range() == cfg.Range {
		return nil, ErrSealed
	}
	types, err := catalog.Of(s)
	if err != nil {
		return nil, err
	}
	p := &Partition{
		Config: cfg, state: s, catalog: types, now: s.Time(),
		callers: map[entry.ID][]*Request{}, active: map[abi.Address]*activity{}, loads: map[string]*load{},
		checking: map[string]int{}, chores: chores{filling: map[string]bool{}},
	}
	if s.Range() != cfg.Range {
		p.write(&entry.Assign{Range: cfg.Range})
	}
	delivered, _ := s.Outbox()
	p.acknowledged = p.acknowledged.Raised(entry.Whole, delivered)
	for _, name := range slices.AppendSeq(s.BusyTypes(entry.Endpoints), maps.Keys(types.Types)) {
		p.load(name).missed = true
	}
	s.Feeds(entry.Topics, "", func(_ string, f *state.Feed) bool {
		p.topicBytes += f.Added - f.Dropped
		return true
	})
	p.followFeeds()
	return p, nil
}

// SetTime must come before each other call. The partition's clock never goes back.
func (p *Partition) SetTime(unixMilli int64) { p.now = max(p.now, unixMilli) }

// Now is the partition's time.
func (p *Partition) Now() int64 { return p.now }

// Catalog returns the current types and endpoints.
func (p *Partition) Catalog() *catalog.Catalog { return p.catalog }

func (p *Partition) emit(e entry.Entry) {
	if p.entries.Len() == 0 {
		p.openedAt = p.now
	}
	if p.state.Time() != p.now {
		p.write(&entry.Clock{Time: p.now})
	}
	p.write(e)
}

func (p *Partition) write(e entry.Entry) {
	p.entries.Add(p.state.Position()+1, e)
	p.state.Apply(e)
}

// settle carries out, in order, all that an operation set in motion.
func (p *Partition) settle() {
	for i := 0; i < len(p.signals); i++ {
		if s := p.signals[i]; p.Range.Holds(s.To) {
			p.receive(s)
		} else {
			p.post(s)
		}
	}
	clear(p.signals)
	p.signals = p.signals[:0]
	// A request sends no signals, so none are left after this.
	for i := 0; i < len(p.ready); i++ {
		p.submit(p.ready[i])
	}
	clear(p.ready)
	p.ready = p.ready[:0]
}
