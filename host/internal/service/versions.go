package service

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/field"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
)

// Version is one of a type's, as it is shown.
type Version struct {
	Version  uint32  `json:"version"`
	SHA256   string  `json:"sha256"`
	Time     string  `json:"time,omitzero"`
	Previous uint32  `json:"previous,omitzero"`
	Share    float64 `json:"share"` // Of the actors that it runs now, in percent.
	partition.Score
	Manifest jsontext.Value `json:"manifest,omitzero"`
}

var scores = walk("scores", mesh.Freely, func(typ string, mine *map[uint32]partition.Score) func(*partition.Partition) bool {
	return func(p *partition.Partition) bool {
		*mine = p.Scores(typ)
		return false
	}
})

func (s Service) show(ctx context.Context, t *catalog.Type, versions ...*catalog.Version) ([]Version, *problem.Problem) {
	shares := map[uint32]float64{t.Version: 100}
	if t.Next != nil {
		shares[t.Version], shares[t.Next.Version] = math.Round(10_000-100*t.Rollout.Share)/100, t.Rollout.Share
	}
	shown := make([]Version, len(versions))
	for i, v := range versions {
		if shown[i] = (Version{Version: v.Version, SHA256: v.SHA256, Previous: v.Previous, Share: shares[v.Version]}); v.Time != 0 {
			shown[i].Time = schedule.FormatTime(v.Time)
		}
	}
	return shown, everywhere(ctx, s, scores, t.Name, func(part map[uint32]partition.Score) {
		for i := range shown {
			sum, more := &shown[i].Score, part[shown[i].Version]
			sum.Turns, sum.Failures, sum.LastFailure = sum.Turns+more.Turns, sum.Failures+more.Failures, cmp.Or(sum.LastFailure, more.LastFailure)
		}
	})
}

// Versions lists a type's, oldest first.
func (s Service) Versions(ctx context.Context, name string, paging Paging) (page view.Page[Version], _ *problem.Problem) {
	from, badCursor := paging.number()
	now, t, p := s.typeIn(ctx, name)
	if p = cmp.Or(badCursor, p); p != nil {
		return page, p
	}
	all := slices.DeleteFunc(now.Versions(t), func(v *catalog.Version) bool { return uint64(v.Version) < from })
	if len(all) > paging.Limit {
		all, page.Next = all[:paging.Limit], new(strconv.FormatUint(uint64(all[paging.Limit].Version), 10))
	}
	page.Items, p = s.show(ctx, t, all...)
	return page, p
}

// Version returns one with its manifest, which holds its schemas.
func (s Service) Version(ctx context.Context, name, number string) (Version, *problem.Problem) {
	now, t, p := s.typeIn(ctx, name)
	if p != nil {
		return Version{}, p
	}
	v, p := now.Version(t, number)
	if p != nil {
		return Version{}, p
	}
	shown, p := s.show(ctx, t, v)
	shown[0].Manifest = v.Manifest
	return shown[0], p
}

// Changes is how one version's schemas differ from another's.
type Changes struct {
	From        uint32             `json:"from"`
	To          uint32             `json:"to"`
	Differences []field.Difference `json:"differences"`
}

// maxDifferences is far more than a person would read.
const maxDifferences = 10_000

// Diff compares a version with another: by default the one that it replaced.
func (s Service) Diff(ctx context.Context, name, number, from string) (Changes, *problem.Problem) {
	now, t, p := s.typeIn(ctx, name)
	if p != nil {
		return Changes{}, p
	}
	to, p := now.Version(t, number)
	if p != nil {
		return Changes{}, p
	}
	before, p := now.Version(t, cmp.Or(from, strconv.FormatUint(uint64(to.Previous), 10)))
	if p != nil && from != "" {
		return Changes{}, p
	} else if p != nil {
		before = &catalog.Version{Manifest: []byte("{}")}
	}
	return Changes{before.Version, to.Version, field.Diff(before.Manifest, to.Manifest, maxDifferences)}, nil
}
