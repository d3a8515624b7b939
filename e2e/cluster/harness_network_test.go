package cluster

import (
	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/netns"
)

var blackHole = netns.Fault{Loss: 1}

// spoil sets the fault of the packets from each of some hosts to each of some others.
func (c *cluster) spoil(from, to []*member, f netns.Fault) {
	c.note("spoil packets from %s to %s: %+v", from, to, f)
	for _, a := range from {
		for _, b := range to {
			c.network.Spoil(a.node, b.node, f)
		}
	}
}

// cut loses all packets between a host and some others.
func (c *cluster) cut(m *member, from ...*member) {
	c.spoil([]*member{m}, from, blackHole)
	c.spoil(from, []*member{m}, blackHole)
}

// isolate cuts a host off from all others. Its clients still reach it.
func (c *cluster) isolate(m *member) {
	c.cut(m, except(c.members, m)...)
	m.state = absent
}

// heal mends the network. No host may be frozen.
func (c *cluster) heal() {
	c.note("heal the network")
	c.network.Heal()
	for _, m := range c.members {
		if m.state == absent {
			m.state = serving
		}
	}
}

// drops waits until so many more packets have been lost.
func (c *cluster) drops(n int) {
	c.t.Helper()
	goal := c.network.Harm().Dropped + n
	c.eventually("packets to be lost", func() error {
		harm := c.network.Harm()
		return Unless(harm.Dropped >= goal, "%+v, want %d dropped", harm, goal)
	})
}
