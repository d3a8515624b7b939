// Package replica keeps one host's copy of a partition's state up with its journal, without running any guest.
package replica

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/wasmactor/wasmactor/store/disk"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

const (
	// Beat is how long a generation stays open.
	Beat = time.Second
	// Pebble is flushed when writes pause, or after flushAge; that bounds what a start after a crash replays.
	flushAge = 5 * Beat
	// flushPatience is how long Close waits for a flush that only speeds the next start.
	flushPatience = 10 * time.Second
)

// Config says which partition, and where.
type Config struct {
	Dir    string
	Stream *journal.Stream
	Range  entry.Range
	Half   bool // It came of a split, so its journal does not start from nothing.
	Logger *slog.Logger
}

// Replica is for one goroutine at a time, except where a method says otherwise.
// While a session owns the partition, State is the session's.
type Replica struct {
	Config
	Disk  *disk.DB
	State *state.State

	written  record.Mark // Where the disk's state ends.
	follower *journal.Follower
	position atomic.Uint64 // Of the last generation written.
	progress atomic.Pointer[Progress]

	wroteAt, unflushedSince time.Time

	shed     chan struct{} // Closed when shedErr is set.
	shedErr  error
	stopShed context.CancelFunc

	rewriting rewriting
}

// Progress is what the committed part of a journal adds up to.
type Progress struct {
	Seq        uint64
	Actors     uint64
	Configured uint64
	Checkpoint entry.Checkpoint
	Closed     bool
}

// Open opens the folder, or makes it empty. A [state.Failure] means that it must be made anew.
func Open(cfg Config) (_ *Replica, err error) {
	r := &Replica{Config: cfg, wroteAt: time.Now()}
	if r.Disk, err = disk.Open(cfg.Dir, nil, cfg.Range, cfg.Logger); err != nil {
		return nil, state.Failure{Err: err}
	}
	if err = r.load(); err != nil {
		return nil, errors.Join(err, r.Disk.Close())
	}
	r.removeLeftovers()
	r.startShedding()
	return r, nil
}

func (r *Replica) load() error {
	err := r.Rewind()
	if err == nil && r.Half && r.State.Position() == 0 {
		err = state.Failure{Err: errors.New("its files are gone")}
	}
	return err
}

// Rewind drops all that the disk does not hold, as after a term as owner.
func (r *Replica) Rewind() (err error) {
	r.Disk.Refresh()
	if r.State, r.written, err = state.Open(r.Disk); err != nil {
		return err
	}
	if r.follower = nil; r.inherited() {
		r.written = record.Mark{}
	}
	r.position.Store(r.State.Position())
	r.Publish(r.Measure(), r.written)
	return nil
}

// inherited reports whether the state is still as the sealed parent left it.
func (r *Replica) inherited() bool { return r.State.Closed() && r.State.Range() != r.Range }

// Measure returns the state's progress, to be published once that is committed.
func (r *Replica) Measure() Progress {
	if r.inherited() {
		return Progress{}
	}
	s := r.State
	return Progress{Actors: s.ActorCount(), Configured: s.Configured(), Checkpoint: s.Checkpoint(), Closed: s.Closed()}
}

// Publish sets what [Replica.Progress] returns.
func (r *Replica) Publish(p Progress, at record.Mark) {
	p.Seq = at.Seq
	r.progress.Store(&p)
}

// Progress may be called from any goroutine.
func (r *Replica) Progress() *Progress { return r.progress.Load() }

// CatchUp replays for about a beat at most, and reports whether it reached the journal's end.
func (r *Replica) CatchUp(ctx context.Context) (bytes int, atEnd bool, err error) {
	if r.follower == nil {
		if r.follower, err = r.Stream.Follow(ctx, r.written); err != nil {
			return 0, false, err
		}
	}
	for began := time.Now(); !atEnd && time.Since(began) < Beat; {
		commit, err := r.follower.Next(ctx)
		if atEnd = commit == nil; !atEnd && err == nil {
			bytes, err = bytes+len(commit), r.State.Replay(commit)
		}
		if err == nil && r.State.Changed() && (r.State.Full() || r.State.Closed() || time.Since(r.wroteAt) > Beat) {
			if err = r.Write(r.State.Seal(), r.follower.Mark()); err == nil {
				r.Written()
			} else {
				err = state.Failure{Err: err} // The next generation would leave a gap.
			}
		}
		if err != nil {
			return bytes, false, err
		}
	}
	if mark := r.follower.Mark(); mark.Seq != r.Progress().Seq {
		r.Publish(r.Measure(), mark)
	}
	return bytes, atEnd, r.Keep()
}

// Claim makes this host the owner of a journal that it has read to the end.
func (r *Replica) Claim(ctx context.Context) (*journal.Log, error) { return r.follower.Claim(ctx) }

// Write stores a committed generation. It may run while the State is in use, unlike the [Replica.Written] that must follow.
func (r *Replica) Write(g *state.Generation, mark record.Mark) error {
	if r.wroteAt = time.Now(); r.unflushedSince.IsZero() {
		r.unflushedSince = r.wroteAt
	}
	if err := r.Disk.Write(g, mark); err != nil {
		return err
	}
	r.position.Store(g.Position())
	return nil
}

// HasWritten reports whether the disk has reached a position. It may be called from any goroutine.
func (r *Replica) HasWritten(position uint64) bool { return r.position.Load() >= position }

// Written lets the State read the oldest generation from the disk.
func (r *Replica) Written() {
	r.Disk.Refresh()
	r.State.Written()
}

// Keep flushes when that is due, and reports a disk that cannot be used. Whoever writes calls it every beat.
func (r *Replica) Keep() (err error) {
	if !r.unflushedSince.IsZero() && (time.Since(r.wroteAt) > Beat*3/2 || time.Since(r.unflushedSince) > flushAge) {
		r.unflushedSince = time.Time{}
		_, err = r.Disk.Flush()
	}
	select {
	case <-r.shed:
		err = errors.Join(err, r.shedErr)
	default:
	}
	return errors.Join(err, r.Disk.Damage())
}

// Close closes the folder. With flush, the next Open has less to replay.
func (r *Replica) Close(flush bool) (err error) {
	r.rewriting.stop()
	r.stopShed()
	<-r.shed
	if flush {
		ctx, cancel := context.WithTimeout(context.Background(), flushPatience)
		defer cancel()
		if err = r.Disk.Flushed(ctx); ctx.Err() != nil {
			err = nil
		}
	}
	return errors.Join(err, r.Disk.Close())
}
