package events

import (
	"slices"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// otherOwner returns a host that is not the first, once one owns a partition.
func otherOwner(t *testing.T, c Cluster, partitions int) (owner *Host) {
	t.Helper()
	Eventually(t, func() error {
		all := c[0].Partitions(t, partitions)
		i := slices.IndexFunc(all, func(p Partition) bool { return c.Owner(p) != c[0] })
		if i >= 0 {
			owner = c.Owner(all[i])
		}
		return Unless(i >= 0, "the first host owns every partition")
	})
	return owner
}

func TestEveryPromiseOutlastsAFailover(t *testing.T) {
	Parallel(t)
	c := NewCluster(t).Start(t, probe)
	check, o := promiseAll(t, c[0]), newTopic(t, c[0])
	s := o.subscribe(`{}`)
	waiting := s.awaitLater()
	otherOwner(t, c, 3).Kill(t)
	o.fill(spread, 0, 1)
	first := itemsOf(waiting())
	Check(t, Unless(len(first) > 0, "the long poll was not woken"))
	s.ack(first...)
	inOrder(t, append(first, s.drain(spread-len(first))...), spread, 0, 1)
	check()
}

func TestAPipelineKeepsItsOrderThroughFailoversAndASplit(t *testing.T) {
	Parallel(t)
	hosts := NewCluster(t).Start(t, probe)
	p := newPipeline(t, hosts[0])
	const keys = 20
	c, stop := startCrew(p.out, 7, hosts, alwaysAck), p.in.feed(keys, hosts...)
	c.awaitProgress(t)
	hosts[0].Split(t, 3)
	c.awaitProgress(t)
	lost := otherOwner(t, hosts, 4)
	lost.Kill(t)
	c.awaitProgress(t)
	lost.LoseState(t)
	lost.Start(t)
	lost.Partitions(t, 4)
	c.awaitProgress(t)
	p.hasDelivered(c, keys, stop())
}
