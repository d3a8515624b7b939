package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/wasm/pool"
	"github.com/wasmactor/wasmactor/host/internal/wasm/sandbox"
	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/journal"
)

// MaxModule bounds a module's size.
const MaxModule = 64 << 20

// linger is how long a module outlasts its last user on a host that is running guests, so that
// a deploy, a hand-over or a split finds it loaded. Its code is several times the size of its file.
const linger = 2 * time.Second

// modules lets all partitions share each compiled module.
type modules struct {
	mu     sync.Mutex
	loaded map[string]*module
	// preparing is held for a new module, whose compiling takes every core and many times its size in memory.
	preparing sync.Mutex
	ranAt     atomic.Int64 // The engine's age when a guest last finished a job.
	idle      pool.Budget
}

type module struct {
	users    int // Guarded by modules.mu.
	loading  sync.Mutex
	compiled *sandbox.Module
}

type compiler func(context.Context, []byte) (*sandbox.Module, error)

func (e *Engine) borrow(ctx context.Context, hash string, compile compiler, fetch func() ([]byte, error)) (_ *sandbox.Module, giveBack func(), err error) {
	e.modules.mu.Lock()
	m := cmp.Or(e.modules.loaded[hash], new(module))
	e.modules.loaded[hash] = m
	m.users++
	e.modules.mu.Unlock()

	m.loading.Lock()
	defer m.loading.Unlock()
	if m.compiled == nil {
		defer e.tidy.Reset(tidyPause)
		var wasm []byte
		if wasm, err = fetch(); err == nil {
			m.compiled, err = compile(ctx, wasm)
		}
	}
	if err != nil {
		e.release(hash, m)
		return nil, nil, err
	}
	return m.compiled, func() { e.giveBack(hash, m) }, nil
}

// ranWithin reports whether a guest has finished a job in the last so long.
func (e *Engine) ranWithin(length time.Duration) bool {
	at := time.Duration(e.modules.ranAt.Load())
	return at != 0 && time.Since(e.Metrics.Started)-at < length
}

func (e *Engine) giveBack(hash string, m *module) {
	if e.ranWithin(linger) {
		time.AfterFunc(machine.Scale(linger), func() { e.release(hash, m) })
	} else {
		e.release(hash, m)
	}
}

func (e *Engine) release(hash string, m *module) {
	e.modules.mu.Lock()
	defer e.modules.mu.Unlock()
	if m.users--; m.users > 0 {
		return
	}
	if delete(e.modules.loaded, hash); m.compiled != nil {
		_ = m.compiled.Close() // Nothing depends on it any more.
		e.tidy.Reset(tidyPause)
	}
}

func (e *Engine) borrowStored(ctx context.Context, from *journal.Server, t *catalog.Type) (*sandbox.Module, func(), error) {
	compiled, giveBack, err := e.borrow(ctx, t.SHA256, e.sandbox.Compile, func() ([]byte, error) { return from.Module(ctx, t.SHA256) })
	if err != nil {
		err = fmt.Errorf("loading version %d of %s: %w", t.Version, t.Name, err)
	}
	return compiled, giveBack, err
}

// Warm puts a type's module in the compilation cache, so that its first caller here need not wait for that.
func (e *Engine) Warm(ctx context.Context, from *journal.Server, t *catalog.Type) error {
	e.modules.preparing.Lock()
	defer e.modules.preparing.Unlock()
	_, giveBack, err := e.borrowStored(ctx, from, t)
	if err == nil {
		giveBack()
	}
	return err
}

// InvalidModule is the refusal of a module that is at fault.
func InvalidModule(err error) *problem.Problem {
	return problem.New(problem.Invalid, "invalid_module", "this is not a behaviour that can be deployed: %v", err)
}

// Inspect compiles a module, and returns its deploy as the type that it declares, with no version.
func (e *Engine) Inspect(ctx context.Context, wasm []byte, within *catalog.Settings) (*entry.Deploy, *problem.Problem) {
	if len(wasm) > MaxModule {
		return nil, problem.New(problem.TooLarge, "too_large", "the module has %d bytes, and may have %d", len(wasm), MaxModule)
	}
	e.modules.preparing.Lock()
	defer e.modules.preparing.Unlock()
	hash := journal.ModuleHash(wasm)
	compiled, giveBack, err := e.borrow(ctx, hash, e.sandbox.Admit, func() ([]byte, error) { return wasm, nil })
	if errors.Is(err, sandbox.ErrInvalidModule) {
		return nil, InvalidModule(err)
	} else if err != nil {
		return nil, problem.From(err)
	}
	defer giveBack()
	text, err := pool.Describe(compiled, within)
	if err != nil {
		return nil, InvalidModule(err)
	}
	manifest, err := catalog.ReadManifest(text)
	if err != nil {
		return nil, InvalidModule(err)
	}
	return &entry.Deploy{Type: manifest.Type, SHA256: hash, Manifest: text}, nil
}
