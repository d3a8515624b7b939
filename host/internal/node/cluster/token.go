package cluster

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/entry"
)

type hostToken struct {
	Host string
	Hash []byte // Nil withdraws it.
}

var setAdminToken = mesh.Atomically("token", mesh.Freely, func(p *partition.Partition, t hostToken) (revision uint64, _ *problem.Problem) {
	if !bytes.Equal(p.Catalog().Settings[access.HostSetting+t.Host], t.Hash) {
		if err := p.Configure(&entry.Setting{Name: access.HostSetting + t.Host, Value: t.Hash}); err != nil {
			return 0, problem.From(err)
		}
	}
	return p.Catalog().Revision, nil
})

// ShareToken makes this host's admin token, in place of its last, hold on every host. Until then this one is not ready.
func (n *Node) ShareToken(ctx context.Context, token string) {
	if !n.clustered() {
		return
	}
	own := hostToken{Host: n.dir.Name}
	if token != "" {
		own.Hash = new(sha256.Sum256([]byte(token)))[:]
	}
	n.sharing.Add(1)
	go func() {
		defer n.sharing.Add(-1)
		revision, refusal := setAdminToken.At(ctx, n.Mesh, mesh.ControlSlot, own)
		for refusal != nil && nudge.Sleep(ctx, 20*time.Millisecond, nil) {
			revision, refusal = setAdminToken.At(ctx, n.Mesh, mesh.ControlSlot, own)
		}
		// A host that is stuck must not keep this one from serving.
		ctx, cancel := context.WithTimeout(ctx, leavePatience)
		defer cancel()
		n.await(ctx, func() bool {
			return !slices.ContainsFunc(n.Mesh.Hosts(), func(h *topology.Host) bool { return h.Revision < revision })
		})
	}()
}

// KnowsTokens is false until this host has joined, since it cannot know the others' before.
func (n *Node) KnowsTokens() bool {
	c := n.control.Load()
	return !n.clustered() || c != nil && c.partitions != nil
}
