package httpapi

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/intake"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/view"
)

func (c *call) state() *problem.Problem {
	state, seq, p := c.engine.Read(c.requests, c.actor(), "", nil)
	if p != nil {
		return p
	}
	return c.json(problem.OK, struct {
		view.Address
		Seq   uint64         `json:"seq"`
		State jsontext.Value `json:"state"`
	}{view.Address(c.actor()), seq, state})
}

func (c *call) query() *problem.Problem {
	t, p := intake.Actor(c.engine.Catalog(), c.actor())
	if p != nil {
		return p
	}
	query, p := t.Query(c.args[2])
	if p != nil {
		return p
	}
	result, _, p := c.engine.Read(c.requests, c.actor(), c.args[2], c.queryArguments(query))
	if p != nil {
		return p
	}
	return c.raw(problem.OK, result)
}

// queryArguments takes ?args=JSON, or else one parameter for each field. A
// parameter is text if its field is, and otherwise JSON.
func (c *call) queryArguments(query *catalog.Handler) []byte {
	parameters := c.QueryArgs()
	if parameters.Len() == 0 || parameters.Len() == 1 && parameters.Has("args") {
		return bytes.Clone(parameters.Peek("args"))
	}
	var schema struct {
		Properties map[string]jsontext.Value `json:"properties"`
	}
	_ = json.Unmarshal(query.Schema, &schema) // With no properties, no field is known to be text.
	args := []byte{'{'}
	for name, value := range parameters.All() {
		var field struct {
			Type jsontext.Value `json:"type"`
		}
		_ = json.Unmarshal(schema.Properties[string(name)], &field)
		args, _ = jsontext.AppendQuote(args, name)
		if args = append(args, ':'); bytes.Contains(field.Type, []byte(`"string"`)) || !jsontext.Value(value).IsValid() {
			args, _ = jsontext.AppendQuote(args, value)
		} else {
			args = append(args, value...)
		}
		args = append(args, ',')
	}
	args[len(args)-1] = '}'
	return args
}

// withActor runs work for the actor in the path. Mail can wait for a type that
// is not deployed, so such an actor is shown if anything is stored for it.
func (c *call) withActor(work func(*partition.Partition, abi.Address) *problem.Problem) *problem.Problem {
	actor := c.actor()
	return c.engine.Do(c.requests, func(p *partition.Partition) *problem.Problem {
		if _, refusal := intake.Actor(p.Catalog(), actor); refusal != nil && !p.Knows(actor) {
			return refusal
		}
		return work(p, actor)
	})
}

func onActor(action func(*partition.Partition, abi.Address)) func(*call) *problem.Problem {
	return func(c *call) *problem.Problem {
		return c.done(c.withActor(func(p *partition.Partition, actor abi.Address) *problem.Problem {
			action(p, actor)
			return nil
		}))
	}
}

func (c *call) mailbox() *problem.Problem {
	var mailbox view.Mailbox
	if p := c.withActor(func(p *partition.Partition, actor abi.Address) *problem.Problem {
		mailbox = p.Mailbox(actor)
		return nil
	}); p != nil {
		return p
	}
	return c.json(problem.OK, mailbox)
}

func (c *call) events() *problem.Problem {
	return list(c, func(from string, page *partition.Pager[view.Event]) *problem.Problem {
		seq, p := numericCursor(from)
		if p != nil {
			return p
		}
		return c.withActor(func(p *partition.Partition, actor abi.Address) *problem.Problem {
			return p.Events(actor, uint64(seq), page)
		})
	})
}

func (c *call) timers() *problem.Problem {
	return list(c, func(from string, page *partition.Pager[view.Timer]) *problem.Problem {
		return c.withActor(func(p *partition.Partition, actor abi.Address) *problem.Problem {
			p.Timers(actor, from, page)
			return nil
		})
	})
}

func (c *call) actors() *problem.Problem {
	typ := c.args[0]
	return list(c, func(from string, page *partition.Pager[view.Actor]) (refusal *problem.Problem) {
		first := from == ""
		for more := true; more && refusal == nil; more = from != "" {
			refusal = c.engine.Do(c.requests, func(p *partition.Partition) *problem.Problem {
				if catalog.CheckName("type", typ) == nil {
					from = p.Actors(typ, from, page)
				} else {
					from = ""
				}
				if _, missing := p.Catalog().Type(typ); first && from == "" && len(page.Items) == 0 {
					return missing
				}
				return nil
			})
		}
		return refusal
	})
}
