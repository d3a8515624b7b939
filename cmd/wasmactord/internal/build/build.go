// Package build compiles a behaviour's folder to a Wasm module.
package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	gobuild "go/build"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor"
)

// IsBehaviour reports whether dir holds a program that imports the SDK.
func IsBehaviour(dir string) bool {
	pkg, _ := inspect(dir) // code that does not compile yet still counts
	return pkg.IsCommand() && slices.ContainsFunc(pkg.Imports, func(path string) bool {
		return strings.HasPrefix(path, wasmactor.Module+"/guest-sdk/")
	})
}

func inspect(dir string) (*gobuild.Package, error) {
	target := gobuild.Default
	target.GOOS, target.GOARCH, target.CgoEnabled = "wasip1", "wasm", false
	return target.ImportDir(dir, 0)
}

// FileOrFolder reads a Wasm file, or builds a folder.
func FileOrFolder(ctx context.Context, path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return Module(ctx, path)
	}
	return os.ReadFile(path)
}

// Module compiles the behaviour in dir. The same source and toolchain give the
// same bytes. The error of a failed build holds the compiler's messages.
func Module(ctx context.Context, dir string) ([]byte, error) {
	if err := Check(dir); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "wasmactor-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if scratch, err = filepath.Abs(scratch); err != nil { // the compiler runs elsewhere
		return nil, err
	}
	module := filepath.Join(scratch, "behaviour.wasm")

	// No path, commit or build id goes in, so that unchanged code is no new version.
	cmd := exec.CommandContext(ctx, "go", "build", "-buildmode=c-shared",
		"-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", module, ".")
	// The go command would look for go.mod above a link, not above its target.
	if cmd.Dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	cmd.Env = append(cmd.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOTMPDIR="+scratch)
	cmd.WaitDelay = time.Second // a killed go command's compilers keep its output open
	output, err := cmd.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("building a Go behaviour needs the go command on PATH; install Go 1.26 or later")
	case err != nil:
		return nil, fmt.Errorf("%s does not build (%w):\n%s", dir, err, bytes.TrimSpace(output))
	}
	return os.ReadFile(module)
}

// Check says why dir cannot be a behaviour's folder, without compiling it.
func Check(dir string) error {
	if info, err := os.Stat(dir); err != nil {
		return fmt.Errorf("%w; name a behaviour's folder, or make one with `wasmactord new`", err)
	} else if !info.IsDir() {
		return fmt.Errorf("%s is a file; name the folder that holds the behaviour's source", dir)
	}
	pkg, err := inspect(dir)
	if _, none := errors.AsType[*gobuild.NoGoError](err); none {
		return fmt.Errorf("%s holds no Go source, and Go is the only language available; "+
			"name a behaviour's folder, or make one with `wasmactord new`", dir)
	}
	if err == nil && !pkg.IsCommand() { // other errors are the compiler's to explain
		return fmt.Errorf("%s is package %s; a behaviour is package main", dir, pkg.Name)
	}
	return nil
}
