package cluster

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// leavesAlone expects a host to exit with a message that has the words, and its directory to be as it was.
func (c *cluster) leavesAlone(m *member, words ...string) {
	c.t.Helper()
	before := Contents(c.t, m.Dir)
	c.startDoomed(m)
	m.Wait()
	m.GaveUp(c.t, words...)
	m.state = stopped
	Check(c.t, Unless(maps.Equal(Contents(c.t, m.Dir), before), "the refused directory was changed"))
}

// turnsAway expects a host to say what is wrong and serve nothing, and the cluster to go on without it.
func (c *cluster) turnsAway(m *member, patterns ...string) {
	c.t.Helper()
	before := c.recovered()
	c.startDoomed(m)
	c.complains(m, patterns...)
	if r := m.peek("/readyz"); r.Status == 200 {
		c.t.Fatalf("it is ready: %s", r)
	}
	c.dismiss(m)
	Equal(c.t, "the number of hosts", len(c.recovered().Hosts), len(before.Hosts))
}

func TestWhatCannotJoinSaysWhy(t *testing.T) {
	Parallel(t)
	c := newCluster(t)
	hosts := c.plan(3)
	last := hosts[2]

	c.step("an unreachable peer", func(t *testing.T) {
		c.start(hosts[:2]...)
		for _, m := range hosts[:2] {
			c.complains(m, regexp.QuoteMeta(last.address))
			m.Get(t, "/healthz", Anonymous).Is(200)
			m.Get(t, "/readyz", Anonymous).Is(503)
			m.Get(t, "/v1/cluster").Is(200)
			m.TypeOf(t, counter).Fresh().Ask("add", `{"by":1}`).Fails(503)
		}
		c.start(last)
		c.settle()
	})
	c.deploy(counter)
	e := everywhere{t, hosts, counter.Name}
	for i := range spread {
		e.actor(i, 0).Ask("add", `{"by":1}`).Replies(Value(1))
	}

	c.step("a wrong secret", func(*testing.T) {
		m := c.newcomer()
		m.secret = "not-" + c.secret
		c.turnsAway(m, "secret")
	})
	c.step("a duplicate name", func(t *testing.T) {
		m := c.newcomer()
		m.name = hosts[1].name
		c.turnsAway(m, "name", m.name)
		_, err := os.Stat(filepath.Join(m.Dir, "format.json"))
		Equal(t, "its directory is free for another name", os.IsNotExist(err), true)
	})
	c.terminate(last)
	c.step("a directory from another cluster", func(t *testing.T) {
		other := newCluster(t)
		other.secret = c.secret
		strangers := other.form(3, counter)
		other.kill(strangers...)

		own := last.Dir
		last.Dir = strangers[2].Dir // It has the same name.
		streams := Find(t, filepath.Join(last.Dir, "journal"), "streams/*")
		c.turnsAway(last, "(another|different|other) cluster")
		after := Find(t, filepath.Join(last.Dir, "journal"), "streams/*")
		Equal(t, "deleted streams", slices.DeleteFunc(streams, func(s string) bool { return slices.Contains(after, s) }), []string{})
		last.Dir = own
	})
	c.step("a cluster's directory, standalone", func(*testing.T) {
		last.peers = nil
		c.leavesAlone(last, "cluster", last.name)
		last.peers = hosts
	})
	c.step("a directory under another name", func(*testing.T) {
		name := last.name
		last.name = "willow"
		c.leavesAlone(last, name, "willow")
		last.name = name
	})

	c.start(last)
	c.settle()
	for i := range spread {
		e.actor(i, 1).Ask("add", `{"by":1}`).Replies(Value(2))
	}
}
