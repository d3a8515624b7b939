package pool

import (
	"maps"

	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/host/internal/wasm/sandbox"
)

// isolate queues a job that failed in a shared instance to run again alone.
func (p *Pool) isolate(job *turn.Job) {
	if job.Problem.Code == sandbox.CodeOutOfFuel {
		p.setHungry(job, true)
		leastLoaded(p.slow).push(job)
	} else {
		leastLoaded(p.solo).push(job)
	}
}

// setHungry puts the job's handler on short rations in the shared instances, or
// takes it off them. A flood of endless loops then holds each up only briefly.
func (p *Pool) setHungry(job *turn.Job, hungry bool) {
	name := job.Query
	if job.Message != nil {
		name = job.Message.Command
	}
	if p.hungry[name] != hungry {
		next := map[string]bool{}
		maps.Copy(next, p.hungry)
		next[name], p.hungry = hungry, next
	}
}
