package disk

import (
	"context"
	"runtime"

	"github.com/cockroachdb/pebble/v2"
)

// compacting is shared by all of a process's databases, so that however many
// there are, their compactions leave half the cores to commands.
var compacting = make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))

// scheduler gives one database its turns at compacting. It starts only once
// that is open: Pebble's Open waits for the compactions that it has begun, which can take seconds.
type scheduler struct {
	db            pebble.DBForCompaction
	rest          func() error // Comes before each compaction. After an error there are no more.
	wanted, done  chan struct{}
	stop, stopped chan struct{}
	busy          chan struct{} // Full during a compaction, or a pause.
}

func newScheduler(rest func() error) *scheduler {
	return &scheduler{rest: rest, wanted: make(chan struct{}, 1), done: make(chan struct{}, 1), stop: make(chan struct{}), busy: make(chan struct{}, 1)}
}

func (s *scheduler) start() {
	s.stopped = make(chan struct{})
	go func() {
		defer close(s.stopped)
		for s.await(s.wanted) && s.compact() {
			continue
		}
	}()
}

func (s *scheduler) await(c chan struct{}) bool {
	select {
	case <-c:
		return true
	case <-s.stop:
		return false
	}
}

// compact takes turns until the database has nothing left to compact, or is closing.
func (s *scheduler) compact() (open bool) {
	for {
		if s.rest() != nil {
			return false
		}
		for _, turn := range []chan struct{}{s.busy, compacting} {
			select {
			case turn <- struct{}{}:
			case <-s.stop:
				return false
			}
		}
		if waiting, _ := s.db.GetWaitingCompaction(); !waiting || !s.db.Schedule(s) {
			<-compacting
			<-s.busy
			return true
		}
		if !s.await(s.done) {
			return false
		}
		<-s.busy
	}
}

// pause returns when no compaction runs, and none starts until resume.
func (s *scheduler) pause(ctx context.Context) (resume func(), _ error) {
	select {
	case s.busy <- struct{}{}:
		return func() { <-s.busy }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// The rest implements [pebble.CompactionScheduler] and [pebble.CompactionGrantHandle].

func (s *scheduler) Register(_ int, db pebble.DBForCompaction) { s.db = db }

func (s *scheduler) Unregister() {
	if close(s.stop); s.stopped != nil {
		<-s.stopped
	}
}

func (s *scheduler) TrySchedule() (bool, pebble.CompactionGrantHandle) {
	s.UpdateGetAllowedWithoutPermission()
	return false, nil
}

func (s *scheduler) UpdateGetAllowedWithoutPermission() {
	select {
	case s.wanted <- struct{}{}:
	default:
	}
}

func (s *scheduler) Done() {
	<-compacting
	s.done <- struct{}{}
}

func (*scheduler) Started()                                          {}
func (*scheduler) MeasureCPU(pebble.CompactionGoroutineKind)         {}
func (*scheduler) CumulativeStats(pebble.CompactionGrantHandleStats) {}
