package natsapi

import (
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// withThoseBehind adds to an answered group the waiting requests that would overtake one which has to be sent again, with their refusals.
// Those with no reply subject go on, since nobody would send them again.
func (l *lanes) withThoseBehind(group []*request, answers []engine.Answer) ([]*request, []engine.Answer) {
	for i, first := range group {
		p := answers[i].Problem
		if !p.Unsettled() || first.message.Reply == "" || !first.Tell && p.Status == problem.Unknown { // An ask that timed out keeps its place.
			continue
		}
		l.mu.Lock()
		if waiting, busy := l.waiting[first.To]; busy {
			l.waiting[first.To] = slices.DeleteFunc(waiting, func(r *request) bool {
				behind := r.caller == first.caller && r.message.Reply != ""
				if behind {
					group, answers = append(group, r), append(answers, engine.Answer{Problem: partition.NotAfter(p)})
				}
				return behind
			})
		}
		l.mu.Unlock()
	}
	return group, answers
}
