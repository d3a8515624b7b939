// Package verify reads a data directory that no host is using, and tells what a host would mend from what is lost.
// A standalone host that meets damage asks it the same, so the two cannot disagree.
package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/journal"
)

// Report is what a directory holds, and what is wrong with it.
type Report struct {
	Format    int       `json:"format"`
	Host      string    `json:"host"`
	Clustered bool      `json:"clustered"`
	Journals  int       `json:"journals"`
	Records   uint64    `json:"records"`
	Modules   int       `json:"modules"`
	Findings  []Finding `json:"findings"`
	Notes     []string  `json:"notes"` // Of what is not damage.

	// Leftovers are a standalone host's journals that have ended. One that a crash caught half deleted looks damaged to a start.
	Leftovers []Finding `json:"-"`
}

// Finding is one piece of damage.
type Finding struct {
	What string `json:"what"`
	Lost bool   `json:"lost"` // No host can mend it.
	Next string `json:"next"` // What the host does about it, or else what to do.

	Stops bool         `json:"-"` // A host cannot start.
	Mend  func() error `json:"-"` // Nil if that needs no help.
}

// Config is what [Dir] needs besides.
type Config struct {
	MapOf    func(*catalog.Catalog) (*topology.Map, error)
	Progress func(bytes int64) // May be nil.
}

type examination struct {
	Config
	Report
	ctx   context.Context
	dir   *datadir.Dir
	files *journal.Files
}

// Dir changes nothing. An error means that it could not tell.
func Dir(ctx context.Context, dir *datadir.Dir, cfg Config) (*Report, error) {
	x := &examination{Config: cfg, ctx: ctx, dir: dir, files: journal.FilesOf(dir)}
	x.Report = Report{Format: dir.Format(), Host: dir.Name, Clustered: dir.Clustered, Findings: []Finding{}, Notes: []string{}}
	flaws, err := x.files.Flaws(ctx)
	if err != nil {
		return nil, err
	}
	held, err := x.files.Streams()
	if err != nil {
		return nil, err
	}
	x.mendable(flaws...)
	if x.files.Clustered && dir.Membership().Founded && len(held) == 0 && len(flaws) == 0 {
		x.note("it holds no journal; a host copies its share from the others")
	}
	types, err := x.partitions(held)
	if err == nil {
		err = x.modules(types)
	}
	return &x.Report, err
}

// partitions returns the catalog, or nil if that cannot be read here.
func (x *examination) partitions(held []string) (*catalog.Catalog, error) {
	types, err := x.partition(topology.Partition{ID: topology.Control}, nil)
	var m *topology.Map
	if err == nil && types != nil {
		m, err = x.MapOf(types)
	}
	if err != nil {
		return nil, err
	}
	listed := map[string]topology.Partition{}
	for _, name := range held {
		switch id, ok := topology.PartitionOf(name); {
		case !ok:
		case m == nil || !m.Gone(id):
			listed[name] = topology.Partition{ID: id}
		case !x.files.Clustered:
			x.Leftovers = append(x.Leftovers, Finding{What: name + " has been split, and was being deleted", Mend: func() error { return x.files.Delete(name) }})
		}
	}
	if m != nil {
		for _, p := range m.Partitions {
			if name := topology.Stream(p.ID); slices.Contains(held, name) || !x.files.Clustered && p.Stage != topology.Planned {
				listed[name] = p
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		own, err := x.partition(listed[name], m)
		if err != nil {
			return nil, err
		}
		if m == nil && own != nil { // Format 1 kept the types in its only partition.
			types = own
		}
	}
	return types, nil
}

func (x *examination) modules(types *catalog.Catalog) error {
	stored, err := x.files.Modules(x.progress)
	if err != nil {
		return err
	}
	if x.mendable(stored.Flaws...); types == nil || x.files.Clustered && !stored.Exists {
		return nil
	}
	checked := map[string]error{}
	for _, name := range slices.Sorted(maps.Keys(types.Types)) {
		t := types.Types[name]
		versions := map[uint32]string{}
		for _, v := range types.Versions(t) {
			versions[v.Version] = v.SHA256
		}
		for _, running := range t.Running() {
			versions[running.Version] = running.SHA256
		}
		for _, version := range slices.Sorted(maps.Keys(versions)) {
			hash := versions[version]
			if _, seen := checked[hash]; !seen {
				checked[hash] = stored.Check(x.ctx, hash)
			}
			x.module(fmt.Sprintf("version %d of %s (module %s)", version, name, hash), checked[hash])
		}
	}
	x.Modules = len(checked)
	return x.ctx.Err()
}

func (x *examination) module(name string, unreadable error) {
	switch {
	case unreadable == nil:
	case x.files.Clustered:
		x.note("%s is not here yet; a host copies it from the others", name)
	default:
		x.Findings = append(x.Findings, Finding{
			What: fmt.Sprintf("%s cannot be read: %v", name, unreadable), Lost: true,
			Next: "a host exits when it needs that version, so deploy the same file again as soon as one has started, or restore a backup",
		})
	}
}

func (x *examination) progress(bytes int64) error {
	if x.Progress != nil {
		x.Progress(bytes)
	}
	return x.ctx.Err()
}

func (x *examination) note(format string, args ...any) {
	x.Notes = append(x.Notes, fmt.Sprintf(format, args...))
}

func (x *examination) mendable(flaws ...journal.Flaw) {
	for _, flaw := range flaws {
		if flaw.Unsynced {
			x.note("%v, which a crash can cause; a host %s", flaw.What, flaw.Remedy)
			continue
		}
		f := Finding{What: flaw.What.Error(), Next: "a host " + flaw.Remedy}
		if flaw.NeedsMending() && !x.files.Clustered { // A cluster's host does so before it starts its journal.
			f.Mend = flaw.Mend
		}
		x.Findings = append(x.Findings, f)
	}
}

func (x *examination) lost(format string, args ...any) {
	next := "restore a backup, or a whole copy of the directory, into an empty directory"
	if x.files.Clustered {
		next = "move the directory aside, and start the host on an empty one to copy from the others"
	}
	x.Findings = append(x.Findings, Finding{What: fmt.Sprintf(format, args...), Lost: true, Stops: true, Next: next})
}
