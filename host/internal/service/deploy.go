package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Deployment is a type's module after a deploy.
type Deployment struct {
	Type     string
	Version  uint32
	SHA256   string
	Changed  bool // False if this module was already current.
	Revision uint64
	Share    float64 // Of the actors, in percent, if it is being rolled out.
}

// Deploying is how a module is to be deployed.
type Deploying struct {
	Force bool    // Whatever is stored.
	Share float64 // In percent. Zero is all.
}

// change is a deploy, as a host of format 2 knows it, with more.
type change struct {
	entry.Deploy // With no version, it gets the next.
	Share        float64
	Vetted       bool
	// Over is the current version and the one being rolled out, as they were vetted. It is nil for any.
	Over *[2]uint32
}

const codeOvertaken = "deploy_overtaken"

var deploy = mesh.Atomically("deploy", mesh.Resend, func(p *partition.Partition, c change) (Deployment, *problem.Problem) {
	changed, err := apply(p, &c)
	if refusal, ok := errors.AsType[*problem.Problem](err); ok {
		return Deployment{}, refusal
	} else if err != nil {
		return Deployment{}, engine.InvalidModule(err)
	}
	return Deployment{c.Type, c.Version, c.SHA256, changed, p.Catalog().Revision, c.Share}, nil
})

// apply gives c its version, and writes what it changes.
func apply(p *partition.Partition, c *change) (changed bool, err error) {
	now := p.Catalog()
	old, next := now.Types[c.Type], &catalog.Version{Version: 1, SHA256: c.SHA256, Manifest: c.Manifest, Time: p.Now()}
	var known []*catalog.Version
	if old == nil || c.Share == 100 {
		c.Share = 0
	}
	if old != nil {
		known = now.Versions(old)
		next.Version, next.Previous = known[len(known)-1].Version+1, old.Version
		for _, running := range old.Running() {
			if c.Version == 0 && running.SHA256 == c.SHA256 {
				c.Version = running.Version
			}
		}
		if c.Version == old.Version {
			c.Share = 0
		}
		if c.Version == old.Version && old.Next == nil || old.Next != nil && c.Version == old.Next.Version && c.Share == old.Rollout.Share {
			return false, nil
		} else if c.Over != nil && *c.Over != lineupOf(old) {
			return false, problem.New(problem.Conflict, codeOvertaken, "%s got another version while this one was checked; try again", c.Type)
		}
	}
	c.Version = cmp.Or(c.Version, next.Version)
	var entries []entry.Entry
	add := func(e *entry.Setting, failure error) {
		if err = errors.Join(err, failure); string(e.Value) != string(now.Settings[e.Name]) {
			entries = append(entries, e)
		}
	}
	for _, v := range known {
		if v.Version == c.Version {
			next = v
		}
		if v.Time == 0 { // From before versions were kept.
			add(v.Setting(c.Type))
		}
	}
	add(next.Setting(c.Type))
	add(catalog.SetUnvetted(c.Type, old != nil && (!c.Vetted || c.Share != 0 && now.Unvetted(old))), nil)
	var rollout *catalog.Rollout
	if c.Share != 0 {
		rollout = &catalog.Rollout{Version: *next, Share: c.Share}
	} else if old == nil || old.Version != c.Version {
		entries = append(entries, next.Deploy(c.Type))
	}
	if add(rollout.Setting(c.Type)); err != nil {
		return false, err
	}
	return true, p.ConfigureAll(entries)
}

func lineupOf(t *catalog.Type) [2]uint32 { return [2]uint32{t.Lineup.Current, t.Lineup.Next} }

// inspect compiles a module for a type: for the one that it declares, if name is empty.
func (s Service) inspect(ctx context.Context, name string, wasm []byte) (*catalog.Catalog, *entry.Deploy, *problem.Problem) {
	if err := catalog.CheckName("type", name); err != nil && name != "" {
		return nil, nil, problem.New(problem.Invalid, "invalid_name", "%v", err)
	}
	now, p := s.CurrentCatalog(ctx)
	if p != nil {
		return nil, nil, p
	}
	limits := catalog.DefaultSettings()
	if t := now.Types[name]; t != nil {
		limits.MemoryMB = max(limits.MemoryMB, t.Settings.MemoryMB)
	}
	d, p := s.Engine.Inspect(ctx, wasm, limits)
	if p == nil {
		d.Type = cmp.Or(name, d.Type)
	}
	return now, d, p
}

// Deploy makes a module the current version of a type, or rolls it out. The module that is already current changes nothing.
func (s Service) Deploy(ctx context.Context, name string, wasm []byte, how Deploying) (Deployment, *problem.Problem) {
	now, d, p := s.inspect(ctx, name, wasm)
	for p == nil {
		var done Deployment
		if done, p = s.change(ctx, now, change{Deploy: *d, Share: how.Share}, how.Force, wasm); p == nil || p.Code != codeOvertaken {
			return done, p
		}
		now, p = s.CurrentCatalog(ctx)
	}
	return Deployment{}, p
}

// change vets a module, stores it unless wasm is nil, and has every partition use it.
func (s Service) change(ctx context.Context, now *catalog.Catalog, c change, force bool, wasm []byte) (done Deployment, p *problem.Problem) {
	t, again := now.Types[c.Type], func() *problem.Problem { return nil }
	if c.Share != 0 {
		p = now.NeedFeeds()
	}
	if t != nil && (!force || wasm == nil) {
		c.Over = new(lineupOf(t))
	}
	if c.Vetted = t != nil && !force && now.Feeds; p == nil && c.Vetted && (t.Next != nil || t.SHA256 != c.SHA256) {
		again, p = s.vet(ctx, now, t, &c.Deploy)
	}
	if p == nil && c.Vetted && t.Next != nil && c.Share != 0 && c.Share < t.Rollout.Share { // Some actors go back to the current version.
		current, _ := now.Version(t, strconv.FormatUint(uint64(t.Version), 10))
		_, p = s.vet(ctx, now, t, current.Deploy(c.Type))
	}
	if p == nil && wasm != nil {
		p = s.PutModule(ctx, wasm)
	}
	if p == nil {
		done, p = deploy.At(ctx, s.Mesh, mesh.ControlSlot, c)
	}
	if p == nil {
		p = failure(s.Spread(ctx, done.Revision))
	}
	if p != nil {
		return done, p
	}
	// The earlier code ran on until now, and may have stored the first event of a kind.
	if p = again(); p == nil || p.Code != CodeIncompatible {
		return done, nil
	}
	if after, unknown := s.CurrentCatalog(ctx); unknown == nil && !slices.ContainsFunc(after.Types[c.Type].Running(), func(t *catalog.Type) bool { return t.Version == done.Version }) {
		return done, p // Somebody has replaced it already.
	}
	if _, stuck := s.Rollback(ctx, c.Type, strconv.FormatUint(uint64(t.Version), 10), false); stuck != nil {
		return done, incompatible("version %d is deployed, but at that moment this was stored: %s. It cannot be taken back either: %s", done.Version, p.Detail, stuck.Detail)
	}
	return done, p
}

// Rollback ends a rollout, or else makes the version before the current one current again; or with a number, that one.
func (s Service) Rollback(ctx context.Context, name, to string, force bool) (Deployment, *problem.Problem) {
	now, t, p := s.typeIn(ctx, name)
	if p != nil {
		return Deployment{}, p
	}
	v, p := now.Version(t, cmp.Or(to, strconv.FormatUint(uint64(t.Version), 10)))
	if p == nil && to == "" && t.Next == nil {
		if v, _ = now.Version(t, strconv.FormatUint(uint64(v.Previous), 10)); v == nil {
			p = problem.New(problem.Conflict, "no_previous_version", "%s has no version to go back to from %d; deploy the module that you want", name, t.Version)
		}
	}
	if p != nil {
		return Deployment{}, p
	}
	return s.change(ctx, now, change{Deploy: *v.Deploy(name)}, force, nil)
}

// Share changes how many of a type's actors the version that is being rolled out runs. With 100 it becomes current.
func (s Service) Share(ctx context.Context, name string, share float64, force bool) (Deployment, *problem.Problem) {
	now, t, p := s.typeIn(ctx, name)
	if p != nil {
		return Deployment{}, p
	} else if t.Next == nil {
		return Deployment{}, problem.New(problem.Conflict, "no_rollout", "all of %s runs version %d; start a rollout by deploying with a share", name, t.Version)
	}
	return s.change(ctx, now, change{Deploy: *t.Rollout.Deploy(name), Share: share}, force, nil)
}

func (s Service) typeIn(ctx context.Context, name string) (now *catalog.Catalog, t *catalog.Type, p *problem.Problem) {
	if now, p = s.CurrentCatalog(ctx); p == nil {
		t, p = now.Type(name)
	}
	return now, t, p
}
