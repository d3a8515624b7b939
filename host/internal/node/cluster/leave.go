package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
)

// leavePatience is how long a shutdown waits for other hosts to take over.
const leavePatience = 5 * time.Second

// Leave hands this host's partitions to the others. It still passes requests on to them.
func (n *Node) Leave() {
	r := n.run.Load()
	if !n.clustered() || n.leaving.Swap(true) || r == nil {
		return
	}
	ctx, cancel := context.WithTimeout(r.ctx, leavePatience)
	defer cancel()
	n.await(ctx, func() bool {
		hosts := n.Mesh.Hosts()
		self, owners := hosts.Named(n.dir.Name), hosts.Owners()
		return !slices.ContainsFunc(self.Copies, func(c topology.Copy) bool {
			return (c.Leads || owners[c.ID].Host == nil && r.all()[c.ID].yielding()) && hosts.Heir(c.ID, self.Name) != ""
		})
	})
	r.server.Abdicate(ctx)
}
