package python

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/wasmactor/wasmactor"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/preinit"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

// engine is CPython as a Wasm module. Its folder has the standard library too.
type engine struct {
	preinit.Engine
	dir string
}

func cachedEngine(ctx context.Context, python toolchain.Tool, progress io.Writer) (*engine, error) {
	source, err := fs.Sub(wasmactor.PythonSDK, sdkRoot+"/engine")
	if err != nil {
		return nil, err
	}
	files, err := readTree(source, nil)
	if err != nil {
		return nil, err
	}
	dir, err := toolchain.Cached(ctx, progress, "python-engine", contents(files), func(dir string) error {
		fmt.Fprintln(progress, "building the Python engine, which takes a few minutes and happens once")
		// This outlives a build that fails or is interrupted, so that the next goes on from there.
		work := dir + ".work"
		if err := toolchain.Copy(filepath.Join(work, "engine"), files, "."); err != nil {
			return err
		}
		var complaint bytes.Buffer
		cmd := exec.CommandContext(ctx, python.Program, "-B", filepath.Join(work, "engine", "build.py"), work, dir)
		cmd.Stdout, cmd.Stderr, cmd.WaitDelay = progress, &complaint, time.Second
		cmd.Env = append(cmd.Environ(), "PYTHONSAFEPATH=") // The script imports its neighbour.
		if err := cmd.Run(); err != nil {
			return &toolchain.Failed{Err: fmt.Errorf("building the Python engine: %w", err), Output: complaint.Bytes()}
		}
		return os.RemoveAll(work)
	})
	if err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(filepath.Join(dir, "python.wasm"))
	return &engine{preinit.Engine{Wasm: wasm, BuildExports: []string{exportFreeze, exportStart, exportLoad}}, dir}, err
}
