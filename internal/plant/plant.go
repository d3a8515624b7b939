// Package plant lets tests build the product with edits, and leaves the source
// as it is. So the product needs no switch that only a test may throw.
package plant

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// An Edit replaces the one place where a file has the Old text. With none it adds a file.
type Edit struct{ File, Old, New string }

// Overlay writes the edited files to dir, and returns the file to give to go's
// -overlay. The edits name their files from root, and add to those of an overlay in GOFLAGS.
func Overlay(dir, root string, edits ...Edit) (string, error) {
	sources, err := inherited()
	if err != nil {
		return "", err
	}
	for _, e := range edits {
		file, err := filepath.Abs(filepath.Join(root, e.File))
		if err != nil {
			return "", err
		}
		source, seen := sources[file]
		if !seen && e.Old != "" {
			text, err := os.ReadFile(file)
			if err != nil {
				return "", fmt.Errorf("an edit is out of date: %w", err)
			}
			source = string(text)
		}
		if n := strings.Count(source, e.Old); n != 1 {
			return "", fmt.Errorf("an edit is out of date: it needs %q once in %s, and it is there %d times", e.Old, e.File, n)
		}
		sources[file] = strings.Replace(source, e.Old, e.New, 1)
	}
	replace := map[string]string{}
	for file, source := range sources {
		replace[file] = filepath.Join(dir, fmt.Sprint(len(replace), "-", filepath.Base(file)))
		if err := os.WriteFile(replace[file], []byte(source), 0o600); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	overlay := filepath.Join(dir, "overlay.json")
	return overlay, os.WriteFile(overlay, text, 0o600)
}

// inherited returns the sources of the overlay in GOFLAGS, which one on go's command line would replace.
func inherited() (map[string]string, error) {
	var overlay struct{ Replace map[string]string }
	for flag := range strings.FieldsSeq(os.Getenv("GOFLAGS")) {
		if path, found := strings.CutPrefix(flag, "-overlay="); found {
			text, err := os.ReadFile(path)
			if err == nil {
				err = json.Unmarshal(text, &overlay)
			}
			if err != nil {
				return nil, fmt.Errorf("the overlay in GOFLAGS: %w", err)
			}
		}
	}
	sources := map[string]string{}
	for file, replacement := range overlay.Replace {
		text, err := os.ReadFile(replacement)
		if err != nil {
			return nil, err
		}
		sources[file] = string(text)
	}
	return sources, nil
}
