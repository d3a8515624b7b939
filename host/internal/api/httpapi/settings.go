package httpapi

import (
	"bytes"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

// jsonBody returns a body that is one JSON value, other than null, which a decoder would take for {}.
func (c *call) jsonBody() ([]byte, *problem.Problem) {
	body, p := c.body("this request", catalog.MaxBody)
	if body = intake.Body(body); p == nil {
		_, p = catalog.AnyBody.Check(body)
	}
	if p == nil && string(body) == "null" {
		p = problem.New(problem.Invalid, "invalid_body", "the body is null, and must be a JSON object")
	}
	return body, p
}

// noBody refuses a body that says anything, which would otherwise be passed over. instead says where that belongs.
func (c *call) noBody(instead string) *problem.Problem {
	body, p := c.jsonBody()
	if p == nil && len(bytes.Trim(body, "{} \t\r\n")) > 0 {
		return badParameter("%s, not in the body", instead)
	}
	return p
}

// onSetting makes a change that needs only the name in the path.
func onSetting(op service.SettingOp) func(*call) *problem.Problem {
	return func(c *call) *problem.Problem {
		_, p := op.Do(c.requests, c.service, c.args[0], nil)
		return c.done(p)
	}
}

// showPut answers a PUT with what it has made or replaced.
func (c *call) showPut(value any, made bool, p *problem.Problem) *problem.Problem {
	if made {
		return c.json(fasthttp.StatusCreated, value)
	}
	return c.show(value, p)
}
