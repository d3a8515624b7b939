package httpapi

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/intake"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
	"github.com/wasmactor/wasmactor/host/internal/view"
)

func (c *call) state() *problem.Problem {
	state, p := c.service.Read(c.requests, &intake.Query{Actor: c.actor()})
	return c.show(struct {
		view.Address
		Seq   uint64         `json:"seq"`
		State jsontext.Value `json:"state"`
	}{view.Address(c.actor()), state.Seq, state.JSON}, p)
}

// query takes ?args=JSON, or else one parameter for each field.
func (c *call) query() *problem.Problem {
	q := &intake.Query{Actor: c.actor(), Named: true, Name: c.args[2]}
	if parameters := c.QueryArgs(); parameters.Len() == 1 && parameters.Has("args") {
		q.Args = bytes.Clone(parameters.Peek("args"))
	} else {
		for name, value := range parameters.All() {
			q.Fields = append(q.Fields, intake.Field{Name: string(name), Value: string(value)})
		}
	}
	result, p := c.service.Read(c.requests, q)
	if p != nil {
		return p
	}
	return c.raw(problem.OK, result.JSON)
}

func onActor(action service.Action) func(*call) *problem.Problem {
	return func(c *call) *problem.Problem {
		_, p := action.Do(c.requests, c.service, c.actor(), struct{}{})
		return c.done(p)
	}
}

func (c *call) mailbox() *problem.Problem {
	return c.show(service.Mailbox.Do(c.requests, c.service, c.actor(), struct{}{}))
}

func listOfActor[T any](op service.ActorOp[service.Paging, view.Page[T]]) func(*call) *problem.Problem {
	return func(c *call) *problem.Problem {
		return list(c, func(paging service.Paging) (view.Page[T], *problem.Problem) {
			return op.Do(c.requests, c.service, c.actor(), paging)
		})
	}
}
