package harness

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func Find(t *testing.T, folder, pattern string) (paths []string) {
	t.Helper()
	Check(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		found, _ := filepath.Glob(filepath.Join(path, pattern))
		paths = append(paths, found...)
		return err
	}))
	if len(paths) == 0 {
		t.Fatalf("there is no %s below %s", pattern, folder)
	}
	return paths
}

// Contents is every file below a folder.
func Contents(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, path := range Find(t, folder, "*") {
		content, _ := os.ReadFile(path) // A folder has none.
		files[path] = string(content)
	}
	return files
}

// LoseState makes a stopped host rebuild from its journal at its next start.
func (h *Host) LoseState(t *testing.T) {
	t.Helper()
	Check(t, os.RemoveAll(filepath.Join(h.Dir, "state")))
}
