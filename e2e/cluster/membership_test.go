package cluster

import (
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestHostsJoinAndLeaveUnderLoad(t *testing.T) {
	Parallel(t)
	c := newCluster(t)
	first := c.form(3, workload...)
	l := c.startLoad(Random(t), patient)
	var joined []*member

	c.step("three are the fewest", func(t *testing.T) {
		first[0].Do(t, "DELETE", "/v1/cluster/hosts/"+first[2].name, "").Fails(409, "three")
	})
	c.step("a fourth and a fifth join", func(t *testing.T) {
		for range 2 {
			m := c.newcomer()
			c.start(m)
			c.settle()
			l.failedNoKeyedRequest()
			first[0].Get(t, "/v1/types", Header("Authorization", "Bearer "+m.Token)).Is(200)
			m.TypeOf(t, counter).Fresh().Ask("add", `{"by":1}`).Replies(Value(1))
			joined = append(joined, m)
		}
	})
	c.step("a wiped host is replaced", func(*testing.T) {
		m := first[1]
		c.kill(m)
		c.wipe(m, "")
		c.recovered()
		c.start(m)
		c.settle()
		l.progresses()
	})
	c.step("a running host is removed, and exits", func(t *testing.T) {
		m := first[0]
		m.state = doomed
		c.cli(joined[0], "cluster", "remove", m.name)
		Equal(t, "its exit status", m.Wait(), 0)
		m.state = stopped
		c.settle(unlisted(m))
		l.progresses()
	})
	c.step("a dead host is removed", func(t *testing.T) {
		m := first[2]
		c.kill(m)
		c.recovered()
		c.note("remove %s", m)
		joined[1].Do(t, "DELETE", "/v1/cluster/hosts/"+m.name, "").Is(202)
		c.settle(unlisted(m))
		l.progresses()
	})
	l.finish()

	c.step("the newcomers have it all", func(*testing.T) {
		c.recovered(caughtUp)
		c.kill(first[1])
		c.recovered()
		l.verify()
	})
}

func TestFiveHostsStartTogetherAndShareTheWork(t *testing.T) {
	Parallel(t)
	c := newCluster(t)
	hosts := c.form(5, workload...)
	before := c.settle()
	Equal(t, "partitions", len(before.Partitions), len(hosts))
	l := c.startLoad(Random(t), patient)
	c.kill(hosts[0])
	c.settle(fenced(before.ownedBy(hosts[0])))
	l.progresses()
	c.start(hosts[0])
	c.settle()
	l.progresses()
	l.finish()
}

func TestAStandaloneHostBecomesACluster(t *testing.T) {
	Parallel(t)
	c := newCluster(t)
	m := c.form(1, workload...)[0]
	l := c.startLoad(Random(t), patient)
	before := c.recovered()
	c.split(m, before.Partitions[0])
	c.recovered(halved(before, before.Partitions[0]))
	l.progresses()
	l.finish()
	k := m.TypeOf(t, probe)
	k.Set(`{"max_mailbox":12345}`)
	a := k.Fresh()
	a.Ask("append", Value("keyed"), Key("k")).Replies(Count(1))
	a.Remind("later", time.Hour, "later")
	held := a.Tell("append", Value("prepared"), Prepare)

	convert := []string{"cluster", "convert", "--data", m.Dir, "--name", m.name, "--cache", Cache}
	if err := Run(Binary, convert...); err == nil {
		t.Fatal("a directory in use was converted")
	} else {
		Mentions(t, err.Error(), "in use")
	}
	c.terminate(m)
	hosts := []*member{m, c.newMember(), c.newMember()}
	for _, host := range hosts {
		host.peers = hosts
	}
	c.leavesAlone(m, "standalone", "convert")

	c.note("convert %s", m)
	Check(t, Run(Binary, convert...))
	c.start(hosts...)
	c.settle(caughtUp)
	c.kill(m) // The others must have their own copies.
	c.recovered()

	l.verify()
	k = hosts[1].TypeOf(t, probe)
	hosts[2].Get(t, "/v1/types/probe").Has(`{"version":1,"max_mailbox":12345}`)
	a = k.Actor(a.ID)
	a.Ask("append", Value("keyed"), Key("k")).Replies(Count(1))
	Equal(t, "timers", len(a.Timers()), 1)
	k.Message(held.ID).Commit().Is(204)
	a.Logs("keyed", "prepared")
}
