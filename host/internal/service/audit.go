package service

import (
	"context"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
)

// Audited is one admin action, or a try at one.
type Audited struct {
	Time    string         `json:"time"`
	Who     string         `json:"who"`
	TokenID string         `json:"token_id,omitzero"`
	Action  string         `json:"action"` // The route.
	Path    string         `json:"path"`
	Status  int            `json:"status"`
	Detail  jsontext.Value `json:"detail,omitzero"`
	Host    string         `json:"host,omitzero"`
	From    string         `json:"from"`
}

var (
	// A record that stands twice after a failover is better than none.
	appendAudit = mesh.Atomically("audit", mesh.Freely, func(p *partition.Partition, record []byte) (nothing, *problem.Problem) {
		p.Audit(record)
		return nothing{}, nil
	})
	readAudit = mesh.Atomically("audit-trail", mesh.Freely, func(p *partition.Partition, q Paging) (page view.Page[jsontext.Value], _ *problem.Problem) {
		before, badCursor := q.number()
		if badCursor != nil {
			return page, badCursor
		} else if q.Cursor == "" {
			before = ^uint64(0)
		}
		records, next, more := p.AuditTrail(before, q.Limit)
		if page.Items = records; more {
			page.Next = new(strconv.FormatUint(next, 10))
		}
		return page, nil
	})
)

// Audit adds to the trail, and returns once that is durable.
func (s Service) Audit(ctx context.Context, a Audited) *problem.Problem {
	if p := s.NeedFormat(tokensFormat); p != nil {
		return p
	}
	a.Time, a.Host = schedule.FormatTime(s.Engine.Now().UnixMilli()), s.Name()
	record, err := json.Marshal(a, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return problem.From(err)
	}
	return failure(appendAudit.At(ctx, s.Mesh, mesh.ControlSlot, record))
}

// AuditTrail lists it, newest first.
func (s Service) AuditTrail(ctx context.Context, paging Paging) (view.Page[jsontext.Value], *problem.Problem) {
	if p := s.NeedFormat(tokensFormat); p != nil {
		return view.Page[jsontext.Value]{}, p
	}
	return readAudit.At(ctx, s.Mesh, mesh.ControlSlot, paging)
}
