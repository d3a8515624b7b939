package httpapi

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

var actorRoutes = []route{
	{"GET", "/v1/actors/{type}", (*call).actors, "*", typeReaders},
	{"GET", "/v1/actors/{type}/{id}", (*call).state, "seq at", actorReaders},
	{"GET", "/v1/actors/{type}/{id}/events", listOfActor(service.Events), paging, actorReaders},
	{"GET", "/v1/actors/{type}/{id}/queries/{name}", (*call).query, "*", actorUsers},
	{"GET", "/v1/actors/{type}/{id}/timers", listOfActor(service.Timers), paging, actorReaders},
	{"GET", "/v1/actors/{type}/{id}/keys/{key}", (*call).keyed, "", actorUsers},
	{"GET", "/v1/actors/{type}/{id}/mailbox", (*call).mailbox, "", actorReaders},
	{"POST", "/v1/actors/{type}/{id}/mailbox/resume", onActor(service.Resume), "", admins},
	{"POST", "/v1/actors/{type}/{id}/mailbox/skip", onActor(service.Skip), "", admins},
}

var eraseRoutes = []route{{"DELETE", "/v1/actors/{type}/{id}", onActor(service.Erase), "", admins}}

func (c *call) state() *problem.Problem {
	past, p := c.past()
	if p != nil {
		return p
	}
	state, p := c.service.Read(c.requests, &intake.Query{Actor: c.actor(), Past: past})
	return c.show(struct {
		view.Address
		Seq   uint64         `json:"seq"`
		State jsontext.Value `json:"state"`
	}{view.Address(c.actor()), state.Seq, state.JSON}, p)
}

// past reads the parameters seq and at.
func (c *call) past() (past partition.Past, _ *problem.Problem) {
	seq, bySeq := c.parameter("seq")
	at, byTime := c.parameter("at")
	switch {
	case bySeq && byTime:
		return past, badParameter("give seq or at, not both")
	case bySeq:
		n, err := strconv.ParseUint(seq, 10, 63)
		if past.Events = &n; err != nil {
			return past, badParameter("seq is %.100q, and must be the number of an event", seq)
		}
	case byTime:
		t, p := parseTime(at)
		if past.Time = new(t.UnixMilli()); p != nil {
			return past, p
		}
	default:
		return past, nil
	}
	return past, c.service.NeedFeeds()
}

// query takes ?args=JSON, or else one parameter for each field.
func (c *call) query() *problem.Problem {
	if size := c.Request.Header.ContentLength(); size > 0 || size == chunked {
		if p := c.noBody("a query's arguments go in the query string, as ?args=JSON or a parameter for each field"); p != nil {
			return p
		}
	}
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
