package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/netns"
)

// state is what a test expects of a host.
type state int

const (
	stopped state = iota
	serving
	absent // It runs, but is frozen or cut off, so the others count it as down.
	doomed // It runs outside the cluster, and may exit when it likes.
)

// member is a host. A test may change its settings while it is stopped.
type member struct {
	*Host
	name, secret string
	address      string    // Where the others reach it.
	binds        string    // Where it listens for them, if not there.
	peers        []*member // None if it is standalone.
	flags        []string
	node         *netns.Node

	state state
	files string // The start of its files' paths.
	log   *os.File
}

func (m *member) String() string { return m.name }

func except(hosts []*member, some ...*member) []*member {
	return slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool { return slices.Contains(some, m) })
}

func (m *member) launch() error {
	m.Args = []string{"serve"}
	m.Env = []string{fmt.Sprint("WASMACTOR_CHECKPOINT_AFTER=", checkpointAfter), clockVariable + "=" + m.clockFile()}
	if len(m.peers) > 0 {
		var peers []string
		for _, p := range m.peers {
			peers = append(peers, p.address)
		}
		m.Args = append(m.Args, "--name", m.name, "--cluster-listen", cmp.Or(m.binds, m.address), "--peers", strings.Join(peers, ","))
		m.Env = append(m.Env, "WASMACTOR_CLUSTER_SECRET="+m.secret)
	}
	m.Args = append(m.Args, m.flags...)
	if m.node != nil {
		return m.node.Do(m.Launch)
	}
	return m.Launch()
}

// start returns once the hosts listen, which is before they are ready.
func (c *cluster) start(hosts ...*member) {
	c.t.Helper()
	for _, m := range hosts {
		c.note("start %s", m)
		if err := m.launch(); err != nil {
			c.t.Fatalf("starting %s: %v", m, err)
		}
		m.state = serving
	}
}

// startDoomed starts a host that the cluster should not accept.
func (c *cluster) startDoomed(m *member) {
	c.t.Helper()
	c.note("start %s, to be refused", m)
	if err := m.launch(); !errors.Is(err, ErrExited) {
		Check(c.t, err)
	}
	m.state = doomed
}

// dismiss ends a doomed host, if it still runs.
func (c *cluster) dismiss(m *member) {
	c.note("end %s", m)
	m.End(syscall.SIGKILL)
	m.state = stopped
}

// kill kills the hosts all at once.
func (c *cluster) kill(hosts ...*member) {
	c.t.Helper()
	c.note("kill %s", hosts)
	c.signal(syscall.SIGKILL, -1, hosts)
}

// terminate leaves clients calling the host until it has exited.
func (c *cluster) terminate(hosts ...*member) {
	c.t.Helper()
	c.note("SIGTERM to %s", hosts)
	c.signal(syscall.SIGTERM, 0, hosts)
	c.note("%s exited", hosts)
}

func (c *cluster) signal(signal os.Signal, want int, hosts []*member) {
	c.t.Helper()
	for _, m := range hosts {
		m.Signal(signal)
		m.state = stopped
	}
	for _, m := range hosts {
		if status := m.Wait(); status != want {
			c.t.Fatalf("%s ended with status %d, want %d (-1 is killed)", m, status, want)
		}
	}
}

// freeze returns once every thread of the hosts has stopped.
func (c *cluster) freeze(hosts ...*member) {
	c.t.Helper()
	c.note("freeze %s", hosts)
	for _, m := range hosts {
		m.Signal(Freeze)
		m.state = absent
	}
	for _, m := range hosts {
		Eventually(c.t, func() error {
			threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", m.Pid()))
			for _, path := range threads {
				if stat, _ := os.ReadFile(path); !strings.Contains(string(stat), ") T ") {
					return fmt.Errorf("a thread of %s is not frozen: %s", m, stat)
				}
			}
			return err
		})
	}
}

func (c *cluster) thaw(hosts ...*member) {
	c.note("thaw %s", hosts)
	for _, m := range hosts {
		m.Signal(Thaw)
		m.state = serving
	}
}

// wipe deletes a stopped host's data directory or, given one, a folder in it.
func (c *cluster) wipe(m *member, folder string) {
	c.t.Helper()
	path := filepath.Join(m.Dir, folder)
	c.note("delete %s", path)
	Check(c.t, os.RemoveAll(path))
}

var complaint = regexp.MustCompile(`(?m)^(wasmactord: (?s:.*)|.*level=(WARN|ERROR).*)`)

// complains waits for a warning, or a last word, that matches every pattern.
func (c *cluster) complains(m *member, patterns ...string) {
	c.t.Helper()
	c.eventually(fmt.Sprintf("%s to complain of %q", m, patterns), func() error {
		for _, text := range complaint.FindAllString(m.Output.String(), -1) {
			if !slices.ContainsFunc(patterns, func(p string) bool { return !regexp.MustCompile("(?i)" + p).MatchString(text) }) {
				return nil
			}
		}
		return errors.New("no warning or error in its log does")
	})
}
