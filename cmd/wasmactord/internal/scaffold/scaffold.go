// Package scaffold writes a new behaviour project.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/wasmactor/wasmactor"
)

// The templates end in .tmpl, or Go would take them for a module of their own.
//
//go:embed all:templates
var templates embed.FS

const (
	// sdkDir is where a project keeps its copy of the SDK.
	sdkDir = "sdk"
	// maxTypeName is well within what a host takes.
	maxTypeName = 64
)

// Create writes a project into dir, which must be new or empty, and returns the
// actor type that it declares.
func Create(dir, lang string) (typeName string, err error) {
	if lang != "go" {
		return "", fmt.Errorf("--lang %s is not available; use --lang go", lang)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	if entries, err := os.ReadDir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%w; name a new or empty folder", err)
	} else if len(entries) > 0 {
		return "", fmt.Errorf("%s is not empty; name a new or empty folder", dir)
	}

	typeName = typeFor(filepath.Base(dir))
	needs, err := sdkNeeds()
	if err != nil {
		return "", err
	}
	fill := strings.NewReplacer("{{type}}", typeName, "{{module}}", wasmactor.Module, "{{sdk}}", sdkDir,
		"{{go}}", needs.goVersion, "{{require}}\n", needs.require, "{{sums}}\n", needs.sums).Replace
	project, err := fs.Sub(templates, path.Join("templates", lang))
	if err != nil {
		return "", err
	}
	if err := copyFiles(dir, project, fill); err != nil {
		return "", err
	}
	if err := copyFiles(filepath.Join(dir, sdkDir), wasmactor.SDK, func(text string) string { return text }); err != nil {
		return "", err
	}
	return typeName, nil
}

var notInTypeName = regexp.MustCompile(`[^a-z0-9_-]+`)

// typeFor makes a valid type name of any folder's name.
func typeFor(folder string) string {
	name := strings.TrimLeft(notInTypeName.ReplaceAllString(strings.ToLower(folder), "-"), "0123456789_-")
	if name = strings.TrimRight(name[:min(len(name), maxTypeName)], "_-"); name == "" {
		return "tally"
	}
	return name
}

// copyFiles writes source into dir, leaving out the SDK's own tests.
func copyFiles(dir string, source fs.FS, edit func(string) string) error {
	return fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		target := filepath.Join(dir, filepath.FromSlash(strings.TrimSuffix(name, ".tmpl")))
		switch {
		case err != nil || strings.HasSuffix(name, "_test.go"):
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(target, 0o755)
		}
		text, err := fs.ReadFile(source, name)
		if err != nil {
			return err
		}
		return os.WriteFile(target, []byte(edit(string(text))), 0o644)
	})
}
