// Package turn runs a behaviour's code for the partition: it loads states,
// asks for decisions, checks them and applies their events. It changes nothing
// that is stored; what comes of a job is a value for the partition to commit.
package turn

import (
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// Job is one piece of work for one actor.
type Job struct {
	Kind  abi.OpKind // OpDecide, OpQuery, OpState or OpSnapshot.
	Type  *catalog.Type
	Actor abi.Address
	Past  Past
	Time  int64
	Seed  uint64
	Began time.Duration // For whoever runs it to time it by.

	Message *entry.Message // To decide.
	Backlog bool           // It has waited long and no caller waits for it, so it gives way to other work.
	Parent  abi.Address
	Query   string
	Args    []byte

	// Whoever places the job sets these: where the guest keeps the actor's
	// state, and whether that already holds all of Past.
	Handle uint32
	Warm   bool

	shunSnapshot bool // Loading it has killed a guest.
	proving      bool // The snapshot that it has made is being loaded.

	Outcome
}

// Past is the history that a job starts from.
type Past struct {
	Incarnation, Seq uint64
	Weight           uint64 // As in [state.Actor].
	// LoadCost is the weight of what an activation must read.
	LoadCost uint64
}

// Outcome is what came of a job.
type Outcome struct {
	// Result is StatusOK or StatusStashed, unless there is a Problem.
	Result abi.Result
	// Problem is a rejection, a body that does not fit or, with status 500, a failure.
	Problem *problem.Problem
	// Suspect marks a failure that a neighbour in the instance may have caused.
	Suspect bool
	// Kept says that the handle now holds the state after Past and the job's Events.
	Kept     bool
	Events   uint64
	Refolded bool // The actor's snapshot was from other code, so it was migrated or the whole history was read.
}

// History gives a job its actor's stored past. An error is the host's, not the guest's.
type History interface {
	// Snapshot returns the latest, or nil.
	Snapshot(incarnation uint64) (*state.Snapshot, error)
	// Events returns some of the events from first to last, starting with the first; or none, if that is trimmed or erased.
	Events(incarnation, first, last uint64) ([]*state.Event, error)
}

// Call is an operation and the actor that it is for.
type Call struct {
	abi.Op
	Actor abi.Address
}

// Guest is one instance of a behaviour.
type Guest interface {
	// Run appends a result for each call. If the guest dies it returns the
	// results so far and a problem, which concerns the next call.
	Run(calls []Call, results []abi.Result) ([]abi.Result, *problem.Problem)
}

// A page of events is read, and applied, at once.
const (
	pageEvents = 512
	pageBytes  = 1 << 20
)

// ReadEvents is [History.Events] over a state.
func ReadEvents(s *state.State, incarnation, first, last uint64) (page []*state.Event) {
	if !s.HasEvent(incarnation, first) {
		return nil
	}
	size := 0
	s.Events(incarnation, first, min(last, first+pageEvents-1), func(e *state.Event) bool {
		page = append(page, e)
		size += len(e.Data)
		return size < pageBytes
	})
	return page
}
