package cluster

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/store/entry"
)

func TestACutThatAnythingSpoiledIsNotTaken(t *testing.T) {
	type cut struct {
		control       part
		parts         []part
		before, after []receipt
	}
	for name, tc := range map[string]struct {
		spoil func(*cut)
		want  error
	}{
		"nothing":                      {func(*cut) {}, nil},
		"a new owner took a delivery":  {func(c *cut) { c.after[1].Received = c.after[1].Received.Raised(c.after[0].Range, 8) }, errSpoiled},
		"a half answered":              {func(c *cut) { c.after[0].Range.Hi /= 2 }, errSplitting},
		"the map has moved on":         {func(c *cut) { c.control.Serving = topology.Found(3).Partitions }, errSplitting},
		"a half needs its parent":      {func(c *cut) { c.parts[0].of.Parent = new(9) }, errSplitting},
		"a deleted sink would run":     {func(c *cut) { c.parts[0].Outbound = []string{"deleted"} }, errSpoiled},
		"a new sink has yet to spread": {func(c *cut) { c.control.Outbound = []string{"new"} }, nil},
	} {
		c := cut{control: part{Serving: topology.Found(2).Partitions}}
		for _, p := range c.control.Serving {
			seen := receipt{p.Range, entry.Watermarks{}.Raised(entry.Whole, 7)}
			c.parts, c.before, c.after = append(c.parts, part{of: p}), append(c.before, seen), append(c.after, seen)
		}
		tc.spoil(&c)
		if err := checkCut(&c.control, c.parts, c.before, c.after); !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, want %v", name, err, tc.want)
		}
	}
}

// The journals are cut within a millisecond or so, and real mail seldom falls between them. Here it always does.
func TestADeliveryDuringACutWaitsOrSpoilsIt(t *testing.T) {
	n, err := Open(t.Context(), Config{DataDir: t.TempDir(), Config: engine.Config{
		CacheDir: t.TempDir(), Retention: time.Hour, CheckpointAfter: 1 << 30, Logger: slog.New(slog.DiscardHandler),
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer n.Close()
	deliver := func(through uint64) bool {
		taken, _ := receive.At(t.Context(), n.Mesh, 0, &entry.Delivery{Received: entry.Received{From: entry.Whole, Through: through}, To: entry.Whole})
		return taken
	}
	var taken []bool
	plain := cutJournal.Run
	defer func() { cutJournal.Run = plain }()
	cutJournal.Run = func(ctx context.Context, s *engine.Session, backup string) (part, *problem.Problem) {
		answer, p := plain(ctx, s, backup)
		if s.Range() == entry.Whole {
			if len(taken) == 0 { // The first try loses its pause, as to a new owner.
				_, _ = s.PauseReceiving(ctx, backup, false)
			}
			taken = append(taken, deliver(uint64(len(taken)+1)))
		}
		return answer, p
	}
	// On a slow machine a later pause may run out too.
	if _, p := n.cut(t.Context(), "test"); p != nil || len(taken) < 2 || slices.Index(taken, false) != len(taken)-1 {
		t.Fatalf("the tries' deliveries were taken: %v, with %v; want each that was to spoil its cut, and the last to wait", taken, p)
	}
	if !deliver(uint64(len(taken))) {
		t.Fatal("the pause outlasts the cut")
	}
}
