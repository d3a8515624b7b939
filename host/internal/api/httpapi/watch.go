package httpapi

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/fasthttp/websocket"
	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

var watchRoutes = []route{
	{"GET", "/v1/actors/{type}/{id}/watch", (*call).watchActor, "after " + tokenParameter, actorUsers},
	{"GET", "/v1/types/{type}/watch", (*call).watchType, "after " + tokenParameter, typeUsers},
	{"GET", "/v1/topics/{topic}/watch", (*call).watchTopic, "after key " + tokenParameter, topicUsers},
}

func (c *call) isWatch() bool {
	path := string(c.URI().PathOriginal())
	return (c.IsGet() || c.IsHead()) && slices.ContainsFunc(watchRoutes, func(r route) bool { return r.match(path, new([3]string)) })
}

// refuse answers with a problem. An EventSource comes back after a stream that ends, but never
// after an error status, so it gets one that may pass as a stream.
func (c *call) refuse(p *problem.Problem) {
	if p.Unsettled() && c.isWatch() && !websocket.FastHTTPIsWebSocketUpgrade(c.RequestCtx) &&
		bytes.Contains(bytes.ToLower(c.Request.Header.Peek(fasthttp.HeaderAccept)), []byte(eventStreamType)) {
		c.allowPages()
		c.endEvents(p)
	} else {
		writeProblem(c.RequestCtx, p)
	}
}

func (c *call) watchActor() *problem.Problem {
	if c.args[1] == "" { // It would mean every actor.
		return problem.New(problem.Invalid, "invalid_id", "the actor's id is empty; to watch a whole type, use /v1/types/{type}/watch")
	}
	return c.watch(service.Watching{Type: c.args[0], Key: c.args[1]})
}

func (c *call) watchType() *problem.Problem { return c.watch(service.Watching{Type: c.args[0]}) }

func (c *call) watchTopic() *problem.Problem {
	key, given := c.parameter("key")
	if given && key == "" {
		return badParameter("key is empty; give one, or leave it out to watch every key")
	}
	return c.watch(service.Watching{Topic: c.args[0], Key: key})
}

func (c *call) watch(what service.Watching) *problem.Problem {
	c.allowPages()
	// A browser reconnects to the URL that it began with, and says in the header how far it came.
	reached := string(c.Request.Header.Peek(fasthttp.HeaderLastEventID))
	after, _ := c.parameter("after")
	what.After = cmp.Or(reached, after)

	s, p := c.streams.open(c.requests, c.service, what, c.Conn())
	if p != nil {
		return p
	}
	switch s.caller, s.leave = c.caller, c.stay(); {
	case c.IsHead():
		s.release()
		c.describeEvents()
		return nil
	case websocket.FastHTTPIsWebSocketUpgrade(c.RequestCtx):
		if s.out, p = c.upgrade(s); p != nil {
			s.release()
			return p
		}
	default:
		s.out = c.events(s)
		if what.Type != "" && what.Key != "" { // Its client knows what a seq means, so need not be told the one that it gave.
			s.told = cmp.Or(what.After, "0")
		}
	}
	c.takeOver(s.run)
	return nil
}
