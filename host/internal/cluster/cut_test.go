package cluster

import (
	"errors"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/topology"
	"github.com/wasmactor/wasmactor/store/entry"
)

func TestACutThatAnythingSpoiledIsNotTaken(t *testing.T) {
	type cut struct {
		control       part
		parts         []part
		before, after []intake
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
			seen := intake{p.Range, entry.Watermarks{}.Raised(entry.Whole, 7)}
			c.parts, c.before, c.after = append(c.parts, part{of: p}), append(c.before, seen), append(c.after, seen)
		}
		tc.spoil(&c)
		if err := checkCut(&c.control, c.parts, c.before, c.after); !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, want %v", name, err, tc.want)
		}
	}
}
