// Package sandbox runs behaviours so that a guest can only hurt itself.
//
// A guest has no files, network, environment or real clock, and its fuel,
// memory, stack and output are bounded. Whatever it does wrong comes back as a
// [*Fault], which costs its instance and nothing else.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/wasmactor/wasmactor/host/internal/wasm/meter"
)

var (
	// ErrInvalidModule is wrapped by every error that is the module's own fault.
	ErrInvalidModule = errors.New("invalid module")
	// ErrClosed reports the use of something closed, or of an instance after its fault.
	ErrClosed = errors.New("sandbox closed")
)

// Config configures a [Runtime].
type Config struct {
	// CacheDir keeps compiled code between runs. Empty means no cache. Its
	// content is executed, so only the host may be able to write there.
	CacheDir string
	// Logger receives the guests' output. Nil discards it.
	Logger *slog.Logger
}

// Runtime compiles modules. It is safe for concurrent use.
type Runtime struct {
	logger *slog.Logger
	cache  cache

	mu      sync.Mutex
	modules map[*Module]struct{} // Nil once closed.
}

// New returns a runtime. A cache directory that cannot be used is not an error.
func New(ctx context.Context, cfg Config) (*Runtime, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	logger := cfg.Logger
	if logger == nil {
		logger = slog.New(slog.DiscardHandler)
	}
	return &Runtime{logger: logger, cache: cache{dir: cfg.CacheDir}, modules: map[*Module]struct{}{}}, nil
}

// Close closes every module. Instances keep working until they are closed.
func (r *Runtime) Close() error {
	r.mu.Lock()
	modules := r.modules
	r.modules = nil
	r.mu.Unlock()

	var err error
	for m := range modules {
		err = errors.Join(err, m.Close())
	}
	return err
}

// Compile validates, meters and compiles wasm. The module's own faults wrap
// [ErrInvalidModule]; trouble with the cache only costs time. It is for a module that has been admitted before.
func (r *Runtime) Compile(ctx context.Context, wasm []byte) (*Module, error) {
	return r.load(ctx, wasm, nil)
}

// Admit is [Runtime.Compile] for anybody's module. It refuses one that would crash
// the compiler, or cost it time or memory out of all proportion.
func (r *Runtime) Admit(ctx context.Context, wasm []byte) (*Module, error) {
	return r.load(ctx, wasm, budgetFor)
}

// load first tries new code within the budget that allow gives, unless that is nil.
func (r *Runtime) load(ctx context.Context, wasm []byte, allow func(size int) budget) (*Module, error) {
	metered, err := meter.Rewrite(wasm)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidModule, err)
	}
	code, image := metered.Detach()
	if allow != nil && !r.cache.has(code) {
		if err := r.try(ctx, code, allow(len(code))); err != nil {
			return nil, err
		}
	}
	p, err := r.compile(ctx, code)
	if err != nil {
		return nil, err
	}
	m := &Module{
		owner: r, program: p, image: newImage(image), size: int64(memoryPerCodeByte*len(code) + image.Size()),
		initialMemory: metered.InitialMemory, log: newModuleLog(r.logger), users: 1,
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.modules == nil {
		return nil, errors.Join(ErrClosed, m.release())
	}
	r.modules[m] = struct{}{}
	return m, nil
}

func (r *Runtime) compile(ctx context.Context, wasm []byte) (*program, error) {
	if r.cache.dir == "" {
		return newProgram(ctx, wasm, "")
	}
	entry := r.cache.open(wasm)
	defer entry.unlock()

	var p *program
	cacheErr := entry.discardIfDamaged()
	if cacheErr == nil {
		p, cacheErr = newProgram(ctx, wasm, entry.dir)
	}
	if cacheErr == nil {
		cacheErr = errors.Join(entry.seal(), r.cache.prune())
	} else if ctx.Err() != nil { // The entry is not at fault, and the next start needs it.
		return nil, cacheErr
	} else {
		// Only a try without the cache shows whether the module is at fault.
		var err error
		cacheErr = errors.Join(cacheErr, entry.discard())
		if p, err = newProgram(ctx, wasm, ""); err != nil {
			return nil, err
		}
	}
	if cacheErr != nil {
		r.logger.Warn("cannot use the compilation cache, so restarts will be slower; check its permissions and free space",
			"dir", r.cache.dir, "error", cacheErr)
	}
	return p, nil
}

func (r *Runtime) forget(m *Module) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.modules, m)
}
