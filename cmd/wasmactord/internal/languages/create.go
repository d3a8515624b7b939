package languages

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

// maxTypeName is well within what a host takes.
const maxTypeName = 64

// Named returns the language that --lang names.
func Named(name string) (*toolchain.Language, error) {
	var names []string
	for _, l := range all {
		if lower := strings.ToLower(name); lower == l.Name || slices.Contains(l.Aliases, lower) {
			return l, nil
		}
		names = append(names, l.Name)
	}
	return nil, fmt.Errorf("--lang %s is not available; use one of %s", name, strings.Join(names, ", "))
}

// Create writes a project into dir, which must be new or empty, and returns the actor type that it declares.
func Create(dir string, l *toolchain.Language) (typeName string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	if entries, err := os.ReadDir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%w; name a new or empty folder", err)
	} else if len(entries) > 0 {
		return "", fmt.Errorf("%s is not empty; name a new or empty folder", dir)
	}
	typeName = typeFor(filepath.Base(dir))
	return typeName, l.Scaffold(dir, typeName)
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
