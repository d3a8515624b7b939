package httpapi

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// Guests' JSON passes through as they wrote it.
var asWritten = json.JoinOptions(jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

func documentOf(p *problem.Problem) []byte { return p.Document(fasthttp.StatusMessage(p.Status)) }

func writeProblem(ctx *fasthttp.RequestCtx, p *problem.Problem) {
	if p.Status == problem.Overloaded || p.Status == problem.Unavailable {
		ctx.Response.Header.Set(fasthttp.HeaderRetryAfter, "1")
	}
	write(ctx, p.Status, "application/problem+json", documentOf(p))
}

func write(ctx *fasthttp.RequestCtx, status int, contentType string, body []byte) {
	ctx.SetStatusCode(status)
	ctx.SetContentType(contentType)
	ctx.Response.SetBodyRaw(body)
}

func (c *call) raw(status int, body []byte) *problem.Problem {
	write(c.RequestCtx, status, "application/json", body)
	return nil
}

func (c *call) json(status int, value any) *problem.Problem {
	body, err := json.Marshal(value, asWritten)
	if err != nil {
		return problem.New(problem.Failed, "unprintable", "the answer cannot be written as JSON: %v", err)
	}
	return c.raw(status, body)
}

// show answers 200 with a value, unless there was a problem.
func (c *call) show(value any, p *problem.Problem) *problem.Problem {
	if p != nil {
		return p
	}
	return c.json(problem.OK, value)
}

// done answers 204, unless there was a problem.
func (c *call) done(p *problem.Problem) *problem.Problem {
	c.SetStatusCode(fasthttp.StatusNoContent)
	return p
}
