package service

import (
	"context"
	"strconv"
	"strings"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
)

// Logs lists an actor's latest lines, newest first, from the memory of its partition's owner.
var Logs = ActorOp[Paging, view.Page[view.LogLine]]{mesh.Define(mesh.Op[about[Paging], view.Page[view.LogLine]]{
	Name: "logs", Repeat: mesh.Freely, Run: logs,
})}

func logs(ctx context.Context, s *engine.Session, q about[Paging]) (page view.Page[view.LogLine], _ *problem.Problem) {
	from, refusal := q.Question.number()
	if refusal != nil {
		return page, refusal
	}
	var known bool
	if refusal := s.Do(ctx, func(p *partition.Partition) *problem.Problem {
		if known = p.Knows(q.Actor); known {
			return nil
		}
		return failure(intake.Actor(p.Catalog(), q.Actor))
	}); refusal != nil || !known {
		return page, refusal
	}
	for _, line := range s.Logs().Lines(q.Actor) {
		switch {
		case from != 0 && line.Number > from:
		case len(page.Items) == q.Question.Limit:
			page.Next = new(strconv.FormatUint(line.Number, 10))
			return page, nil
		default:
			page.Items = append(page.Items, view.LogLine{Time: schedule.FormatTime(line.Time.UnixMilli()), Level: strings.ToLower(line.Level.String()), Text: line.Text})
		}
	}
	return page, nil
}
