package cluster

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"slices"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/engine"
	"github.com/wasmactor/wasmactor/host/internal/mesh"
	"github.com/wasmactor/wasmactor/host/internal/nudge"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/topology"
	"github.com/wasmactor/wasmactor/store/entry"
)

// tokenSetting, with a host's name, holds the hash of its admin token.
const tokenSetting = catalog.ClusterSetting + "admin/"

type hostToken struct {
	Host string
	Hash []byte // Nil withdraws it.
}

var setToken = mesh.Define(mesh.Op[hostToken, uint64]{
	Name: "token", Repeat: mesh.Freely,
	Run: func(ctx context.Context, s *engine.Session, t hostToken) (revision uint64, _ *problem.Problem) {
		p := s.Do(ctx, func(p *partition.Partition) *problem.Problem {
			if !bytes.Equal(p.Catalog().Settings[tokenSetting+t.Host], t.Hash) {
				if err := p.Configure(&entry.Setting{Name: tokenSetting + t.Host, Value: t.Hash}); err != nil {
					return problem.From(err)
				}
			}
			revision = p.Catalog().Revision
			return nil
		})
		return revision, p
	},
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
		revision, refusal := setToken.At(ctx, n.Mesh, mesh.ControlSlot, own)
		for refusal != nil && nudge.Sleep(ctx, 20*time.Millisecond, nil) {
			revision, refusal = setToken.At(ctx, n.Mesh, mesh.ControlSlot, own)
		}
		// A host that is stuck must not keep this one from serving.
		ctx, cancel := context.WithTimeout(ctx, leavePatience)
		defer cancel()
		n.await(ctx, func() bool {
			return !slices.ContainsFunc(n.Mesh.Hosts(), func(h *topology.Host) bool { return h.Revision < revision })
		})
	}()
}

// Admits reports whether a token is another host's admin token. Until this host has joined, it cannot know.
func (n *Node) Admits(token []byte) (admitted, known bool) {
	c := n.control.Load()
	if !n.clustered() || c == nil {
		return false, !n.clustered()
	}
	hash := sha256.Sum256(token)
	for _, t := range c.tokens {
		admitted = admitted || subtle.ConstantTimeCompare(t, hash[:]) == 1
	}
	return admitted, c.partitions != nil
}

// othersTokens leaves out this host's, which may be the one that it has just been restarted to replace.
func (n *Node) othersTokens(c *catalog.Catalog) (hashes [][]byte) {
	for name, hash := range c.Settings {
		if host, ok := strings.CutPrefix(name, tokenSetting); ok && host != n.dir.Name {
			hashes = append(hashes, hash)
		}
	}
	return hashes
}
