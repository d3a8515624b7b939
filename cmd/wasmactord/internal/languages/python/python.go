// Package python starts and builds behaviours in Python. A module is CPython,
// compiled to Wasm on first use, with the memory left by importing the behaviour.
package python

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wasmactor/wasmactor"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

//go:embed all:template
var template embed.FS

// sdkRoot is where wasmactor.PythonSDK has its files.
const sdkRoot = "guest-sdk/python"

// outputs are written by Python's tools, and are no part of a behaviour.
var outputs = []string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".venv", "venv"}

// Language is Python.
var Language = toolchain.Language{
	Name: "python", Aliases: []string{"py"}, Marks: projectFile, Outputs: outputs,
	Test:   []string{programs[0] + " -m pytest"},
	Detect: func(dir string) bool { return toolchain.Has(dir, projectFile, "*.py") },
	IsBehaviour: func(dir string) bool {
		var file struct{ Tool struct{ Wasmactor *settings } }
		if toolchain.ReadTOML(dir, projectFile, &file) != nil {
			return toolchain.Mentions(dir, projectFile, "wasmactor")
		}
		return file.Tool.Wasmactor != nil
	},
	Available: func() error {
		_, err := findPython(context.Background())
		return err
	},
	Build: build, Scaffold: scaffold,
}

func build(ctx context.Context, job toolchain.Job) ([]byte, error) {
	python, err := findPython(ctx)
	if err != nil {
		return nil, err
	}
	p, err := readProject(job.Dir)
	if err != nil {
		return nil, err
	}
	var m mounts
	if m.app, m.sdk, err = p.sources(); err != nil {
		return nil, err
	}
	if m.packages, err = p.packages(ctx, python, job.Progress); err != nil {
		return nil, err
	}
	e, err := cachedEngine(ctx, python, job.Progress)
	if err != nil {
		return nil, err
	}
	if m.lib, err = readTree(os.DirFS(filepath.Join(e.dir, "lib")), nil); err != nil {
		return nil, err
	}
	return e.load(ctx, job.Progress, m, p.Behaviour)
}

func scaffold(dir, typeName string) error {
	sdk := filepath.Join(dir, toolchain.SDKDir)
	err := errors.Join(
		toolchain.Copy(dir, template, "template", "{{type}}", typeName, "{{sdk}}", toolchain.SDKDir),
		toolchain.Copy(filepath.Join(sdk, "wasmactor"), wasmactor.PythonSDK, sdkRoot+"/wasmactor"))
	for _, name := range []string{"LICENSE", projectFile} {
		text, failure := fs.ReadFile(wasmactor.PythonSDK, sdkRoot+"/"+name)
		err = errors.Join(err, failure, os.WriteFile(filepath.Join(sdk, name), text, 0o644))
	}
	return err
}
