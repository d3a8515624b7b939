package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/entry"
)

// A compaction scrubs each partition's rows, has its owner write a checkpoint of them, and then has each
// host sweep away what lies below that. Only one partition or host works at a time. Nothing is stored
// of its course, and each step is whole by itself, so it can be cut short or run beside another.

const (
	compactPoll = 50 * time.Millisecond
	// A compaction gives up on a host that is down for downPatience, and on whatever else does not move for stallPatience.
	downPatience  = 10 * time.Second
	stallPatience = 45 * time.Second
	// ownerPatience is far more than any partition needs. The loss of its owner ends the wait.
	ownerPatience = 24 * time.Hour
	scrubTries    = 3
)

// floor is a checkpoint of a partition's scrubbed rows.
type floor struct {
	ID            int
	Seq, Position uint64
}

type scrubbing struct {
	Range      entry.Range
	Checkpoint bool
}

type scrubbed struct {
	Split                   bool // It reached a half instead, and did nothing.
	Revision, Seq, Position uint64
}

var scrub = mesh.Define(mesh.Op[scrubbing, scrubbed]{
	Name: "scrub", Repeat: mesh.Freely, Timeout: ownerPatience,
	Run: func(ctx context.Context, s *engine.Session, q scrubbing) (scrubbed, *problem.Problem) {
		if s.Range() != q.Range {
			return scrubbed{Split: true}, nil
		}
		if q.Checkpoint {
			c, p := s.Checkpoint()
			return scrubbed{Seq: c.Mark.Seq, Position: c.Of}, p
		}
		p := s.Scrub(ctx)
		return scrubbed{Revision: s.Catalog().Revision}, p
	},
})

// errRearranged means that the partitions or the hosts are no longer those that a pass began with.
var errRearranged = errors.New("the cluster has changed")

// Compacted is what a compaction covered.
type Compacted struct {
	Hosts      []string `json:"hosts"`
	Partitions int      `json:"partitions"`
}

// Compact returns once no host's disk has anything that was erased, or had expired, when it was called.
func (n *Node) Compact(ctx context.Context, say func(doing string)) (Compacted, *problem.Problem) {
	c := &compactor{Node: n, say: say, floors: map[int]floor{}, scrubs: map[int]int{}}
	var err error
	say("waiting for another compaction")
	select {
	case n.compacting <- struct{}{}:
		for err = errRearranged; errors.Is(err, errRearranged); {
			err = c.pass(ctx)
		}
		<-n.compacting
	case <-ctx.Done():
		err = ctx.Err()
	}
	if ctx.Err() != nil && err != nil {
		err = errors.New("this host is shutting down") // Or else nobody listens.
	}
	if err != nil {
		return Compacted{}, problem.New(problem.Unavailable, "not_compacted",
			"%v; erased data may still be on disk, so compact again once that has been put right", err)
	}
	return Compacted{n.memberNames(), len(c.partitions)}, nil
}

type compactor struct {
	*Node
	say        func(doing string)
	partitions []topology.Partition // Of this pass.
	scrubs     map[int]int
	refusals   int
	floors     map[int]floor
}

// pass leaves out what an earlier one has done.
func (c *compactor) pass(ctx context.Context) error {
	c.say("looking at the cluster")
	if err := c.awaitCluster(ctx); err != nil {
		return err
	}
	all := append([]topology.Partition{{ID: topology.Control}}, c.partitions...)
	if err := c.scrubAll(ctx, all); err != nil {
		return err
	}
	var floors []floor
	for i, p := range all {
		if c.say(fmt.Sprintf("writing checkpoint %d of %d", i+1, len(all))); c.floors[p.ID].Position == 0 {
			done, err := c.scrub(ctx, p, true)
			if err != nil {
				return err
			}
			c.floors[p.ID] = floor{p.ID, done.Seq, done.Position}
		}
		floors = append(floors, c.floors[p.ID])
	}
	// A host that was swept could since have been given a copy by one that was not.
	before := c.arrangement()
	for _, host := range c.memberNames() {
		if err := c.sweep(ctx, host, floors); err != nil {
			return err
		}
	}
	if c.arrangement() != before {
		return errRearranged
	}
	return nil
}

// scrubAll goes round twice, since an actor that expires in one partition tells others.
func (c *compactor) scrubAll(ctx context.Context, all []topology.Partition) error {
	for round := range 2 {
		for i, p := range all {
			if c.scrubs[p.ID] > round {
				continue
			}
			c.say(fmt.Sprintf("scrubbing, step %d of %d", round*len(all)+i+1, 2*len(all)))
			done, err := c.scrub(ctx, p, false)
			if err == nil && p.ID == topology.Control { // Each partition has a copy of the settings.
				_, refusal := c.Spread(ctx, done.Revision)
				err = refusal.Err()
			}
			if err != nil {
				return err
			}
			c.scrubs[p.ID]++
		}
	}
	return nil
}

// awaitCluster waits until every host is up, and no partition is about to be sealed.
func (c *compactor) awaitCluster(ctx context.Context) error {
	return c.follow(ctx, func() (swept, error) {
		hosts, known := c.Mesh.Hosts(), c.control.Load()
		if down := slices.DeleteFunc(c.memberNames(), func(name string) bool { return hosts.Named(name) != nil }); len(down) > 0 {
			return hostsDown(down...), nil
		}
		if known == nil || known.partitions == nil {
			return swept{Left: "this host has yet to join the cluster"}, nil
		}
		c.partitions = known.partitions.Serving()
		for _, p := range c.partitions {
			if known.partitions.Halves(p.ID) != nil {
				return swept{Left: fmt.Sprintf("partition %d is being split", p.ID)}, nil
			}
		}
		return swept{}, nil
	})
}

func hostsDown(names ...string) swept {
	return swept{Left: fmt.Sprintf("the host %s is down; start it, or remove it from the cluster", strings.Join(names, " and the host ")), down: true}
}

func (c *compactor) scrub(ctx context.Context, p topology.Partition, checkpoint bool) (scrubbed, error) {
	done, refusal := scrub.At(ctx, c.Mesh, slotOf(p), scrubbing{p.Range, checkpoint})
	switch {
	case refusal != nil:
		if err := c.awaitCluster(ctx); err != nil { // Which may name the cause.
			return done, err
		}
		if c.refusals++; c.refusals < scrubTries { // Owners may have come and gone.
			return done, errRearranged
		}
		return done, fmt.Errorf("%s cannot be compacted: %w", topology.Stream(p.ID), refusal)
	case done.Split:
		nudge.Sleep(ctx, compactPoll, nil) // For the map to show it.
		return done, cmp.Or(ctx.Err(), errRearranged)
	}
	return done, nil
}

func (c *compactor) sweep(ctx context.Context, host string, floors []floor) error {
	return c.follow(ctx, func() (swept, error) {
		m, r := c.control.Load().partitions, c.run.Load()
		switch {
		case !slices.EqualFunc(m.Serving(), c.partitions, func(a, b topology.Partition) bool { return a.ID == b.ID }), !slices.Contains(c.memberNames(), host):
			return swept{}, errRearranged
		case r == nil || c.Mesh.Hosts().Named(host) == nil:
			return hostsDown(host), nil
		}
		s := r.askToSweep(ctx, host, floors)
		if s.Left != "" {
			s.Left = fmt.Sprintf("on the host %s, %s", host, s.Left)
		}
		return s, nil
	})
}

// follow polls until nothing is left, for as long as there is progress.
func (c *compactor) follow(ctx context.Context, look func() (swept, error)) error {
	for said, since := "", time.Now(); ; {
		s, err := look()
		if err != nil || s.Left == "" {
			return err
		}
		if c.say(s.Left); s.Left != said || s.Working {
			said, since = s.Left, time.Now()
		}
		if waited := time.Since(since); s.Failed || waited > stallPatience || s.down && waited > downPatience {
			return errors.New(s.Left)
		}
		if !nudge.Sleep(ctx, compactPoll, nil) {
			return ctx.Err()
		}
	}
}

// arrangement changes when a host comes, goes or restarts, or a copy moves.
func (c *compactor) arrangement() string {
	var text strings.Builder
	if r := c.run.Load(); r != nil {
		fmt.Fprint(&text, r.server.Routes(), c.memberNames())
	}
	for _, h := range c.Mesh.Hosts() {
		for _, held := range h.Copies {
			if _, current := c.floors[held.ID]; held.Held && current {
				fmt.Fprintln(&text, h.Name, held.ID)
			}
		}
	}
	return text.String()
}
