package main

import (
	"fmt"
	"strings"
	"time"
)

// costRun is long enough to take in checkpoints and compactions.
const costRun = 5 * time.Second

// costs gathers what a unit of work takes, over several runs.
type costs struct {
	hosts            []*server
	rate, cpu, bytes []float64
	cpuOf            [3][]float64
}

// measure adds a run of work, which returns how many units it did.
func (c *costs) measure(work func() float64) {
	began, bytes := time.Now(), loopbackBytes()
	var before []float64
	for _, s := range c.hosts {
		before = append(before, s.cpu())
	}
	units := work()
	c.rate = append(c.rate, units/time.Since(began).Seconds())
	// The standbys' share may still be under way.
	time.Sleep(aftermath)
	c.bytes = append(c.bytes, (loopbackBytes()-bytes)/units)
	var total float64
	for i, s := range c.hosts {
		each := (s.cpu() - before[i]) / units
		c.cpuOf[i], total = append(c.cpuOf[i], each), total+each
	}
	c.cpu = append(c.cpu, total)
}

// orders adds a run of keyed orders sent to the given hosts.
func (c *costs) orders(via ...*server) {
	c.measure(func() float64 { return drive(costRun, via...).commands() })
}

func (c *costs) report(what string) {
	var each []string
	for i := range c.hosts {
		each = append(each, fmt.Sprintf("%.1f", quantile(c.cpuOf[i], .5)))
	}
	report(what, perSecond(quantile(c.rate, .5)), "")
	report("  CPU for each: in all (by host)", fmt.Sprintf("%.1f µs (%s)", quantile(c.cpu, .5), strings.Join(each, ", ")), "")
	report("  loopback bytes for each", fmt.Sprintf("%.0f", quantile(c.bytes, .5)), "")
}

// commandCosts alternates the runs whose differences are the costs of replicating and of forwarding.
func commandCosts(c cluster) {
	onHost(func(single *server) {
		single.deploy("order")
		drive(time.Second, append(cluster{single}, c...)...).commands() // loads the module everywhere
		alone, spread := costs{hosts: cluster{single}}, costs{hosts: c}
		for range *repeats {
			alone.orders(single)
			spread.orders(c...)
		}
		alone.report("keyed orders on a standalone host")
		spread.report("on three hosts, sent to all: two in three are forwarded")
	})(c[0].built)

	// Clients cannot see which host owns an actor, unless one owns them all.
	for _, s := range c[1:] {
		s.drain()
		c.awaitReplacing(s)
	}
	direct, forwarded := costs{hosts: c}, costs{hosts: c}
	for range *repeats {
		direct.orders(c[0])
		forwarded.orders(c[1])
	}
	direct.report("a owns everything, sent to a: none is forwarded")
	forwarded.report("a owns everything, sent to b: each is forwarded")
}

func journalCost(c cluster) {
	before := sum(c[0].view(), journalOf)
	commands := drive(costRun, c...).commands()
	time.Sleep(3 * aftermath) // The view may be a little old.
	report("journal bytes for a keyed order command, in one copy", fmt.Sprintf("%.0f", (sum(c[0].view(), journalOf)-before)/commands), "")
}
