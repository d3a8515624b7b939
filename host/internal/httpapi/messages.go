package httpapi

import (
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/view"
	"github.com/wasmactor/wasmactor/store/entry"
)

// withMessage runs work for the message in the path.
func (c *call) withMessage(work func(*partition.Partition, entry.ID) *problem.Problem) (entry.ID, *problem.Problem) {
	id, ok := entry.ParseID(strings.ToLower(c.args[0]))
	if !ok {
		return id, problem.New(problem.NotFound, "unknown_message", "there is no message %.100q: a message_id has 32 letters and digits", c.args[0])
	}
	return id, c.engine.Do(c.requests, func(p *partition.Partition) *problem.Problem { return work(p, id) })
}

func onMessage(action func(*partition.Partition, entry.ID) *problem.Problem) func(*call) *problem.Problem {
	return func(c *call) *problem.Problem {
		_, p := c.withMessage(action)
		return c.done(p)
	}
}

func (c *call) message() *problem.Problem {
	var m view.Message
	if _, p := c.withMessage(func(p *partition.Partition, id entry.ID) (missing *problem.Problem) {
		m, missing = p.Message(id)
		return missing
	}); p != nil {
		return p
	}
	return c.json(problem.OK, m)
}

func (c *call) keyed() *problem.Problem {
	var m view.Message
	if p := c.withActor(func(p *partition.Partition, actor abi.Address) (missing *problem.Problem) {
		if m, missing = p.Message(entry.KeyedID(actor, c.args[2])); missing != nil {
			return problem.New(missing.Status, missing.Code,
				"%s has no message with the key %q: it was never accepted, or it finished too long ago to be remembered", actor, c.args[2])
		}
		return nil
	}); p != nil {
		return p
	}
	return c.json(problem.OK, m)
}

func drop(p *partition.Partition, id entry.ID) *problem.Problem { return p.Dispose(id, partition.Drop) }

func (c *call) redrive() *problem.Problem {
	id, p := c.withMessage(func(p *partition.Partition, id entry.ID) *problem.Problem { return p.Dispose(id, partition.Redrive) })
	if p != nil {
		return p
	}
	return c.accepted(id)
}

// walkDeadLetters takes steps through those that match and exist now, leaving the host to others between steps.
func (c *call) walkDeadLetters(from int64, step func(p *partition.Partition, f partition.Filter, from, to int64) int64) (refusal *problem.Problem) {
	var filter partition.Filter
	for name, field := range map[string]*string{"type": &filter.Type, "id": &filter.ID, "command": &filter.Command, "code": &filter.Code} {
		var given bool
		// An unset shell variable must not widen a drop to everything.
		if *field, given = c.parameter(name); given && *field == "" {
			return badParameter("the filter %s is empty; give it a value, or leave it out", name)
		}
	}
	for to := int64(-1); refusal == nil && (to < 0 || from < to); {
		refusal = c.engine.Do(c.requests, func(p *partition.Partition) *problem.Problem {
			if to < 0 {
				to = p.End()
			}
			if from < to {
				from = step(p, filter, from, to)
			}
			return nil
		})
	}
	return refusal
}

func (c *call) deadLetters() *problem.Problem {
	return list(c, func(cursor string, page *partition.Pager[view.Message]) *problem.Problem {
		from, p := numericCursor(cursor)
		if p != nil {
			return p
		}
		return c.walkDeadLetters(from, func(p *partition.Partition, f partition.Filter, from, to int64) int64 {
			return p.DeadLetters(f, from, to, page)
		})
	})
}

func disposeAll(action partition.DeadLetterAction) func(*call) *problem.Problem {
	return func(c *call) *problem.Problem {
		// A filter sent as a body would otherwise be ignored, and select them all.
		if body, p := c.jsonBody(); p != nil {
			return p
		} else if string(body) != "{}" {
			return badParameter("filters go in the query string, as in ?type=order&code=panic, not in the body")
		}
		total := 0
		if p := c.walkDeadLetters(0, func(p *partition.Partition, f partition.Filter, from, to int64) int64 {
			count, next := p.DisposeSome(f, action, from, to)
			total += count
			return next
		}); p != nil {
			return p
		}
		return c.json(problem.OK, map[string]int{"count": total})
	}
}
