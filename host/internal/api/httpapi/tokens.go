package httpapi

import (
	"fmt"
	"slices"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

var tokenRoutes = []route{
	{"POST", "/v1/tokens", (*call).issueToken, "", admins},
	{"GET", "/v1/tokens", (*call).tokens, paging, admins},
	{"DELETE", "/v1/tokens/{id}", (*call).revokeToken, "", admins},
	{"GET", "/v1/whoami", (*call).whoami, "", holders},
	{"GET", "/v1/audit", (*call).auditTrail, paging, admins},
}

func (c *call) issueToken() *problem.Problem {
	request, p := c.jsonBody()
	if p != nil {
		return p
	}
	issued, p := c.service.IssueToken(c.requests, request)
	if p != nil {
		return p
	}
	c.noted = outline(issued.Token)
	c.Response.Header.Set(fasthttp.HeaderCacheControl, "no-store")
	return c.json(fasthttp.StatusCreated, issued)
}

// outline is a token for the audit trail, which holds no actor's id and no long list.
func outline(t access.Token) access.Token {
	const most = 10
	t.IDs = slices.Clone(t.IDs)
	for i, id := range t.IDs {
		t.IDs[i] = digest(id)
	}
	for _, list := range []*[]string{&t.Types, &t.IDs, &t.Topics, &t.Subscriptions, &t.Endpoints} {
		if more := len(*list) - most; more > 0 {
			*list = append((*list)[:most:most], fmt.Sprintf("and %d more", more))
		}
	}
	return t
}

func (c *call) tokens() *problem.Problem {
	return listNamed(c, func(now *catalog.Catalog) map[string]*access.Token {
		return c.service.Tokens.List(now, c.service.Engine.Now())
	},
		func(_ string, t *access.Token) *access.Token { return t })
}

func (c *call) revokeToken() *problem.Problem {
	revoked, p := c.service.RevokeToken(c.requests, c.args[0])
	c.noted = outline(revoked)
	return c.done(p)
}

func (c *call) whoami() *problem.Problem { return c.json(problem.OK, &c.caller.Token) }
