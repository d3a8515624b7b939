package disk

import (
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
	wanted, done  chan struct{}
	stop, stopped chan struct{}
}

func newScheduler() *scheduler {
	return &scheduler{wanted: make(chan struct{}, 1), done: make(chan struct{}, 1), stop: make(chan struct{})}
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
		select {
		case compacting <- struct{}{}:
		case <-s.stop:
			return false
		}
		if waiting, _ := s.db.GetWaitingCompaction(); !waiting || !s.db.Schedule(s) {
			<-compacting
			return true
		}
		if !s.await(s.done) {
			return false
		}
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
