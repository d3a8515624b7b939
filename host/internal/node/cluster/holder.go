package cluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/replica"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

const (
	// standbyPause is the wait between two looks at a journal's end, here or on another host.
	standbyPause = 10 * time.Millisecond
	remotePause  = 50 * time.Millisecond
	// stale is when a standby that has not reached the end since is no longer ready.
	stale = 500 * time.Millisecond
)

var errUnborn = errors.New("its parent has not been sealed")

// A holder keeps this host's copy of one partition: as a standby and, while it may, as the owner.
type holder struct {
	topology.Partition
	run    *run
	config replica.Config
	stream *journal.Stream
	ctx    context.Context
	cancel context.CancelFunc
	wake   nudge.Chan

	replica   atomic.Pointer[replica.Replica] // Nil until there is a folder.
	lending   sync.RWMutex                    // Keeps the replica open for its halves.
	owning    atomic.Pointer[ownership]
	catalog   atomic.Pointer[catalog.Catalog] // As committed; only of the control journal.
	holders   atomic.Pointer[string]
	atEndAt   atomic.Pointer[time.Time]
	yieldedAt atomic.Pointer[time.Time]

	permitted, dismissed, finished atomic.Bool
	stopErr                        error

	// Only for the holder's goroutine.
	rebuilt  bool // Its folder has not caught up since it was made anew.
	failures spell

	// Only for [run.watch].
	neededAt, unownedSince time.Time
	goal                   goal
	levelAt                time.Time // It has all that any host had then.
}

// goal is how far the furthest host was at some time. The end of this host's own stream says nothing while Raft is still filling that.
type goal struct {
	seq uint64
	at  time.Time
}

type ownership struct {
	*engine.Session
	role journal.Role
}

func (r *run) newHolder(p topology.Partition) *holder {
	name := topology.Stream(p.ID)
	h := &holder{Partition: p, run: r, stream: r.server.Stream(name), wake: nudge.New(), unownedSince: time.Now()}
	h.config = replica.Config{
		Dir: filepath.Join(r.dir.State(), name), Stream: h.stream, Range: p.Range, Half: p.Parent != nil, Logger: r.logger.With("partition", name),
	}
	h.ctx, h.cancel = context.WithCancel(r.ctx)
	return h
}

func (r *run) hold(p topology.Partition) *holder {
	h := r.newHolder(p)
	r.workers.Go(func() {
		defer h.finished.Store(true)
		for nudge.Sleep(h.ctx, h.after(h.step()), h.wake) {
			continue
		}
		if h.dismissed.Load() {
			h.stopErr = h.discard()
		} else {
			h.stopErr = errors.Join(h.stopErr, h.close(true))
		}
	})
	return h
}

func (h *holder) current() *replica.Replica { return h.replica.Load() }

// dismiss ends the holder, and deletes its folder.
func (h *holder) dismiss() {
	h.dismissed.Store(true)
	h.cancel()
}

func (h *holder) step() error {
	if h.current() == nil {
		if err := h.open(); err != nil {
			return err
		}
	}
	r := h.current()
	var replaying spell
	for atEnd := r.Progress().Closed; !atEnd; {
		if replaying.worthALine() {
			h.config.Logger.Info("replaying the journal", "record", r.Progress().Seq)
		}
		replayed, reached, err := r.CatchUp(h.ctx)
		if h.run.replayed.Add(int64(replayed)); err != nil {
			return err
		}
		atEnd = reached
	}
	h.rebuilt = false
	if err := h.noteCatalog(r); err != nil {
		return err
	}
	if h.atEndAt.Swap(new(time.Now())) == nil {
		h.run.changed.Send()
	}
	if r.Progress().Closed {
		h.wakeHalves()
	} else if h.permitted.Load() && !h.yielding() {
		return h.own(r)
	}
	return nil
}

// after deals with how a step ended, and returns the pause before the next.
func (h *holder) after(err error) time.Duration {
	switch {
	case h.ctx.Err() != nil:
		return 0
	case machine.Shortage(err): // The folder is not at fault, and a new one would fare no better.
		h.run.end(err)
	case h.rebuilt && errors.Is(err, state.ErrMismatch):
		h.run.end(fmt.Errorf("%w: %w", record.ErrDamaged, err))
	case h.rebuilt && !h.run.clustered() && errors.Is(err, journal.ErrTrimmed):
		h.run.end(fmt.Errorf("%w: the start of %s is gone, and no checkpoint covers it", record.ErrDamaged, topology.Stream(h.ID)))
	case errors.As(err, new(state.Failure)), errors.Is(err, journal.ErrTrimmed):
		if needed := h.onlyCopy(); needed != nil {
			h.run.end(errors.Join(needed, err))
			break
		}
		if !errors.Is(err, journal.ErrTrimmed) { // Which is the normal lot of a host that was away.
			h.config.Logger.Warn("the state folder cannot be used, so it is rebuilt from the journal", "cause", err)
		}
		again := h.rebuilt
		if failed := h.discard(); failed != nil || again && !errors.Is(err, journal.ErrTrimmed) {
			h.run.end(errors.Join(err, failed))
		} else if again {
			return recoveryPause
		}
		return 0
	case err == nil, errors.Is(err, errUnborn), errors.Is(err, errDeposed), errors.Is(err, errNoQuorum):
		h.failures.end()
	case hopeless(err), !h.run.clustered():
		h.run.end(err)
	case h.failures.worthALine():
		h.config.Logger.Warn("this host cannot keep up with a partition", "cause", err)
	}
	switch {
	case !h.run.clustered():
		return standalonePulse
	case h.stream.Role().Held:
		return standbyPause
	}
	return remotePause
}

func (h *holder) noteCatalog(r *replica.Replica) (err error) {
	if known := h.catalog.Load(); h.ID != topology.Control || known != nil && known.Revision >= r.State.Revision() {
		return nil
	}
	var c *catalog.Catalog
	if failure := state.Guard(func() { c, err = catalog.Of(r.State) }); failure != nil || err != nil {
		return errors.Join(failure, err)
	}
	h.catalog.Store(c)
	h.run.changed.Send()
	return nil
}

func (h *holder) ready() bool {
	if h.current() == nil && h.Parent != nil {
		parent := h.run.all()[*h.Parent]
		return parent != nil && parent.current() != nil && parent.ready()
	}
	at, limit := h.atEndAt.Load(), stale+2*h.run.pulse()
	return h.owning.Load() != nil || h.current() != nil && at != nil && time.Since(*at) < limit && time.Since(h.levelAt) < limit
}

func (h *holder) report() (c topology.Copy, s *engine.Session) {
	role := h.stream.Role()
	c = topology.Copy{ID: h.ID, Range: h.Range, Held: role.Held, Leads: role.Leads, Term: role.Term, Ready: h.ready()}
	if holders := h.holders.Load(); holders != nil {
		c.Holders = *holders
	}
	_, c.Lag, c.Bytes = h.stream.Extent()
	if r := h.current(); r != nil {
		p := r.Progress()
		c.Seq, c.Actors, c.Configured, c.Checkpointed = p.Seq, p.Actors, p.Configured, p.Checkpoint.Of != 0
		c.Leads, c.Lag = c.Leads && !p.Closed, c.Lag-min(c.Lag, p.Seq)
	}
	if owning := h.owning.Load(); owning != nil && owning.Context().Err() == nil {
		c.Epoch, c.Lag, s = owning.Epoch, 0, owning.Session
	}
	return c, s
}
