package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// An edit replaces the one place where a file has some text. With no old text it adds a file.
type edit struct{ file, old, new string }

// variant builds wasmactord with edits, and leaves the source as it is. So the
// product needs no switch that only a test may throw.
func variant(name string, edits []edit) (binary string, err error) {
	sources := map[string]string{}
	for _, e := range edits {
		source, seen := sources[e.file]
		if !seen && e.old != "" {
			text, err := os.ReadFile(filepath.Join(Root, e.file))
			if err != nil {
				return "", fmt.Errorf("the %s variant is out of date: %w", name, err)
			}
			source = string(text)
		}
		if n := strings.Count(source, e.old); n != 1 {
			return "", fmt.Errorf("the %s variant is out of date: it needs %q once in %s, and it is there %d times", name, e.old, e.file, n)
		}
		sources[e.file] = strings.Replace(source, e.old, e.new, 1)
	}
	dir, err := os.MkdirTemp(scratch, name)
	if err != nil {
		return "", err
	}
	replace := map[string]string{}
	for file, source := range sources {
		replace[file] = filepath.Join(dir, strings.ReplaceAll(file, "/", "-"))
		if err := os.WriteFile(replace[file], []byte(source), 0o600); err != nil {
			return "", err
		}
	}
	binary, overlay := filepath.Join(dir, "wasmactord"), filepath.Join(dir, "overlay.json")
	if err := os.WriteFile(overlay, []byte(ToJSON(Object{"Replace": replace})), 0o600); err != nil {
		return "", err
	}
	return binary, Run("go", "build", "-overlay", overlay, "-o", binary, "./cmd/wasmactord")
}

// clockVariable names the file that says how wrong a skewable host's clock is.
const clockVariable = "E2E_CLOCK_FILE"

var skewable = sync.OnceValues(func() (string, error) {
	return variant("skewable", []edit{
		{"host/internal/cluster/clock.go", "var wall = time.Now", "var wall = func() time.Time { return time.Now().Add(skew()) }"},
		{"host/internal/cluster/skew.go", "", `package cluster

import (
	"os"
	"time"
)

func skew() time.Duration {
	text, _ := os.ReadFile(os.Getenv("` + clockVariable + `"))
	by, _ := time.ParseDuration(string(text))
	return by
}
`},
	})
})

func (m *member) clockFile() string { return m.files + ".clock" }

func (c *cluster) skew(m *member, by time.Duration) {
	c.t.Helper()
	c.note("set the clock of %s off by %s", m, by)
	Check(c.t, os.WriteFile(m.clockFile()+".new", []byte(by.String()), 0o600))
	Check(c.t, os.Rename(m.clockFile()+".new", m.clockFile()))
}
