package harness

import (
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// Cluster is three hosts on loopback, for tests of features. Those of faults are in e2e/cluster.
type Cluster []*Host

var hostNames = []string{"a", "b", "c"}

// NewCluster returns hosts of the test's own, not yet started.
func NewCluster(t *testing.T) (c Cluster) {
	t.Helper()
	peers, secret := []string{LastingAddress(t), LastingAddress(t), LastingAddress(t)}, rand.Text()
	for i, name := range hostNames {
		h := NewHost(t)
		h.Args = append(h.Args, "--name", name, "--cluster-listen", peers[i], "--peers", strings.Join(peers, ","))
		h.Env = []string{"WASMACTOR_CLUSTER_SECRET=" + secret}
		c = append(c, h)
	}
	return c
}

// Start returns once every host sees all three partitions served, and each module is deployed.
func (c Cluster) Start(t *testing.T, modules ...*Module) Cluster {
	t.Helper()
	for _, h := range c {
		h.Start(t)
	}
	for _, h := range c {
		h.Partitions(t, len(c))
	}
	for _, m := range modules {
		c[0].Insist(t, "PUT", "/v1/types/"+m.Name+"/module", string(m.Wasm)).Has(ToJSON(Object{"type": m.Name}))
	}
	return c
}

// Owner returns the host that owns a partition.
func (c Cluster) Owner(p Partition) *Host { return c[slices.Index(hostNames, p.Owner)] }

type Partition struct {
	ID    int
	Owner string
}

// Partitions waits until there are so many, each with an owner.
func (h *Host) Partitions(t *testing.T, count int) (all []Partition) {
	t.Helper()
	Eventually(t, func() error {
		r := h.Get(t, "/v1/cluster")
		if r.Status == 200 {
			all = Decode[struct{ Partitions []Partition }](r).Partitions
		}
		return Unless(len(all) == count && !slices.ContainsFunc(all, func(p Partition) bool { return p.Owner == "" }), "%s\nwant %d owned partitions", r, count)
	})
	return all
}

// Split splits the first of so many partitions, and waits for its halves.
func (h *Host) Split(t *testing.T, count int) {
	t.Helper()
	h.Insist(t, "POST", fmt.Sprintf("/v1/cluster/partitions/%d/split", h.Partitions(t, count)[0].ID), "").Is(202)
	h.Partitions(t, count+1)
}

var lastPort atomic.Int64

func init() { lastPort.Store(10_000 + mathrand.Int64N(20_000)) }

// LastingAddress stays below the ports that the system hands out, so that a host finds it still free after a restart.
func LastingAddress(t *testing.T) string {
	t.Helper()
	for range 100 {
		if ln, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", lastPort.Add(1))); err == nil {
			Check(t, ln.Close())
			return ln.Addr().String()
		}
	}
	t.Fatal("no port on loopback is free")
	return ""
}
