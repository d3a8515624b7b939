package cluster

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/observe/metrics"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/state"
)

// statsPatience is how long a host may take to give its figures before it is left out.
const statsPatience = 2 * time.Second

const statsSurvey = "stats"

// CertificateExpires is when the one for the other hosts ends, or zero if none is in use.
func (n *Node) CertificateExpires() time.Time {
	if r := n.run.Load(); r != nil {
		return r.server.CertificateExpires()
	}
	return time.Time{}
}

// Owned returns the sessions of the partitions that this host owns, without the control journal's.
func (n *Node) Owned() map[int]*engine.Session {
	owned := map[int]*engine.Session{}
	if r := n.run.Load(); r != nil {
		for _, h := range r.all() {
			if owning := h.owning.Load(); owning != nil && h.Range.Width() > 0 {
				owned[h.ID] = owning.Session
			}
		}
	}
	return owned
}

// Backlogs returns those in the partitions that this host owns. Each deployed type has one, and so has each name with counters.
func (n *Node) Backlogs() map[string]state.Backlog {
	all := map[string]state.Backlog{}
	for name := range n.Engine.Metrics.Types.All() {
		all[name] = state.Backlog{}
	}
	if known := n.KnownCatalog(); known != nil {
		for name := range known.Types {
			all[name] = state.Backlog{}
		}
	}
	for _, s := range n.Owned() {
		s.AddBacklogs(all)
	}
	return all
}

// DiskUsage returns that of the data directory.
func (n *Node) DiskUsage() metrics.Disk {
	return n.Engine.Metrics.Disk(n.dir.Path, n.dir.Journal(), n.dir.State())
}

// Stats returns the figures of each host that answers in time.
func (n *Node) Stats(ctx context.Context) view.Stats {
	ctx, cancel := context.WithTimeout(ctx, statsPatience)
	defer cancel()
	hosts := mesh.Survey(ctx, n.Mesh, statsSurvey, n.ownStats)
	return view.Stats{Time: schedule.FormatTime(n.Engine.Now().UnixMilli()), LatencyBounds: metrics.Latencies.Bounds(), Hosts: hosts}
}

func (n *Node) ownStats() view.HostStats {
	m, disk, backlogs := n.Engine.Metrics, n.DiskUsage(), n.Backlogs()
	v := view.HostStats{
		Name: n.dir.Name, Started: schedule.FormatTime(m.Started.UnixMilli()),
		DiskFree: disk.Free, DiskUsed: disk.Journal + disk.State, Memory: metrics.Memory(),
	}
	for _, name := range slices.Sorted(maps.Keys(backlogs)) {
		t, b := m.Types.Of(name), backlogs[name]
		shown := view.TypeStats{
			Type: name, Rejected: t.Turns[metrics.Rejected].Load(), Failed: t.Turns[metrics.Failed].Load(), DeadLettered: t.DeadLetters.Load(),
			Passivations: t.Passivations.Load(), Activations: t.Activations.Load(), Waiting: b.Waiting, Stuck: b.Stuck, Retrying: b.Retrying, DeadLetters: b.Dead,
		}
		shown.Turns = t.Turns[metrics.Accepted].Load() + t.Turns[metrics.Stashed].Load() + shown.Rejected + shown.Failed
		shown.LatencyCounts, _ = t.Latency.Read()
		v.Types = append(v.Types, shown)
	}
	return v
}
