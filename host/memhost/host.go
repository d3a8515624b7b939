// Package memhost is a host for tests: the real rules for actors and their
// mail, in memory, on a clock that moves only when told to. It runs guests
// natively, so it has no sandbox, and no limit on their fuel or memory.
//
// Each call returns once all that it set in motion is done, and the same calls
// always give the same results. A Host is not safe for concurrent use. For Go
// behaviours, package guest-sdk/go/actortest/world is the easier way in.
package memhost

import (
	"math/rand/v2"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/inmem"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// retention is a real host's default.
const retention = 24 * time.Hour

// Guest is one instance of a behaviour. Its results must own their bytes.
type Guest = func(*abi.Op) abi.Result

// Problem is the error of a request that the host refuses, as HTTP would show it.
type Problem = problem.Problem

// Host is one partition and its journal.
type Host struct {
	// MaxWork is how many turns and effects one call may cause before it returns [ErrEndless].
	MaxWork int

	now     int64
	log     inmem.Log
	config  partition.Config
	owner   *inmem.Owner
	guests  map[string]func() Guest
	pools   map[string]*inmem.Pool
	open    []*Message        // Those sent from outside that may still change.
	fetches []partition.Fetch // Those that wait for a response.
}

// New returns a host with no types, whose clock stands at start.
func New(start time.Time) *Host {
	h := &Host{
		MaxWork: 500_000, now: start.UnixMilli(), guests: map[string]func() Guest{},
		config: partition.Config{Range: entry.Whole, IDs: entry.NewMinter(0, 0), Rand: rand.New(rand.NewPCG(0, 0)), Retention: retention.Milliseconds()},
	}
	if err := h.begin(); err != nil {
		panic(err) // An empty journal cannot be damaged.
	}
	return h
}

// begin turns on what a real host does once every host of its cluster can follow.
func (h *Host) begin() error {
	if err := h.claim(); err != nil {
		return err
	}
	if err := h.owner.Configure(catalog.EnableFeeds()); err != nil {
		return err
	}
	return h.Advance(0)
}

// claim starts from the journal alone. No disk is ever written: in memory, the state's own layers are faster.
func (h *Host) claim() error {
	owner, err := inmem.Claim(&h.log, h.log.Append, state.Memory{}, h.config)
	if err != nil {
		return err
	}
	h.owner, h.pools, h.fetches = owner, map[string]*inmem.Pool{}, nil
	owner.SetTime(h.now)
	return nil
}

// Restart drops everything but the journal, lets the downtime pass, and replays.
func (h *Host) Restart(downtime time.Duration) error {
	if downtime < 0 {
		return errBackwards
	}
	h.now += downtime.Milliseconds()
	if err := h.claim(); err != nil {
		return err
	}
	return h.Advance(0)
}

// Deploy makes a behaviour the next version of a type: of the one that it declares, if name is empty.
func (h *Host) Deploy(name string, newGuest func() Guest) error {
	t, err := h.owner.Deploy(name, newGuest())
	if err != nil {
		return err
	}
	h.guests[t.Name] = newGuest
	delete(h.pools, t.Name)
	return h.Advance(0)
}

// Configure changes a type's settings with a JSON merge patch, such as {"on_failure":"stop"}.
func (h *Host) Configure(name string, patch []byte) error {
	if err := h.owner.Patch(name, patch); err != nil {
		return err
	}
	return h.Advance(0)
}

func (h *Host) pool(name string) *inmem.Pool {
	if h.pools[name] == nil {
		h.pools[name] = h.owner.NewPool(func() inmem.Guest { return h.guests[name]() })
	}
	return h.pools[name]
}
