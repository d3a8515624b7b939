package sandbox

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"syscall"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// program is compiled code in a wazero runtime of its own, so that closing it
// frees everything and touches no other module.
type program struct {
	runtime  wazero.Runtime
	cache    wazero.CompilationCache // Nil without a directory.
	compiled wazero.CompiledModule
}

// maxWorkers keeps what compiling takes from growing with the cores: each worker holds the memory of its largest function.
const maxWorkers = 8

// learnVersion has wazero look up its own version, which it stores in a global without a lock.
var learnVersion = sync.OnceFunc(func() { _ = wazero.NewRuntime(context.Background()).Close(context.Background()) })

func newProgram(ctx context.Context, wasm []byte, cacheDir string) (*program, error) {
	learnVersion()
	p := &program{}
	cfg := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2).WithDebugInfoEnabled(false)
	if cacheDir != "" {
		var err error
		if p.cache, err = wazero.NewCompilationCacheWithDir(cacheDir); err != nil {
			return nil, err
		}
		cfg = cfg.WithCompilationCache(p.cache)
	}
	p.runtime = wazero.NewRuntimeWithConfig(ctx, cfg)
	if err := p.build(ctx, wasm); err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

func (p *program) build(ctx context.Context, wasm []byte) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	defer func() {
		r := recover()
		if errno, ok := r.(syscall.Errno); ok { // wazero panics when it cannot map its code.
			err = fmt.Errorf("there is no room for the module's code: %w; give the host more memory", errno)
		} else if r != nil { // Its validator trusts some indexes.
			err = fmt.Errorf("%w: the compiler failed on it: %v; check it with wasm-validate", ErrInvalidModule, r)
		}
	}()
	p.compiled, err = p.runtime.CompileModule(experimental.WithCompilationWorkers(hearYields(ctx), min(runtime.GOMAXPROCS(0), maxWorkers)), wasm)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && p.cache != nil: // wazero's errors do not say whether the module or the cache is at fault.
		return err
	case err != nil:
		return fmt.Errorf("%w: it is not valid Wasm 2.0: %s; build it again", ErrInvalidModule, clip(err.Error(), maxDetail))
	}
	if err := errors.Join(checkExports(p.compiled), checkImports(p.compiled)); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalidModule, err)
	}
	return link(ctx, p.runtime)
}

func (p *program) close() error {
	err := p.runtime.Close(context.Background())
	if p.cache != nil {
		err = errors.Join(err, p.cache.Close(context.Background()))
	}
	return err
}
