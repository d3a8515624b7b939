package python

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/wasmactor/wasmactor"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

const projectFile = "pyproject.toml"

// settings is the table tool.wasmactor.
type settings struct {
	Behaviour string // As module:variable.
	SDK       string // A folder, relative to the project. If empty, this program's copy is used.
}

type project struct {
	settings
	dir          string
	dependencies []string
}

func readProject(dir string) (*project, error) {
	const example = "\n[tool.wasmactor]\nbehaviour = \"module:variable\""
	if !toolchain.Has(dir, projectFile) {
		return nil, fmt.Errorf("it has no %s; write one that names the Behaviour:%s", projectFile, example)
	}
	var file struct {
		Project struct{ Dependencies []string }
		Tool    struct{ Wasmactor settings }
	}
	if err := toolchain.ReadTOML(dir, projectFile, &file); err != nil {
		return nil, err
	}
	if !strings.Contains(file.Tool.Wasmactor.Behaviour, ":") {
		return nil, fmt.Errorf("%s does not name the Behaviour; add:%s", projectFile, example)
	}
	return &project{file.Tool.Wasmactor, dir, file.Project.Dependencies}, nil
}

// sources returns the project's own files, and the part of the SDK that runs in Wasm.
func (p *project) sources() (app, sdk fstest.MapFS, _ error) {
	origin, err := fs.Sub(wasmactor.PythonSDK, sdkRoot)
	if err != nil {
		return nil, nil, err
	}
	if p.SDK != "" {
		folder := filepath.FromSlash(p.SDK)
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(p.dir, folder)
		}
		if !toolchain.Has(folder, "wasmactor/__init__.py") {
			return nil, nil, fmt.Errorf("%s holds no SDK; correct tool.wasmactor.sdk in %s, or remove it to use wasmactord's own", p.SDK, projectFile)
		}
		origin = os.DirFS(folder)
	}
	if sdk, err = readTree(origin, func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		return top != "wasmactor" || name == "wasmactor/testing"
	}); err != nil {
		return nil, nil, err
	}
	app, err = readTree(os.DirFS(p.dir), func(name string) bool { return name == path.Clean(p.SDK) || p.isLeftOut(name) })
	return app, sdk, err
}

// isLeftOut is true of what is in a project but not in its behaviour, and so must not change the module.
func (p *project) isLeftOut(name string) bool {
	for _, pattern := range []string{"*.wasm", "*.egg-info", "*~", "test_*.py", "*_test.py", "conftest.py", "node_modules"} {
		if matched, _ := path.Match(pattern, path.Base(name)); matched {
			return true
		}
	}
	_, err := os.Stat(filepath.Join(p.dir, name, "pyvenv.cfg"))
	return err == nil || name == "tests" || name == "build" || name == "dist" || name == "README.md"
}
