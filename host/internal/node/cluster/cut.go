package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/entry"
)

// A cut is one commit of every journal. It is consistent if no partition took a delivery from before the first
// was chosen until after the last: then whatever a receiver has, its sender has sent, and whatever a sender
// has dropped from its outbox, its receiver has. The pause only makes that likely, since it is lost with its
// owner. The proof is that each partition's watermarks, which only rise, are the same afterwards.

const (
	// cutPatience is how long a backup waits for owners, and for the halves of a split to stand on their own.
	cutPatience = 2 * time.Minute
	// The pause between two tries doubles from the first to the last.
	firstCutPause, lastCutPause = 20 * time.Millisecond, time.Second
)

var (
	errSplitting = errors.New("a partition is being split, and its halves have no checkpoint yet")
	errSpoiled   = errors.New("the partitions' owners or settings kept changing")
)

type pausing struct {
	Backup string
	Paused bool
}

// receipt is what the partition with that range has received.
type receipt struct {
	Range    entry.Range
	Received entry.Watermarks
}

var pauseReceiving = mesh.Define(mesh.Op[pausing, receipt]{
	Name: "backup-pause", Repeat: mesh.Freely,
	Run: func(ctx context.Context, s *engine.Session, q pausing) (receipt, *problem.Problem) {
		received, p := s.PauseReceiving(ctx, q.Backup, q.Paused)
		return receipt{s.Range(), received}, p
	},
})

// part is one journal's share of a cut.
type part struct {
	engine.Cut
	Outbound []string             // The subscriptions that a restore must pause.
	Serving  []topology.Partition // Only the control journal has a map.

	of topology.Partition
}

var cutJournal = mesh.Define(mesh.Op[string, part]{
	Name: "backup-cut", Repeat: mesh.Freely,
	Run: func(ctx context.Context, s *engine.Session, backup string) (part, *problem.Problem) {
		cut, p := s.Cut(ctx, backup)
		if p != nil {
			return part{}, p
		}
		answer := part{Cut: cut, Outbound: cut.Catalog.Outbound()}
		if m, _ := mapOf(cut.Catalog); m != nil { // With one that cannot be read, the host stops.
			answer.Serving = m.Serving()
		}
		return answer, nil
	},
})

// cut returns a consistent one, with the control journal first. Its records are held for a backup.
func (n *Node) cut(ctx context.Context, backup string) ([]part, *problem.Problem) {
	ctx, cancel := context.WithTimeout(ctx, cutPatience)
	defer cancel()
	for pause := firstCutPause; ; pause = min(2*pause, lastCutPause) {
		parts, err := n.partsToCut()
		if err == nil {
			if err = n.tryCut(ctx, backup, parts); err == nil {
				return parts, nil
			}
			n.setHolds(ctx, backup, parts, 0)
		}
		if errors.Is(err, errNoQuorum) || !nudge.Sleep(ctx, pause, nil) {
			return nil, problem.New(problem.Unavailable, "unavailable", "a backup cannot start now: %v; see `wasmactord cluster`, and try again", err)
		}
	}
}

// partsToCut goes by the hosts' reports, to spare the partitions a pause that would come to nothing.
func (n *Node) partsToCut() ([]part, error) {
	c := n.control.Load()
	if c == nil || c.partitions == nil {
		return nil, fmt.Errorf("this host has not read the control journal, perhaps because %w", errNoQuorum)
	}
	parts, owners := []part{{of: topology.Partition{ID: topology.Control}}}, n.Mesh.Hosts().Owners()
	for _, p := range c.partitions.Serving() {
		parts = append(parts, part{of: p})
	}
	for _, p := range parts {
		switch owned := owners[p.of.ID].Owned; {
		case n.Mesh.Route(slotOf(p.of)) == nil && p.of.Stage != topology.Planned:
			return nil, fmt.Errorf("%s cannot be read, because %w", topology.Stream(p.of.ID), errNoQuorum)
		case owned == nil:
			return nil, fmt.Errorf("%s has no owner", topology.Stream(p.of.ID))
		case p.of.Parent != nil && !owned.Checkpointed:
			return nil, errSplitting
		}
	}
	return parts, nil
}

func (n *Node) tryCut(ctx context.Context, backup string, parts []part) error {
	control, partitions := &parts[0], parts[1:]
	before, err := n.pauseAll(ctx, partitions, pausing{backup, true})
	if err == nil {
		err = n.cutAll(ctx, backup, partitions)
	}
	after, unresumed := n.pauseAll(ctx, partitions, pausing{backup, false})
	if err == nil && unresumed == nil {
		err = n.cutAll(ctx, backup, parts[:1]) // Last, so that no partition is ahead of it.
	}
	if err != nil {
		return err
	} else if unresumed != nil {
		return unresumed
	}
	return checkCut(control, partitions, before, after)
}

func checkCut(control *part, partitions []part, before, after []receipt) error {
	if !slices.EqualFunc(control.Serving, partitions, func(mapped topology.Partition, p part) bool { return mapped.ID == p.of.ID }) {
		return errSplitting
	}
	unknown := func(name string) bool {
		_, found := slices.BinarySearch(control.Outbound, name)
		return !found
	}
	for i, p := range partitions {
		switch {
		// No range is used twice, so if it answered last, the same partition answered throughout.
		case after[i].Range != p.of.Range, p.of.Parent != nil && p.Checkpoint.Of == 0:
			return errSplitting
		case !slices.Equal(before[i].Received, after[i].Received), slices.ContainsFunc(p.Outbound, unknown):
			return errSpoiled
		}
	}
	return nil
}

func (n *Node) pauseAll(ctx context.Context, parts []part, q pausing) ([]receipt, error) {
	answers := make([]receipt, len(parts))
	return answers, eachPart(parts, func(i int, p *part) (refusal *problem.Problem) {
		answers[i], refusal = pauseReceiving.At(ctx, n.Mesh, slotOf(p.of), q)
		return refusal
	})
}

func (n *Node) cutAll(ctx context.Context, backup string, parts []part) error {
	return eachPart(parts, func(_ int, p *part) *problem.Problem {
		answer, refusal := cutJournal.At(ctx, n.Mesh, slotOf(p.of), backup)
		answer.of = p.of
		*p = answer
		return refusal
	})
}

func eachPart(parts []part, work func(int, *part) *problem.Problem) error {
	var all errgroup.Group
	for i := range parts {
		all.Go(func() error { return work(i, &parts[i]).Err() })
	}
	return all.Wait()
}
