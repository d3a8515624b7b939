package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/record"
)

const mapSetting = catalog.ClusterSetting + "map"

// control is the control journal as this host last saw it committed. It never changes.
type control struct {
	*catalog.Catalog
	partitions *topology.Map // Nil until the first owner has made it.
}

func mapOf(c *catalog.Catalog) (m *topology.Map, err error) {
	if text := c.Settings[mapSetting]; text != nil {
		if err = json.Unmarshal(text, &m, json.RejectUnknownMembers(true)); err != nil {
			err = fmt.Errorf("the map of partitions: %w: %w", err, record.ErrNewer)
		}
	}
	return m, err
}

// slotOf addresses a partition's journal, or the control journal.
func slotOf(p topology.Partition) entry.Slot {
	if p.ID == topology.Control {
		return mesh.ControlSlot
	}
	return p.Range.Lo
}

func storeMap(p *partition.Partition, m *topology.Map) error {
	text, err := json.Marshal(m, json.Deterministic(true))
	if err != nil || slices.Equal(text, p.Catalog().Settings[mapSetting]) {
		return err
	}
	return p.Configure(&entry.Setting{Name: mapSetting, Value: text})
}

// changeMap lets change edit the map, at the control journal's owner.
func changeMap(ctx context.Context, s *engine.Session, change func(*topology.Map) *problem.Problem) (revision uint64, _ *problem.Problem) {
	refusal := s.Do(ctx, func(p *partition.Partition) *problem.Problem {
		m, err := mapOf(p.Catalog())
		if m == nil || err != nil {
			return problem.From(cmp.Or(err, errors.New("the cluster is still being set up; try again")))
		}
		if refusal := change(m); refusal != nil {
			return refusal
		}
		if err = storeMap(p, m); err != nil {
			return problem.From(err)
		}
		revision = p.Catalog().Revision
		return nil
	})
	return revision, refusal
}

// followControl takes up what this host's copy of the control journal has come to.
func (r *run) followControl() {
	h := r.all()[topology.Control]
	if h == nil {
		return
	}
	latest := h.catalog.Load()
	if owning := h.owning.Load(); owning != nil {
		latest = owning.Catalog()
	}
	known := r.control.Load()
	if latest == nil || known != nil && known.Revision >= latest.Revision && r.followed {
		return
	}
	partitions, err := mapOf(latest)
	if err == nil && latest.Feeds {
		err = r.dir.Upgrade(latest.Format())
	}
	if err != nil {
		r.end(err)
		return
	}
	if partitions != nil && !r.swept {
		r.swept = true
		r.removeStrays(partitions.Gone)
	}
	r.followed = true
	r.Tokens.Update(latest, r.Member())
	r.control.Store(&control{latest, partitions})
	r.toPrepare.Send()
	r.toSteward.Send()
}

// prepareLoop compiles each new module, and only then has this host's partitions use it.
func (r *run) prepareLoop() {
	for nudge.Sleep(r.ctx, time.Second, r.toPrepare) {
		next := r.control.Load()
		if next == nil || next == r.prepared.Load() {
			continue
		}
		for _, current := range next.Types {
			for _, t := range slices.DeleteFunc(current.Running(), r.compiled) {
				if err := r.Engine.Warm(r.ctx, r.server, t); err != nil && r.ctx.Err() == nil {
					r.logger.Warn("a module cannot be loaded", "cause", err) // Its first caller tries again.
				}
			}
		}
		r.prepared.Store(next)
		for id, h := range r.all() {
			if owning := h.owning.Load(); owning != nil && id != topology.Control {
				r.configure(owning.Session)
			}
		}
		r.changed.Send()
	}
}

// compiled reports whether this host has had a type's module already: in this run, or by the state that it started with.
func (r *run) compiled(t *catalog.Type) bool {
	before := r.atStart.Load()
	if prepared := r.prepared.Load(); prepared != nil {
		before = prepared.Catalog
	} else if !r.clustered() {
		return true
	}
	return before != nil && before.Types[t.Name] != nil &&
		slices.ContainsFunc(before.Types[t.Name].Running(), func(had *catalog.Type) bool { return had.SHA256 == t.SHA256 })
}

func (r *run) configure(s *engine.Session) {
	if prepared := r.prepared.Load(); prepared != nil && prepared.partitions != nil {
		s.Follow(prepared.Catalog)
	}
}
