package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/wasmactor/wasmactor/host/client"
)

type clusterSplitCmd struct {
	ID int `arg:"" help:"The partition. Both halves get new ids."`
	waiting
}

func (c *clusterSplitCmd) Run(ctx context.Context, parent *clusterCmd) error {
	what := fmt.Sprint("partition ", c.ID)
	return c.follow(ctx, &parent.remote, parent.client.Split(ctx, c.ID), "splitting "+what, "split "+what,
		func(now client.Cluster) string {
			if slices.ContainsFunc(now.Partitions, func(p client.Partition) bool { return p.ID == c.ID }) {
				return "waiting for its halves"
			}
			return ""
		})
}

type clusterDrainCmd struct {
	Name string `arg:"" help:"The host."`
	waiting
}

func (c *clusterDrainCmd) Run(ctx context.Context, parent *clusterCmd) error {
	return c.follow(ctx, &parent.remote, parent.client.DrainHost(ctx, c.Name), "draining "+c.Name, "drained "+c.Name,
		func(now client.Cluster) string {
			if n := now.Owned(c.Name); n > 0 {
				return fmt.Sprintf("it still owns %d of %d partitions", n, len(now.Partitions))
			}
			return ""
		})
}

type clusterResumeCmd struct {
	Name string `arg:"" help:"The host."`
}

func (c *clusterResumeCmd) Run(ctx context.Context, parent *clusterCmd) error {
	return parent.reportDone(parent.client.ResumeHost(ctx, c.Name), "%s may own partitions again", c.Name)
}

type clusterRemoveCmd struct {
	Name string `arg:"" help:"The host, which may be up or down."`
	waiting
}

func (c *clusterRemoveCmd) Run(ctx context.Context, parent *clusterCmd) error {
	return c.follow(ctx, &parent.remote, parent.client.RemoveHost(ctx, c.Name), "removing "+c.Name, "removed "+c.Name,
		func(now client.Cluster) string {
			if n := now.Copies(c.Name); n > 0 {
				return fmt.Sprintf("it still has copies of %d of %d partitions", n, len(now.Partitions))
			}
			if slices.ContainsFunc(now.Hosts, func(h client.Host) bool { return h.Name == c.Name }) {
				return "waiting for it to leave"
			}
			return ""
		})
}
