package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/pool"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/sandbox"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/journal"
)

// MaxModule bounds a module's size.
const MaxModule = 64 << 20

func invalidModule(err error) *problem.Problem {
	return problem.New(problem.Invalid, "invalid_module", "this is not a behaviour that can be deployed: %v", err)
}

// Deploy makes a module the current version of a type: of the one that it
// declares, if name is empty. The module that is already current changes nothing.
func (e *Engine) Deploy(ctx context.Context, name string, wasm []byte) (_ *catalog.Type, changed bool, _ *problem.Problem) {
	if err := catalog.CheckName("type", name); err != nil && name != "" {
		return nil, false, problem.New(problem.Invalid, "invalid_name", "%v", err)
	}
	if len(wasm) > MaxModule {
		return nil, false, problem.New(problem.TooLarge, "too_large", "the module has %d bytes, and may have %d", len(wasm), MaxModule)
	}
	// Compiling takes every core, and many times the module's size in memory.
	e.deploying.Lock()
	defer e.deploying.Unlock()
	defer e.tidy.Reset(tidyPause)

	module, err := e.sandbox.Compile(ctx, wasm)
	if errors.Is(err, sandbox.ErrInvalidModule) {
		return nil, false, invalidModule(err)
	} else if err != nil {
		return nil, false, problem.From(err)
	}
	defer func() {
		if module != nil {
			_ = module.Close() // No pool took it.
		}
	}()
	d, err := e.describe(module, name)
	if err != nil {
		return nil, false, invalidModule(err)
	}
	d.SHA256 = journal.ModuleHash(wasm)

	s := e.current.Load()
	if err := s.server.PutModule(ctx, wasm); err != nil {
		if errors.Is(err, journal.ErrWrite) {
			s.fail(err)
		}
		return nil, false, problem.New(problem.Unavailable, "unavailable", "the module could not be stored: %v", err)
	}
	var t *catalog.Type
	refusal := s.durably(ctx, func(p *partition.Partition) *problem.Problem {
		if t = p.Catalog().Types[d.Type]; t != nil && t.SHA256 == d.SHA256 {
			return nil
		} else if t != nil {
			d.Version = t.Version + 1
		}
		if err := p.Configure(d); err != nil {
			return invalidModule(err)
		}
		t, changed = p.Catalog().Types[d.Type], true
		// A type in use goes on without a pause. Any other holds no memory until it is called.
		if old := s.pools[t.Name]; old != nil && old.InUse() {
			s.pool(t, module)
			module = nil
		}
		return nil
	})
	return t, changed, refusal
}

func (e *Engine) describe(module *sandbox.Module, name string) (*entry.Deploy, error) {
	settings := catalog.DefaultSettings()
	if t := e.Catalog().Types[name]; t != nil {
		settings.MemoryMB = max(settings.MemoryMB, t.Settings.MemoryMB)
	}
	text, err := pool.Describe(module, settings)
	if err != nil {
		return nil, err
	}
	manifest, err := catalog.ReadManifest(text)
	if err != nil {
		return nil, err
	}
	return &entry.Deploy{Type: cmp.Or(name, manifest.Type), Version: 1, Manifest: text}, nil
}

// Set writes the setting that choose makes from the current catalog, and returns the catalog after it.
func (e *Engine) Set(ctx context.Context, choose func(*catalog.Catalog) (*entry.Setting, error)) (after *catalog.Catalog, _ *problem.Problem) {
	refusal := e.Do(ctx, func(p *partition.Partition) *problem.Problem {
		setting, err := choose(p.Catalog())
		if err == nil {
			err = p.Configure(setting)
		}
		if refusal, ok := errors.AsType[*problem.Problem](err); ok {
			return refusal
		} else if err != nil {
			return problem.New(problem.Invalid, "invalid_settings", "%v", err)
		}
		after = p.Catalog()
		return nil
	})
	return after, refusal
}
