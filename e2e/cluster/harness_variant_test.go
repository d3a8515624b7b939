package cluster

import (
	"os"
	"sync"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/internal/plant"
)

// clockVariable names the file that says how wrong a skewable host's clock is.
const clockVariable = "E2E_CLOCK_FILE"

var skewable = sync.OnceValues(func() (string, error) {
	return Variant(scratch, "skewable", []plant.Edit{
		{File: "host/internal/node/cluster/clock.go", Old: "var wall = time.Now", New: "var wall = func() time.Time { return time.Now().Add(skew()) }"},
		{File: "host/internal/node/cluster/skew.go", New: `package cluster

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
	}...)
})

func (m *member) clockFile() string { return m.files + ".clock" }

func (c *cluster) skew(m *member, by time.Duration) {
	c.t.Helper()
	c.note("set the clock of %s off by %s", m, by)
	setClock(c.t, m.clockFile(), by)
}

func setClock(t *testing.T, file string, by time.Duration) {
	t.Helper()
	Check(t, os.WriteFile(file+".new", []byte(by.String()), 0o600))
	Check(t, os.Rename(file+".new", file))
}
