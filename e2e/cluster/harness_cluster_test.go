package cluster

import (
	"crypto/rand"
	"errors"
	mathrand "math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/netns"
)

// checkpointAfter is small, so that faults meet checkpoints and trimming.
const checkpointAfter = 128 << 10

// names are unlike any other word in a log.
var names = []string{"alder", "birch", "cedar", "elder", "hazel", "larch"}

// cluster is the hosts of one test. Only the test's goroutine may use it.
type cluster struct {
	t        *testing.T // The running step's.
	dir      string     // Kept if the test fails.
	secret   string
	members  []*member      // Every host that was ever made.
	network  *netns.Network // Nil on loopback.
	program  string         // If not the usual binary.
	leisure  time.Duration  // What its loads add to each pause.
	timeline []string
}

// newCluster returns one with no hosts yet.
func newCluster(t *testing.T) *cluster {
	t.Helper()
	dir, err := os.MkdirTemp("", "wasmactor-"+strings.ReplaceAll(t.Name(), "/", "-")+"-")
	Check(t, err)
	c := &cluster{t: t, dir: dir, secret: rand.Text()}
	t.Cleanup(func() { c.t = t; c.close() })
	return c
}

// inNamespaces gives each host a network namespace, or skips the test.
func (c *cluster) inNamespaces(r *mathrand.Rand) *cluster {
	c.t.Helper()
	c.network = netns.New(Fork(r))
	_, err := c.network.Add()
	if errors.Is(err, netns.ErrUnavailable) {
		c.t.Skip(err)
	}
	Check(c.t, err)
	return c
}

// form starts so many hosts, and deploys the modules once they have settled.
func (c *cluster) form(size int, modules ...*Module) []*member {
	c.t.Helper()
	hosts := c.plan(size)
	c.start(hosts...)
	c.settle()
	c.deploy(modules...)
	return hosts
}

// plan makes the hosts of a new cluster, not yet started. One alone is standalone.
func (c *cluster) plan(size int) (hosts []*member) {
	c.t.Helper()
	for range size {
		hosts = append(hosts, c.newMember())
	}
	if size > 1 {
		for _, m := range hosts {
			m.peers = hosts
		}
	}
	return hosts
}

// newcomer makes a host that will join the running ones, not yet started.
func (c *cluster) newcomer() *member {
	c.t.Helper()
	m := c.newMember()
	m.peers = c.live()
	return m
}

func (c *cluster) newMember() *member {
	c.t.Helper()
	name := names[len(c.members)]
	m := &member{Host: HostIn(filepath.Join(c.dir, name)), name: name, secret: c.secret, files: filepath.Join(c.dir, name)}
	log, err := os.Create(m.files + ".log")
	Check(c.t, err)
	m.log, m.Log, m.Program = log, log, c.program
	c.members = append(c.members, m)
	if c.network == nil {
		m.Listen, m.address = LastingAddress(c.t), LastingAddress(c.t)
		return m
	}
	m.node, err = c.network.Add()
	Check(c.t, err)
	m.Listen, m.address = "127.0.0.1:8080", m.node.Addr.String()+":6222"
	m.Client = &http.Client{Timeout: Patience, Transport: &http.Transport{DialContext: m.node.Dial, MaxIdleConnsPerHost: 64}}
	return m
}

// live returns the hosts that should be serving.
func (c *cluster) live() []*member {
	return slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool { return m.state != serving })
}

func (c *cluster) deploy(modules ...*Module) {
	c.t.Helper()
	for _, m := range modules {
		c.live()[0].Deploy(c.t, m.Name, m.Wasm)
	}
}

// run is t.Run for subtests that share the cluster.
func (c *cluster) run(name string, subtest func(t *testing.T)) bool {
	parent := c.t
	defer func() { c.t = parent }()
	return parent.Run(name, func(t *testing.T) {
		c.t = t
		c.note("== %s", name)
		subtest(t)
	})
}

// step is run, for a subtest that the later ones build on.
func (c *cluster) step(name string, subtest func(t *testing.T)) {
	if !c.run(name, subtest) {
		c.t.FailNow()
	}
}

// cli runs a client command against a host, and returns what it printed.
func (c *cluster) cli(m *member, args ...string) string {
	c.t.Helper()
	c.note("wasmactord %s, via %s", strings.Join(args, " "), m)
	var complaints strings.Builder
	cmd := Command(Binary, args...)
	cmd.Env = append(cmd.Env, "WASMACTOR_SERVER="+*m.URL.Load(), "WASMACTOR_TOKEN="+m.Token, "WASMACTOR_TIMEOUT="+Patience.String())
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		c.t.Fatalf("wasmactord %q: %v\n%s%s", args, err, out, &complaints)
	}
	return string(out)
}
