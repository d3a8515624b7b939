package topology

import (
	"slices"

	"github.com/wasmactor/wasmactor/store/entry"
)

// Host is what a host says of itself, several times a second. It is only a hint
// of where to go and what to move: the journals' fences decide who owns.
type Host struct {
	Name   string
	Format int   // The latest that it can read. Format 2 does not say.
	Time   int64 // By its wall clock, in nanoseconds.
	// Note is why it may own nothing. Shedding says that it would rather not.
	Note     string
	Shedding bool
	// Settled says that it has been in touch for a while, and has its modules compiled.
	Settled bool
	Sees    []string
	// Revision is how much of the control journal it knows, and Prepared for how much it has the modules.
	Revision, Prepared uint64
	Copies             []Copy
}

// Copy is a host's part in one partition.
type Copy struct {
	ID    int
	Range entry.Range
	// Held and Leads are about the journal's stream, and Term counts its elections.
	Held, Leads bool
	Term        uint64
	Ready       bool   // It could own with almost nothing to replay.
	Epoch       uint64 // Zero unless it owns.

	Holders string // Of the stream, up or down, with spaces between.

	Configured   uint64
	Checkpointed bool

	// Seq is the last record that it has applied, and Lag how many more its stream has.
	Seq, Lag, Bytes, Actors uint64
}

// Copy returns the host's part in a partition, or nil.
func (h *Host) Copy(id int) *Copy {
	if i := slices.IndexFunc(h.Copies, func(c Copy) bool { return c.ID == id }); i >= 0 {
		return &h.Copies[i]
	}
	return nil
}

// Willing reports whether the host may be given a partition.
func (h *Host) Willing() bool { return h.Note == "" && !h.Shedding }

// load counts the partitions that a host owns.
func (h *Host) load() (n int) {
	for _, c := range h.Copies {
		if c.ID != Control && c.Epoch != 0 {
			n++
		}
	}
	return n
}

// Hosts are those that are in touch, in order of name.
type Hosts []*Host

// Named returns a host, or nil.
func (hosts Hosts) Named(name string) *Host {
	if i := slices.IndexFunc(hosts, func(h *Host) bool { return h.Name == name }); i >= 0 {
		return hosts[i]
	}
	return nil
}

// Owner is a host with its part in the partition that it owns.
type Owner struct {
	*Host
	Owned *Copy
}

// Owners returns, by partition, the host with the latest claim.
func (hosts Hosts) Owners() map[int]Owner {
	owners := map[int]Owner{}
	for _, h := range hosts {
		for i := range h.Copies {
			if c := &h.Copies[i]; c.Epoch != 0 && (owners[c.ID].Host == nil || c.Epoch > owners[c.ID].Owned.Epoch) {
				owners[c.ID] = Owner{h, c}
			}
		}
	}
	return owners
}

// Furthest returns the last record of a partition that any host has applied.
func (hosts Hosts) Furthest(id int) (seq uint64) {
	for _, h := range hosts {
		if c := h.Copy(id); c != nil {
			seq = max(seq, c.Seq)
		}
	}
	return seq
}
