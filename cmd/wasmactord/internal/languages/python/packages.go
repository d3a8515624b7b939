package python

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

// lockFile, if a project has one, fixes the versions of its dependencies and of theirs.
const lockFile = "requirements.txt"

// theSDK matches a requirement that the build meets by itself.
var theSDK = regexp.MustCompile(`(?i)^\s*wasmactor($|[^\w.-])`)

// packages returns the project's dependencies. pip installs each set of them once.
func (p *project) packages(ctx context.Context, python toolchain.Tool, progress io.Writer) (fstest.MapFS, error) {
	wanted := slices.DeleteFunc(slices.Clone(p.dependencies), theSDK.MatchString)
	if len(wanted) == 0 {
		return fstest.MapFS{}, nil
	}
	args := []string{
		"-P", "-m", "pip", "install", "--quiet", "--no-compile", "--disable-pip-version-check",
		"--only-binary=:all:", "--implementation=py", "--abi=none", "--platform=any", "--python-version=3.13",
	}
	lock, err := os.ReadFile(filepath.Join(p.dir, lockFile))
	if err == nil {
		args = append(args, "--constraint", lockFile)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	dir, err := toolchain.Cached(ctx, progress, "python-packages", [][]byte{[]byte(strings.Join(wanted, "\n")), lock}, func(dir string) error {
		fmt.Fprintf(progress, "installing %s with pip\n", strings.Join(wanted, ", "))
		if _, err := python.Run(ctx, p.dir, nil, slices.Concat(args, []string{"--target", dir, "--"}, wanted)...); err != nil {
			return fmt.Errorf("its dependencies cannot be installed. Each, and each of theirs, needs a pure-Python wheel "+
				"(py3-none-any), since C extensions cannot run in Wasm; check the name and version, or use another package\n%w", err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// Scripts and records hold this machine's paths.
	return readTree(os.DirFS(dir), func(name string) bool { return name == "bin" || path.Base(name) == "RECORD" })
}
