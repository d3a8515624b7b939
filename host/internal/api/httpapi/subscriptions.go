package httpapi

import (
	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

func (c *call) subscriptions() *problem.Problem {
	return list(c, func(paging service.Paging) (page view.Page[service.Subscription], _ *problem.Problem) {
		now, p := c.service.CurrentCatalog(c.requests)
		if p == nil {
			names := pageOfNames(now.Subscriptions, paging)
			page.Next = names.Next
			page.Items, p = c.service.Subscriptions(c.requests, now, names.Items...)
		}
		return page, p
	})
}

func (c *call) subscription() *problem.Problem {
	now, p := c.service.CurrentCatalog(c.requests)
	if p != nil {
		return p
	}
	return c.describeSubscription(problem.OK, now)
}

func (c *call) describeSubscription(status int, now *catalog.Catalog) *problem.Problem {
	found, p := c.service.Subscriptions(c.requests, now, c.args[0])
	if p != nil {
		return p
	}
	return c.json(status, found[0])
}

func (c *call) putSubscription() *problem.Problem {
	definition, p := c.jsonBody()
	if p != nil {
		return p
	}
	before, p := c.service.CurrentCatalog(c.requests)
	if p != nil {
		return p
	}
	after, p := service.PutSubscription.Do(c.requests, c.service, c.args[0], definition)
	switch {
	case p != nil:
		return p
	case before.Subscriptions[c.args[0]] == nil:
		return c.describeSubscription(fasthttp.StatusCreated, after)
	}
	return c.describeSubscription(problem.OK, after)
}

func (c *call) rewind() *problem.Problem {
	body, p := c.jsonBody()
	if p != nil {
		return p
	}
	var q struct {
		To string `json:"to"`
	}
	if err := json.Unmarshal(body, &q, json.RejectUnknownMembers(true)); err != nil || q.To == "" {
		return problem.New(problem.Invalid, "invalid_body", `the body must be {"to":"start"}, {"to":"now"} or {"to":TIME}, with an RFC 3339 time`)
	}
	c.noted = q
	_, p = service.Rewind.Do(c.requests, c.service, c.args[0], []byte(q.To))
	return c.done(p)
}
