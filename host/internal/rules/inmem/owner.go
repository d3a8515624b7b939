package inmem

import (
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

// Owner is one term as a partition's owner. To crash it, let go of it.
type Owner struct {
	*partition.Partition
	State *state.State
	Disk  state.Memory

	store     record.AppendFunc
	mark      record.Mark
	unwritten []generation
}

type generation struct {
	*state.Generation
	mark record.Mark
}

// Claim replays the log over the disk, and fences off every earlier owner. All
// records go through store, which is the log's Append unless it is to fail.
func Claim(log *Log, store record.AppendFunc, disk state.Memory, cfg partition.Config) (_ *Owner, err error) {
	o := &Owner{Disk: disk, store: store}
	if o.State, o.mark, err = log.Replay(disk, cfg.Range); err != nil {
		return nil, err
	}
	if o.mark, err = o.mark.Fence(cfg.Rand.Uint64(), store); err != nil {
		return nil, err
	}
	o.Partition, err = partition.New(o.State, cfg)
	return o, err
}

// Store makes a commit durable, and then releases its tickets. After an error the owner is of no more use.
func (o *Owner) Store(c *partition.Commit) (err error) {
	if len(c.Entries) == 0 && len(c.Tickets) > 0 { // Only an append lets the fence refuse a stale read.
		o.mark, err = o.mark.Barrier(o.store)
	} else {
		o.mark, err = o.mark.Commit(c.Entries, o.store)
	}
	if err != nil {
		return err
	}
	if c.Generation != nil {
		o.unwritten = append(o.unwritten, generation{c.Generation, o.mark})
	}
	for _, t := range c.Tickets {
		t.Release()
	}
	return nil
}

// WriteDisk writes the oldest committed generation, and reports whether there was one.
func (o *Owner) WriteDisk() bool {
	if len(o.unwritten) == 0 {
		return false
	}
	o.Disk.Write(o.unwritten[0].Generation, o.unwritten[0].mark)
	o.unwritten = o.unwritten[1:]
	o.State.Written()
	return true
}

type history struct{ state *state.State }

func (h history) Snapshot(incarnation uint64) (*state.Snapshot, error) {
	return h.state.Snapshot(incarnation), nil
}

func (h history) Events(incarnation, first, last uint64) ([]*state.Event, error) {
	return turn.ReadEvents(h.state, incarnation, first, last), nil
}
