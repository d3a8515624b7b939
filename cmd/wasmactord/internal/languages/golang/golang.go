// Package golang starts and builds behaviours in Go.
package golang

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

//go:embed all:template
var template embed.FS

//go:embed random.go.tmpl
var random []byte

var goTool = toolchain.Tool{Program: "go", Install: "install Go 1.26 or later"}

// Language is Go.
var Language = toolchain.Language{
	Name: "go", Aliases: []string{"golang"}, Marks: "Go source", Test: []string{"go test ./..."},
	Detect: func(dir string) bool {
		_, err := inspect(dir)
		_, none := errors.AsType[*build.NoGoError](err)
		return !none
	},
	IsBehaviour: func(dir string) bool {
		const sdk = wasmactor.Module + "/guest-sdk/"
		pkg, _ := inspect(dir)
		return pkg.IsCommand() && slices.ContainsFunc(pkg.Imports, func(path string) bool { return strings.HasPrefix(path, sdk) }) ||
			slices.ContainsFunc(pkg.InvalidGoFiles, func(name string) bool { return toolchain.Mentions(dir, name, sdk) })
	},
	Available: goTool.Available, Build: compile, Scaffold: scaffold,
}

func inspect(dir string) (*build.Package, error) {
	target := build.Default
	target.GOOS, target.GOARCH, target.CgoEnabled = "wasip1", "wasm", false
	return target.ImportDir(dir, 0)
}

func compile(ctx context.Context, job toolchain.Job) ([]byte, error) {
	if pkg, err := inspect(job.Dir); err == nil && !pkg.IsCommand() { // Other errors are the compiler's to explain.
		return nil, fmt.Errorf("it is package %s; a behaviour is package main", pkg.Name)
	}
	module := filepath.Join(job.Scratch, "behaviour.wasm")
	overlay, err := addRandom(job)
	if err != nil {
		return nil, err
	}
	// No path, commit or build id goes in, so that unchanged code is no new version.
	// Function names stay in, for the stack of an endless loop.
	if _, err := goTool.Run(ctx, job.Dir, []string{"GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOTMPDIR=" + job.Scratch},
		"build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-w -buildid= -checklinkname=0", "-overlay", overlay, "-o", module, "."); err != nil {
		return nil, err
	}
	return os.ReadFile(module)
}

// addRandom returns an overlay that adds a file to the behaviour's package, and leaves its folder alone.
func addRandom(job toolchain.Job) (overlay string, _ error) {
	source, overlay := filepath.Join(job.Scratch, "random.go"), filepath.Join(job.Scratch, "overlay.json")
	text, err := json.Marshal(map[string]map[string]string{"Replace": {filepath.Join(job.Dir, "wasmactor_random.go"): source}})
	return overlay, errors.Join(err, os.WriteFile(source, random, 0o600), os.WriteFile(overlay, text, 0o600))
}

func scaffold(dir, typeName string) error {
	needs, err := sdkNeeds()
	if err != nil {
		return err
	}
	if err := toolchain.Copy(dir, template, "template", "{{type}}", typeName, "{{module}}", wasmactor.Module, "{{sdk}}", toolchain.SDKDir,
		"{{go}}", needs.goVersion, "{{require}}\n", needs.require, "{{sums}}\n", needs.sums); err != nil {
		return err
	}
	return toolchain.Copy(filepath.Join(dir, toolchain.SDKDir), wasmactor.SDK, ".")
}
