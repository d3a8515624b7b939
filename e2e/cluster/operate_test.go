package cluster

import (
	"fmt"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func draining(m *member, want bool) func(view) error {
	return func(v view) error {
		h, _ := v.host(m)
		return Unless(h.Draining == want, "%s is %+v", m, h)
	}
}

func TestOperatingAClusterFailsNoKeyedRequest(t *testing.T) {
	Parallel(t)
	c := newCluster(t)
	hosts := c.form(3, workload...)
	l := c.startLoad(Random(t), patient)

	c.step("a rolling restart", func(*testing.T) {
		for _, m := range hosts {
			owned := c.settle().ownedBy(m)
			c.terminate(m)
			c.recovered(fenced(owned))
			c.start(m)
			c.settle()
			l.failedNoKeyedRequest()
		}
	})
	c.step("a drain, which outlasts a restart", func(t *testing.T) {
		m := hosts[1]
		c.cli(hosts[0], "cluster", "drain", m.name)
		c.recovered(draining(m, true), ownsNothing(m))
		l.failedNoKeyedRequest()
		c.terminate(m)
		c.start(m)
		c.recovered(draining(m, true))
		l.failedNoKeyedRequest()
		Check(t, ownsNothing(m)(c.recovered()))
		c.cli(hosts[2], "cluster", "resume", m.name)
		c.settle(draining(m, false))
		l.failedNoKeyedRequest()
	})
	c.step("splits", func(*testing.T) {
		for n, m := range hosts {
			before := c.recovered()
			p := before.Partitions[n]
			c.cli(m, "cluster", "split", fmt.Sprint(p.ID))
			c.recovered(halved(before, p))
			l.failedNoKeyedRequest()
		}
		c.settle()
	})
	c.step("a crash", func(*testing.T) {
		m := hosts[0]
		owned := c.settle().ownedBy(m)
		c.kill(m)
		c.settle(fenced(owned))
		l.failedNoKeyedRequest()
		c.start(m)
		c.settle()
		l.failedNoKeyedRequest()
	})
	l.finish()

	c.step("SIGTERM to all at once", func(*testing.T) {
		c.terminate(hosts...)
		c.start(hosts...)
		c.recovered()
		l.verify()
	})
}

// split asks a host to split a partition.
func (c *cluster) split(via *member, p partition) {
	c.t.Helper()
	c.note("split partition %d of %s, via %s", p.ID, p.Owner, via)
	via.Do(c.t, "POST", fmt.Sprintf("/v1/cluster/partitions/%d/split", p.ID), "").Is(202)
}

func TestAStandaloneHostSplitsUnderLoadAndThroughRestarts(t *testing.T) {
	Parallel(t)
	c, r := newCluster(t), Random(t)
	m := c.form(1, workload...)[0]
	l := c.startLoad(r, patient)
	for round := range 6 {
		before := c.recovered()
		p := before.Partitions[r.IntN(len(before.Partitions))]
		c.split(m, p)
		if round >= 3 { // It was accepted, so it is finished after the restart.
			[]func(...*member){c.kill, c.terminate}[1-round%2](m)
			c.start(m)
		}
		c.recovered(halved(before, p))
		if l.progresses(); round < 3 {
			l.failedNoKeyedRequest()
		}
	}
	l.finish()

	c.kill(m)
	c.wipe(m, "state")
	c.start(m)
	Equal(t, "partitions", len(c.recovered().Partitions), 7)
	l.verify()
}
