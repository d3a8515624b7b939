package httpapi

import (
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/host/internal/service"
	"github.com/wasmactor/wasmactor/store/entry"
)

var messageRoutes = []route{
	{"GET", "/v1/messages/{message_id}", withMessage((*call).message), "", holders},
	{"DELETE", "/v1/messages/{message_id}", decide(service.Cancel), "", callers},
	{"POST", "/v1/messages/{message_id}/commit", decide(service.Commit), "", callers},
	{"GET", "/v1/dead-letters", (*call).deadLetters, paging + " " + filters, scopedReaders},
	{"POST", "/v1/dead-letters/redrive", disposeAll(partition.Redrive), filters, admins},
	{"POST", "/v1/dead-letters/drop", disposeAll(partition.Drop), filters, admins},
	{"POST", "/v1/dead-letters/{message_id}/redrive", withMessage((*call).redrive), "", admins},
	{"DELETE", "/v1/dead-letters/{message_id}", onMessage(service.Drop), "", admins},
}

// withMessage handles a request about the message in the path.
func withMessage(handle func(*call, entry.ID) *problem.Problem) func(*call) *problem.Problem {
	return func(c *call) *problem.Problem {
		id, ok := entry.ParseID(strings.ToLower(c.args[0]))
		if !ok {
			return problem.New(problem.NotFound, "unknown_message", "there is no message %.100q: a message_id has 32 letters and digits", c.args[0])
		}
		return handle(c, id)
	}
}

func onMessage(action service.MessageAction) func(*call) *problem.Problem {
	return withMessage(func(c *call, id entry.ID) *problem.Problem { return c.done(action.Do(c.requests, c.service, id)) })
}

// decide lets a token that may have prepared a message commit or cancel it. Only an admin may cancel other mail, such as an actor's timers.
func decide(action service.MessageAction) func(*call) *problem.Problem {
	return withMessage(func(c *call, id entry.ID) *problem.Problem {
		if c.caller.Role != access.Admin {
			m, p := c.lookUp(id)
			if p != nil {
				return p
			} else if c.IsDelete() && m.Status != "prepared" && m.Status != "cancelled" {
				return c.caller.Forbidden("cancel a message that is %s, only one that is prepared", m.Status)
			}
		}
		return c.done(action.Do(c.requests, c.service, id))
	})
}

// lookUp returns what the caller may see of a message.
func (c *call) lookUp(id entry.ID) (view.Message, *problem.Problem) {
	m, p := c.service.Message(c.requests, id)
	if p == nil && !c.caller.HasMailOf(abi.Address{Type: m.Type, ID: m.ID}) {
		return view.Message{}, c.forbidden()
	}
	c.hideSender(&m)
	return m, p
}

func (c *call) hideSender(m *view.Message) {
	if !c.caller.HasMailOf(abi.Address(m.Sender)) {
		m.Sender = view.Address{}
	}
}

func (c *call) message(id entry.ID) *problem.Problem { return c.show(c.lookUp(id)) }

func (c *call) keyed() *problem.Problem {
	return c.show(service.Keyed.Do(c.requests, c.service, c.actor(), c.args[2]))
}

func (c *call) redrive(id entry.ID) *problem.Problem {
	if p := service.Redrive.Do(c.requests, c.service, id); p != nil {
		return p
	}
	return c.accepted(id)
}

func (c *call) filter() (filter partition.Filter, _ *problem.Problem) {
	for name, field := range map[string]*string{"type": &filter.Type, "id": &filter.ID, "command": &filter.Command, "code": &filter.Code} {
		var given bool
		// An unset shell variable must not widen a drop to everything.
		if *field, given = c.parameter(name); given && *field == "" {
			return filter, badParameter("the filter %s is empty; give it a value, or leave it out", name)
		}
	}
	return filter, nil
}

func (c *call) deadLetters() *problem.Problem {
	filter, p := c.filter()
	if p != nil {
		return p
	}
	if !c.caller.SeesAll() && (filter.Type == "" || !c.caller.HasMailOf(abi.Address{Type: filter.Type, ID: filter.ID})) {
		return c.caller.Forbidden("list dead letters outside its scope, so give ?type=, and ?id= if it has ids")
	}
	return list(c, func(paging service.Paging) (view.Page[view.Message], *problem.Problem) {
		page, p := c.service.DeadLetters(c.requests, filter, paging)
		for i := range page.Items {
			c.hideSender(&page.Items[i])
		}
		return page, p
	})
}

func disposeAll(action partition.DeadLetterAction) func(*call) *problem.Problem {
	return func(c *call) *problem.Problem {
		if p := c.noBody("filters go in the query string, as in ?type=order&code=panic"); p != nil {
			return p
		}
		filter, p := c.filter()
		if p != nil {
			return p
		}
		count, p := c.service.DisposeAll(c.requests, filter, action)
		return c.show(map[string]int{"count": count}, p)
	}
}
