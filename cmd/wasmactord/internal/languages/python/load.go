package python

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

// The steps of a build, from the engine's start.c.
const (
	exportFreeze = "python_freeze"
	exportStart  = "python_start"
	exportLoad   = "python_load"
)

const (
	// stackSize is that of the engine's build.py. The stack is first in memory, and holds nothing between calls.
	stackSize = 1 << 20
	pageSize  = 64 << 10
)

// mounts are the files that the interpreter sees during a build.
type mounts struct{ lib, sdk, packages, app fstest.MapFS }

// config mounts all four, even if empty, because the C library asks only once what there is.
func (m mounts) config() wazero.ModuleConfig {
	return wazero.NewModuleConfig().WithFSConfig(wazero.NewFSConfig().
		WithFSMount(m.lib, "/lib").WithFSMount(m.sdk, "/sdk").WithFSMount(m.packages, "/packages").WithFSMount(m.app, "/app"))
}

// load returns the module of the behaviour that entry names.
func (e *engine) load(ctx context.Context, progress io.Writer, m mounts, entry string) ([]byte, error) {
	memory, err := e.started(ctx, progress, mounts{lib: m.lib, sdk: m.sdk})
	if err != nil {
		return nil, err
	}
	module, _, err := e.step(ctx, m.config().WithStdin(strings.NewReader(entry)).WithStdout(progress), memory, exportLoad)
	return module, err
}

// started returns the memory of an interpreter that has imported the SDK, which is most of the work of a build.
func (e *engine) started(ctx context.Context, progress io.Writer, m mounts) ([]byte, error) {
	const image = "memory"
	dir, err := toolchain.Cached(ctx, progress, "python-sdk", append(contents(m.sdk), []byte(filepath.Base(e.dir))), func(dir string) error {
		fmt.Fprintln(progress, "loading the SDK into the Python engine, which happens once")
		var bootstrap bytes.Buffer
		if _, _, err := e.step(ctx, m.config().WithStdout(&bootstrap), nil, exportFreeze); err != nil {
			return err
		}
		_, memory, err := e.step(ctx, m.config().WithStdin(&bootstrap), nil, exportStart)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, image), memory, 0o600)
	})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, image))
}

// step calls an export in an instance that has the memory before, unless that is nil.
func (e *engine) step(ctx context.Context, cfg wazero.ModuleConfig, before []byte, export string) (module, after []byte, err error) {
	var complaint bytes.Buffer
	module, err = e.Run(ctx, cfg.WithStderr(&complaint), func(instance api.Module) error {
		memory := instance.Memory()
		if before != nil {
			memory.Grow((uint32(len(before)) - memory.Size()) / pageSize)
			memory.Write(0, before)
		}
		succeeded, err := instance.ExportedFunction(export).Call(ctx)
		said := strings.TrimSpace(complaint.String())
		if err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n") // The Wasm stack has no names.
			return fmt.Errorf("the interpreter stopped: %s\n%s", cause, said)
		} else if succeeded[0] == 0 {
			return errors.New(said)
		}
		all, _ := memory.Read(0, memory.Size())
		clear(all[:stackSize])
		after = bytes.Clone(all)
		return nil
	})
	return module, after, err
}
