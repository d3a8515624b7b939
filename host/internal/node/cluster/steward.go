package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/journal"
)

const (
	stewardPause = 250 * time.Millisecond
	// placePause is the wait between two looks at where the streams are, which asks NATS.
	placePause = time.Second
)

// stewardLoop changes the map and the streams while this host owns the control
// journal. Each step may be cut short, repeated, or taken late by a deposed steward.
func (r *run) stewardLoop() {
	var placedAt time.Time
	var placedFor uint64
	var failures spell
	for nudge.Sleep(r.ctx, stewardPause, r.toSteward) {
		h := r.all()[topology.Control]
		if h == nil {
			continue
		}
		s := h.owning.Load()
		if s == nil {
			continue
		}
		m, err := mapOf(s.Catalog())
		switch {
		case err != nil:
		case m == nil:
			err = r.found(s.Session)
		default:
			// A standalone host's streams change only with the map.
			revision := s.Catalog().Revision
			if err = errors.Join(r.upgradeFormat(s.Session), r.advance(s.Session, m)); err == nil && time.Since(placedAt) > placePause && (r.clustered() || revision != placedFor) {
				if placedAt, err = time.Now(), r.place(s.Session); err == nil {
					placedFor = revision
				}
			}
		}
		switch {
		case err == nil || s.Context().Err() != nil:
			failures.end()
		case hopeless(err), m == nil && !r.clustered():
			r.end(err)
		case failures.worthALine():
			r.logger.Warn("the cluster cannot be rearranged yet", "cause", err)
		}
	}
}

// found writes the first map.
func (r *run) found(s *engine.Session) error {
	m, inherited := topology.Found(r.server.Founders()), new(catalog.Catalog)
	if !r.clustered() {
		var err error
		if inherited, err = r.catalogOfFormat1(m.Partitions[0]); err != nil {
			return err
		}
	}
	return s.Do(s.Context(), func(p *partition.Partition) *problem.Problem {
		err := p.ConfigureAll(p.Catalog().Upgrade(datadir.Format))
		for _, e := range p.Catalog().Changes(inherited) {
			err = errors.Join(err, p.Configure(e))
		}
		if err = errors.Join(err, storeMap(p, m)); err != nil {
			return problem.From(err)
		}
		return nil
	}).Err()
}

// advance makes the streams that are planned, and moves splits on.
func (r *run) advance(s *engine.Session, m *topology.Map) error {
	var made []int
	for _, p := range m.Partitions {
		if p.Stage == topology.Planned {
			if err := r.server.CreateStream(s.Context(), topology.Stream(p.ID)); err != nil {
				return err
			}
			made = append(made, p.ID)
		}
	}
	hosts := r.Mesh.Hosts()
	step := func(m *topology.Map) *problem.Problem {
		for _, id := range made {
			m.Made(id)
		}
		m.Advance(hosts)
		m.Grow(hosts)
		return nil
	}
	before := slices.Clone(m.Partitions)
	if _ = step(m); slices.Equal(before, m.Partitions) { // Only a change is worth a commit.
		return nil
	}
	_, p := changeMap(s.Context(), s, step)
	return p.Err()
}

// place deletes the streams that have ended, moves one copy if that is due, and lets go of hosts that hold none.
func (r *run) place(s *engine.Session) error {
	ctx, cancel := context.WithTimeout(s.Context(), engine.DefaultTimeout)
	defer cancel()
	m, err := mapOf(s.Catalog())
	if err != nil {
		return err
	}
	found, err := r.server.Placements(ctx)
	if err != nil {
		return err
	}
	var placements []topology.Placement
	for _, p := range found {
		id, isPartition := topology.PartitionOf(p.Stream)
		if isPartition && m.Gone(id) {
			if err := r.server.DeleteStream(ctx, p.Stream); err != nil {
				return err
			}
			continue
		}
		placements = append(placements, topology.Placement{Stream: p.Stream, Hosts: p.Hosts, Actors: isPartition, Settled: p.Settled})
	}
	if !r.clustered() {
		return nil
	}
	for name, wish := range m.Wishes {
		if wish == topology.Remove && !slices.ContainsFunc(found, func(p journal.Placement) bool { return slices.Contains(p.Hosts, name) }) {
			return r.remove(ctx, s, name)
		}
	}
	switch move, needed := m.Rearrange(placements, r.Mesh.Hosts()); {
	case move.Cancel:
		r.logger.Warn("a copy stays where it is, since a host that its move needs is down", "partition", move.Stream)
		return r.server.CancelMove(ctx, move.Stream)
	case needed:
		r.logger.Info("moving a copy of a journal", "partition", move.Stream, "from", move.From, "to", move.To)
		return r.server.Move(ctx, move.Stream, move.From, move.To)
	}
	return nil
}

func (r *run) remove(ctx context.Context, s *engine.Session, name string) error {
	if err := r.server.RemoveHost(ctx, name); err != nil {
		return err
	}
	r.logger.Info("removed a host", "host", name)
	if _, p := setAdminToken.Run(ctx, s, hostToken{Host: name}); p != nil {
		return p
	}
	_, p := changeMap(ctx, s, func(m *topology.Map) *problem.Problem {
		delete(m.Wishes, name)
		return nil
	})
	return p.Err()
}
