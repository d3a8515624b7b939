// Package preinit makes a behaviour of an interpreter and a program: it lets the
// one load the other, and writes a module that starts with the memory which that
// left. So an instance parses nothing, and the module needs no files.
package preinit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

// memoryPages keeps a program that allocates without end from taking the author's machine.
const memoryPages = 1 << 30 >> 16

// Engine is an interpreter that speaks the ABI. All its state must be in its
// memory once a call has returned, and it may use no passive data after loading.
type Engine struct {
	Wasm []byte
	// BuildExports are for loading only. They are left out of the behaviour, as _initialize is.
	BuildExports []string
}

// Run instantiates the engine, calls _initialize and then load, and returns the behaviour.
// The clock and the random source are wazero's fixed ones unless cfg sets others.
func (e Engine) Run(ctx context.Context, cfg wazero.ModuleConfig, load func(api.Module) error) (_ []byte, err error) {
	dir, err := toolchain.CacheDir("compiled")
	if err != nil {
		return nil, err
	}
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return nil, err
	}
	rt := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().
		WithCompilationCache(cache).WithMemoryLimitPages(memoryPages).WithCloseOnContextDone(true))
	defer func() { err = errors.Join(err, rt.Close(ctx), cache.Close(ctx)) }()
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, rt); err != nil {
		return nil, err
	}
	if _, err := rt.NewHostModuleBuilder("wasmactor").
		NewFunctionBuilder().WithFunc(func(_, _ uint32) {}).Export("result").
		NewFunctionBuilder().WithFunc(func(_, _, _ uint32) {}).Export("log").Instantiate(ctx); err != nil {
		return nil, err
	}
	compiled, err := rt.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), e.Wasm)
	if err != nil && ctx.Err() == nil { // wazero neither replaces a damaged entry nor says where it is.
		return nil, errors.Join(fmt.Errorf("compiling the engine: %w; its cache in %s has been emptied, so build again", err, dir), os.RemoveAll(dir))
	} else if err != nil {
		return nil, err
	}
	instance, err := rt.InstantiateModule(ctx, compiled, cfg.WithStartFunctions("_initialize"))
	if err != nil {
		return nil, err
	}
	if err := load(instance); err != nil {
		return nil, err
	}
	memory, _ := instance.Memory().Read(0, instance.Memory().Size())
	return withMemory(e.Wasm, memory, append([]string{"_initialize"}, e.BuildExports...)), nil
}
