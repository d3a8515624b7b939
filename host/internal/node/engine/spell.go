package engine

import (
	"context"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

const (
	// Spell is how long one call works on a walk through all of a type, before it reports and is called again.
	Spell = time.Second
	// While turns are running, such work rests this many times as long as it has worked.
	restFactor = 2
	busyWithin = 20 * time.Millisecond
)

// Look reads the partition, with what is not durable yet. It is for checks whose results show nothing of that.
func (s *Session) Look(work func(*partition.Partition)) *problem.Problem {
	if !s.do(work) {
		return s.unavailable()
	}
	return nil
}

// InSpell takes steps for a [Spell], or until there are no more, and then waits until all that they saw is durable.
func (s *Session) InSpell(ctx context.Context, step func() (more bool, _ *problem.Problem)) *problem.Problem {
	for end := time.Now().Add(Spell); ; {
		began := time.Now()
		more, p := step()
		if p != nil {
			return p
		}
		if more && s.engine.ranWithin(busyWithin) {
			nudge.Sleep(ctx, min(restFactor*time.Since(began), Spell), nil)
		}
		if !more || time.Now().After(end) || ctx.Err() != nil {
			return s.Barrier(ctx)
		}
	}
}
