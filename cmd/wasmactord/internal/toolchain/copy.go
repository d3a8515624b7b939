package toolchain

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// SDKDir is where a project keeps its copy of the SDK.
const SDKDir = "sdk"

// Copy writes what is under root in source into dir, less Go's tests. It takes ".tmpl" off
// names, which hides a template from the repository's own tools, and replaces each old text with the new.
func Copy(dir string, source fs.FS, root string, oldNew ...string) error {
	source, err := fs.Sub(source, root)
	if err != nil {
		return err
	}
	fill := strings.NewReplacer(oldNew...)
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
		return os.WriteFile(target, []byte(fill.Replace(string(text))), 0o644)
	})
}

// Has reports whether dir holds a file that matches one of the patterns.
func Has(dir string, patterns ...string) bool {
	for _, pattern := range patterns {
		if found, _ := fs.Glob(os.DirFS(dir), pattern); len(found) > 0 {
			return true
		}
	}
	return false
}
