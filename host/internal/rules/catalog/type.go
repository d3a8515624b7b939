package catalog

import (
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Type is the current version of a type, with its settings. It never changes.
type Type struct {
	Name     string
	Version  uint32
	SHA256   string
	Manifest *Manifest
	Settings Settings
	// SnapshotFormat is the same for modules that may load each other's snapshots.
	SnapshotFormat uint64

	// Next, if not nil, is the version that the Rollout has given some of the actors.
	Next    *Type
	Rollout *Rollout
	Lineup  Lineup

	deploy *entry.Deploy
	chosen choices // By the operator.
}

func newType(d *entry.Deploy, chosen choices) (*Type, error) {
	manifest, err := parseManifest(d.Manifest)
	if err != nil {
		return nil, err
	}
	t := Type{Name: d.Type, Version: d.Version, SHA256: d.SHA256, Manifest: manifest, deploy: d}
	t.SnapshotFormat = xxhash.Sum64String("module " + d.SHA256)
	if manifest.SnapshotVersion != "" {
		t.SnapshotFormat = declaredFormat(manifest.SnapshotVersion)
	}
	return t.choosing(chosen)
}

func (t Type) choosing(chosen choices) (_ *Type, err error) {
	t.chosen = chosen
	t.Settings, err = resolve(t.Manifest.Defaults, chosen)
	return &t, err
}

// Command returns a command, or the 404 that names the public ones.
func (t *Type) Command(name string) (*Handler, *problem.Problem) {
	return t.find("command", name, t.Manifest.Commands)
}

// Query returns a query, or the 404 that names them.
func (t *Type) Query(name string) (*Handler, *problem.Problem) {
	return t.find("query", name, t.Manifest.Queries)
}

func (t *Type) find(what, name string, among map[string]*Handler) (*Handler, *problem.Problem) {
	if h := among[name]; h != nil {
		return h, nil
	}
	public := slices.DeleteFunc(slices.Collect(maps.Keys(among)), func(name string) bool { return among[name].Private })
	return nil, problem.NoSuch("unknown_"+what, t.Name+" "+what, name, public)
}

// Check returns the fingerprint of a caller's body, and a problem unless it fits the handler's schema.
func (h *Handler) Check(body []byte) (uint64, *problem.Problem) {
	compiled, err := h.compiled()
	if err != nil {
		return 0, uncompiled(err)
	}
	return compiled.Check(body)
}

// Takes returns a problem unless a body from inside the host fits the handler's schema.
func (h *Handler) Takes(body []byte) *problem.Problem { return checkStored(h.compiled, body) }

// Takes returns a problem unless the type has the command, and a body from inside the host fits it.
func (t *Type) Takes(name string, body []byte) *problem.Problem {
	command, p := t.Command(name)
	if p == nil {
		p = command.Takes(body)
	}
	return p
}

func checkStored(compile func() (*schema.Schema, error), body []byte) *problem.Problem {
	compiled, err := compile()
	if err != nil {
		return uncompiled(err)
	}
	return compiled.CheckStored(body)
}

func uncompiled(err error) *problem.Problem {
	return problem.New(problem.Failed, "invalid_schema", "the deployed schema no longer compiles: %v; deploy the module again", err)
}
