package typescript

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/input"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

const (
	oldestNode  = 20
	installNode = "install Node 20 or later with npm, as with `brew install node`, `nvm install --lts` or `winget install OpenJS.NodeJS.LTS`"
)

var (
	node = toolchain.Tool{Program: "node", Install: installNode}
	npm  = toolchain.Tool{Program: "npm", Install: installNode}
)

func checkTools(ctx context.Context) error {
	version, err := node.Run(ctx, "", nil, "--version")
	if err != nil {
		return err
	}
	var major int
	if _, err := fmt.Sscanf(string(version), "v%d", &major); err != nil || major < oldestNode {
		return fmt.Errorf("node is %s, which is too old; %s", bytes.TrimSpace(version), installNode)
	}
	return npm.Available()
}

// npmInstall runs `npm ci` or `npm install`. No package's own scripts run, since the author did not ask for an install.
func npmInstall(ctx context.Context, dir, command string) error {
	_, err := npm.Run(ctx, dir, nil, command, "--include=dev", "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
	return err
}

// packageFile is what matters here of a package.json.
type packageFile struct{ Dependencies, DevDependencies map[string]string }

func readPackage(dir string) (p packageFile, _ error) {
	err := readJSON(filepath.Join(dir, "package.json"), &p)
	return p, err
}

func (p packageFile) needs() map[string]string {
	all := map[string]string{}
	maps.Copy(all, p.DevDependencies)
	maps.Copy(all, p.Dependencies)
	return all
}

// lockFile is a package-lock.json, or npm's record of what it has installed.
type lockFile struct {
	Packages map[string]struct {
		packageFile
		Version  string
		Optional bool
	}
}

func readJSON(path string, into any) error {
	text, err := input.File(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(path), err)
	}
	return nil
}

// install gets the project's dependencies, unless it has them.
func install(ctx context.Context, job toolchain.Job, p packageFile) (err error) {
	if installCommand(job.Dir, p) == "" {
		return nil
	}
	// npm empties node_modules first, which would break another build of the same folder.
	path, err := toolchain.CacheDir(fmt.Sprintf("npm-%.8x.lock", sha256.Sum256([]byte(job.Dir))))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("%w; set %s to a folder that can be written", err, toolchain.CacheVariable)
	}
	lock := flock.New(path)
	defer func() { err = errors.Join(err, lock.Close()) }()
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	command := installCommand(job.Dir, p)
	if command == "" {
		return nil
	}
	fmt.Fprintf(job.Progress, "installing the packages of %s with npm %s\n", filepath.Base(job.Dir), command)
	return npmInstall(ctx, job.Dir, command)
}

// installCommand returns "ci", or "install" if the lock file is missing or behind, or nothing if all is there.
func installCommand(dir string, p packageFile) string {
	var locked, installed lockFile
	hasLock := readJSON(filepath.Join(dir, "package-lock.json"), &locked) == nil
	complete := true
	for name := range p.needs() {
		complete = complete && toolchain.Has(filepath.Join(dir, "node_modules", name), "package.json")
	}
	switch {
	case !hasLock && complete: // Another package manager's work.
		return ""
	case !hasLock || !maps.Equal(locked.Packages[""].needs(), p.needs()):
		return "install"
	case !complete || readJSON(filepath.Join(dir, "node_modules", ".package-lock.json"), &installed) != nil:
		return "ci"
	}
	for path, want := range locked.Packages {
		if strings.HasPrefix(path, "node_modules/") && !want.Optional && installed.Packages[path].Version != want.Version {
			return "ci"
		}
	}
	return ""
}
