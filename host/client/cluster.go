package client

import (
	"context"
	"net/http"
	"strconv"
)

// Cluster is the hosts and partitions as one host sees them. A standalone host
// is a cluster of one.
type Cluster struct {
	Hosts      []Host      `json:"hosts"`
	Partitions []Partition `json:"partitions"`
}

// Host is one member of a cluster.
type Host struct {
	Name     string `json:"name"`
	Up       bool   `json:"up"`
	Draining bool   `json:"draining"`
	Removing bool   `json:"removing,omitempty"`
	Note     string `json:"note,omitempty"` // Something for the operator, such as a wrong clock.
}

// Partition is one range of actors, with its journal.
type Partition struct {
	ID           int       `json:"id"`
	Owner        string    `json:"owner"` // Empty while it has none.
	Epoch        uint64    `json:"epoch"` // Rises with each new owner.
	Term         uint64    `json:"term"`  // Rises with each election.
	Actors       int64     `json:"actors"`
	Lag          uint64    `json:"lag"`   // Records that the slowest standby is behind.
	Share        float64   `json:"share"` // Its fraction of all possible actors.
	JournalBytes uint64    `json:"journal_bytes"`
	Splitting    bool      `json:"splitting"`
	Replicas     []Replica `json:"replicas"`
}

// Replica is one host's copy of a partition.
type Replica struct {
	Host string `json:"host"`
	Up   bool   `json:"up"`
	Lag  uint64 `json:"lag"`
}

// Owned counts a host's partitions; for the name "", those that have no owner.
func (c Cluster) Owned(host string) (n int) {
	for _, p := range c.Partitions {
		if p.Owner == host {
			n++
		}
	}
	return n
}

// Copies counts the partitions of which a host keeps a replica.
func (c Cluster) Copies(host string) (n int) {
	for _, p := range c.Partitions {
		for _, r := range p.Replicas {
			if r.Host == host {
				n++
			}
		}
	}
	return n
}

// Cluster returns the hosts and partitions.
func (c *Client) Cluster(ctx context.Context) (Cluster, error) {
	return get[Cluster](ctx, c, apiPath("cluster"), nil)
}

// Split starts to split a partition. Two with new ids take its place.
func (c *Client) Split(ctx context.Context, partition int) error {
	return c.do(ctx, http.MethodPost, apiPath("cluster", "partitions", strconv.Itoa(partition), "split"))
}

// DrainHost starts to move a host's partitions to other owners. It keeps its copies.
func (c *Client) DrainHost(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodPost, apiPath("cluster", "hosts", name, "drain"))
}

// ResumeHost lets a drained host own partitions again.
func (c *Client) ResumeHost(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodDelete, apiPath("cluster", "hosts", name, "drain"))
}

// RemoveHost starts to move a host's copies away. After that it leaves the cluster.
func (c *Client) RemoveHost(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodDelete, apiPath("cluster", "hosts", name))
}
