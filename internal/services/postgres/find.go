package postgres

import (
	"cmp"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNotInstalled is the cause for which a test skips.
var ErrNotInstalled = errors.New("PostgreSQL is not installed (Debian: apt-get install postgresql; macOS: brew install postgresql)")

// find returns the folder of the server's programs: from PATH, or else the newest of Debian's.
func find() (string, error) {
	path, err := exec.LookPath("postgres")
	if err != nil {
		debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres") // The pattern is well formed.
		if len(debian) == 0 {
			return "", ErrNotInstalled
		}
		path = slices.MaxFunc(debian, func(a, b string) int {
			return cmp.Or(strings.Count(b, ".")-strings.Count(a, "."), strings.Compare(a, b)) // 9.6 is before 10.
		})
	}
	path, err = filepath.EvalSymlinks(path)
	return filepath.Dir(path), err
}
