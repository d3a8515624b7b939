package service

import (
	"context"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
)

// rehearsing carries the module, which is stored nowhere.
type rehearsing struct {
	Module entry.Deploy
	Wasm   []byte
}

var rehearse = sweeping("rehearse", func(ctx context.Context, s *engine.Session, q rehearsing, at *stride[string, view.Rehearsal]) *problem.Problem {
	_, candidate, p := candidateAt(s, &q.Module)
	if p == nil {
		at.Answer, at.Next, at.More, p = s.Rehearse(ctx, candidate, q.Wasm, at.Next)
	}
	return p
})

// Rehearsal checks a module for a type, and returns the work of folding every actor's history under it. That tells progress the report so far.
func (s Service) Rehearsal(ctx context.Context, name string, wasm []byte) (func(ctx context.Context, progress func(view.Rehearsal)) (view.Rehearsal, *problem.Problem), *problem.Problem) {
	now, d, p := s.inspect(ctx, name, wasm)
	if p != nil {
		return nil, p
	}
	t, p := now.Type(d.Type)
	if p != nil {
		return nil, p
	}
	return func(ctx context.Context, progress func(view.Rehearsal)) (report view.Rehearsal, _ *problem.Problem) {
		p := sweep(ctx, s, rehearse, rehearsing{*d, wasm}, fromTheStart, func(at stride[string, view.Rehearsal]) {
			report.Add(at.Answer)
			progress(report)
		})
		if p == nil {
			if _, p = s.vet(ctx, now, t, d); p != nil && p.Code == CodeIncompatible {
				report.Refusal, p = p.Detail, nil
			}
		}
		return report, p
	}, nil
}
