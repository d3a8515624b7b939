package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/activity"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
	"github.com/wasmactor/wasmactor/host/client"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

type statusCmd struct {
	Interval time.Duration `default:"1s" placeholder:"DURATION" help:"How long to measure the rates over; by default ${default}."`
	Watch    bool          `short:"w" help:"Print it again after each interval, until Ctrl-C."`
	remote
}

func (statusCmd) examples() string {
	return `wasmactord status
wasmactord status --watch --interval 5s`
}

type statusReport struct {
	Time  time.Time       `json:"time"`
	Hosts []hostStatus    `json:"hosts"`
	Types []activity.Type `json:"types"`
}

// hostStatus has figures only if the host gave them.
type hostStatus struct {
	client.Host
	Owns     int       `json:"owns"`
	Started  time.Time `json:"started,omitzero"`
	Memory   uint64    `json:"memory_bytes,omitempty"`
	DiskUsed uint64    `json:"disk_used_bytes,omitempty"`
	DiskFree uint64    `json:"disk_free_bytes,omitempty"`
}

func (c *statusCmd) Run(ctx context.Context) error {
	if c.Interval <= 0 {
		return errors.New("--interval must be positive, such as 5s")
	}
	if c.Watch {
		return untilSignal(ctx, c.follow)
	}
	return c.follow(ctx)
}

func (c *statusCmd) follow(ctx context.Context) error {
	// The clock is this one, since the two answers may come from different hosts.
	began := time.Now()
	before, err := c.client.Stats(ctx)
	for err == nil {
		if !nudge.Sleep(ctx, c.Interval, nil) {
			return ctx.Err()
		}
		asked := time.Now()
		after, err := c.client.Stats(ctx)
		var cluster client.Cluster
		if err == nil {
			cluster, err = c.client.Cluster(ctx)
		}
		s := statusReport{after.Time, hostsOf(cluster, after), activity.Between(before, after, asked.Sub(began).Seconds())}
		if err := c.report(s, err, func() error { return s.print(c.Watch) }); err != nil || !c.Watch {
			return err
		}
		before, began = after, asked
	}
	return c.report(nil, err, nil)
}

func hostsOf(cluster client.Cluster, stats client.Stats) (hosts []hostStatus) {
	for _, h := range cluster.Hosts {
		var figures client.HostStats
		if i := slices.IndexFunc(stats.Hosts, func(s client.HostStats) bool { return s.Name == h.Name }); i >= 0 {
			figures = stats.Hosts[i]
		}
		hosts = append(hosts, hostStatus{h, cluster.Owned(h.Name), figures.Started, figures.Memory, figures.DiskUsed, figures.DiskFree})
	}
	return hosts
}

func (s statusReport) print(dated bool) (err error) {
	if dated {
		_, err = fmt.Printf("\n%s\n", s.Time.Format(time.RFC3339))
	}
	hosts := term.NewTable(os.Stdout, []string{"HOST", "STATE", "OWNS", "UPTIME", "MEMORY", "DATA", "DISK FREE", "NOTE"}, "No hosts.")
	for _, h := range s.Hosts {
		figures := []any{"", "", "", ""}
		if !h.Started.IsZero() {
			figures = []any{s.Time.Sub(h.Started).Truncate(time.Second), humanize.IBytes(h.Memory), humanize.IBytes(h.DiskUsed), humanize.IBytes(h.DiskFree)}
		}
		err = errors.Join(err, hosts.Add(slices.Concat([]any{h.Name, hostState(h.Host), h.Owns}, figures, []any{h.Note})...))
	}
	err = errors.Join(err, hosts.Close(), say(""))
	types := term.NewTable(os.Stdout, []string{"TYPE", "TURNS/S", "REJECTED/S", "FAILED/S", "P50", "P99", "WAITING", "STUCK", "RETRYING", "DEAD"}, "No type has had a turn.")
	for _, t := range s.Types {
		rate := func(n float64) string { return fmt.Sprintf("%.1f", n) }
		err = errors.Join(err, types.Add(t.Type, rate(t.Turns), rate(t.Rejected), rate(t.Failed), latencyText(t.P50), latencyText(t.P99), t.Waiting, t.Stuck, t.Retrying, t.DeadLetters))
	}
	return errors.Join(err, types.Close())
}

func latencyText(l *activity.Latency) string {
	switch {
	case l == nil:
		return ""
	case l.UpTo == 0:
		return fmt.Sprint(">", time.Duration(l.Over*1e9).Round(time.Microsecond))
	}
	return fmt.Sprint("<", time.Duration(l.UpTo*1e9).Round(time.Microsecond))
}
