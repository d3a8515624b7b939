package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
	"github.com/wasmactor/wasmactor/host/client"
)

type clusterCmd struct {
	Show    clusterShowCmd    `cmd:"" default:"1" help:"Show the hosts and partitions (the default)."`
	Split   clusterSplitCmd   `cmd:"" help:"Split a partition in two, while it serves."`
	Drain   clusterDrainCmd   `cmd:"" help:"Hand a host's partitions to other owners. It keeps its copies."`
	Resume  clusterResumeCmd  `cmd:"" help:"Let a drained host own partitions again."`
	Remove  clusterRemoveCmd  `cmd:"" help:"Move a host's copies away, and take it out of the cluster."`
	Convert clusterConvertCmd `cmd:"" help:"Turn a stopped standalone host's data into a cluster host's."`
	remote
}

func (clusterCmd) examples() string {
	return `wasmactord cluster
wasmactord cluster split 2
wasmactord cluster drain b
wasmactord cluster resume b
wasmactord cluster remove b --no-wait
wasmactord cluster convert --data ./data --name a`
}

type clusterShowCmd struct{}

func (clusterShowCmd) Run(ctx context.Context, parent *clusterCmd) error {
	c, err := parent.client.Cluster(ctx)
	return parent.report(c, err, func() error { return errors.Join(printHosts(c), say(""), printPartitions(c)) })
}

func printHosts(c client.Cluster) error {
	out := term.NewTable(os.Stdout, []string{"HOST", "STATE", "OWNS", "COPIES", "NOTE"}, "No hosts.")
	for _, h := range c.Hosts {
		if err := out.Add(h.Name, hostState(h), c.Owned(h.Name), c.Copies(h.Name), h.Note); err != nil {
			return err
		}
	}
	return out.Close()
}

func hostState(h client.Host) string {
	state := "down"
	if h.Up {
		state = "up"
	}
	switch {
	case h.Removing:
		state += ",removing"
	case h.Draining:
		state += ",draining"
	}
	return state
}

func printPartitions(c client.Cluster) error {
	out := term.NewTable(os.Stdout,
		[]string{"PARTITION", "STATE", "OWNER", "SHARE", "ACTORS", "JOURNAL", "LAG", "STANDBYS"}, "The partitions are not known yet.")
	for _, p := range c.Partitions {
		err := out.Add(p.ID, partitionState(p), p.Owner, fmt.Sprintf("%.1f%%", 100*p.Share),
			p.Actors, humanize.IBytes(p.JournalBytes), p.Lag, standbys(p))
		if err != nil {
			return err
		}
	}
	return out.Close()
}

func partitionState(p client.Partition) string {
	switch {
	case p.Owner == "":
		return "unowned"
	case p.Splitting:
		return "splitting"
	}
	return "serving"
}

func standbys(p client.Partition) string {
	var names []string
	for _, r := range p.Replicas {
		switch {
		case r.Host == p.Owner:
		case !r.Up:
			names = append(names, r.Host+" (down)")
		case r.Lag > 0:
			names = append(names, fmt.Sprintf("%s (%d behind)", r.Host, r.Lag))
		default:
			names = append(names, r.Host)
		}
	}
	return strings.Join(names, ", ")
}
