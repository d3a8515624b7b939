// Package languages finds a folder's language, and builds it into a Wasm module.
package languages

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/languages/c"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/languages/golang"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/languages/python"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/languages/rust"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/languages/typescript"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/realpath"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

var all = []*toolchain.Language{&golang.Language, &rust.Language, &typescript.Language, &python.Language, &c.Language}

// All returns every language.
func All() []*toolchain.Language { return slices.Clone(all) }

// Of returns the language of a behaviour's folder, or says why it cannot be one.
func Of(dir string) (found *toolchain.Language, _ error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("%w; name a behaviour's folder, or make one with `wasmactord new`", err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name the folder that holds the behaviour's source", dir)
	}
	var marks []string
	for _, l := range all {
		// A project may keep a script or a package.json beside its source, so using the SDK decides.
		if marks = append(marks, l.Marks); !l.Detect(dir) {
			continue
		}
		if l.IsBehaviour(dir) {
			return l, nil
		} else if found == nil {
			found = l
		}
	}
	if found == nil {
		return nil, fmt.Errorf("%s holds no %s; name a behaviour's folder, or make one with `wasmactord new`", dir, strings.Join(marks, ", no "))
	}
	return found, nil
}

// IsBehaviour reports whether dir holds a program that uses an SDK.
func IsBehaviour(dir string) bool {
	l, err := Of(dir)
	return err == nil && l.IsBehaviour(dir)
}

// FileOrFolder reads a Wasm file, or builds a folder.
func FileOrFolder(ctx context.Context, path string, progress io.Writer) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return Build(ctx, path, progress)
	}
	return os.ReadFile(path)
}

// Build compiles the behaviour in dir. The error of a failed build holds the compiler's messages.
func Build(ctx context.Context, dir string, progress io.Writer) ([]byte, error) {
	l, err := Of(dir)
	if err != nil {
		return nil, err
	}
	status := term.StartProgress(progress, "building "+dir)
	defer status.Stop()
	job := toolchain.Job{Progress: status}
	if job.Scratch, err = os.MkdirTemp("", "wasmactor-build-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(job.Scratch)
	// Tools run elsewhere, and would look for a project's root above a link, not above its target.
	if job.Scratch, err = realpath.Of(job.Scratch); err != nil {
		return nil, err
	}
	if job.Dir, err = realpath.Of(dir); err != nil {
		return nil, err
	}
	wasm, err := l.Build(ctx, job)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("%s does not build: %w", dir, err)
	}
	return wasm, nil
}
