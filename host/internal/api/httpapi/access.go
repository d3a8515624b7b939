package httpapi

import (
	"bytes"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// Access says who may call.
type Access struct {
	Token  string
	Issuer *access.Issuer // Nil for none.
	// LoopbackOnly refuses requests that a page from elsewhere made a local browser send.
	LoopbackOnly bool
	Origins      Origins
}

// tokenParameter is for watches alone, where a browser can set no header. Elsewhere it would only put tokens into logs.
const tokenParameter = "access_token"

func (c *call) token() []byte {
	if scheme, token, _ := bytes.Cut(c.Request.Header.Peek(fasthttp.HeaderAuthorization), []byte{' '}); bytes.EqualFold(scheme, []byte("Bearer")) {
		return bytes.TrimSpace(token)
	}
	if c.QueryArgs().Has(tokenParameter) && c.isWatch() {
		return c.QueryArgs().Peek(tokenParameter)
	}
	return nil
}

func (c *call) identify() (p *problem.Problem) {
	c.service.AwaitStart()
	if c.caller, p = c.verifier.Identify(c.requests, c.token()); p == nil {
		return c.seat()
	} else if p.Status == fasthttp.StatusUnauthorized {
		c.Response.Header.Set(fasthttp.HeaderWWWAuthenticate, "Bearer")
	}
	return p
}

// guarded runs a route's handler within its caller's scope and quotas.
func (c *call) guarded(r *route) *problem.Problem {
	if p := r.who.admit(c); p != nil {
		return p
	}
	if p := c.caller.Enter(); p != nil {
		return p
	}
	defer func() {
		if !c.staying {
			c.caller.Leave()
		}
	}()
	return c.run(r)
}

// stay keeps a request that outlasts its handler among its caller's open ones, until leave.
func (c *call) stay() (leave func()) {
	c.staying = true
	return c.caller.Leave
}

// logDenial tells an operator who is locked out. The path stays out of it, since it may hold anything.
func (c *call) logDenial(p *problem.Problem) {
	if p.Status != fasthttp.StatusUnauthorized && p.Code != "forbidden" && p.Code != "quota_exceeded" || !c.denials.Allow() {
		return
	}
	args := []any{"status", p.Status, "code", p.Code, "from", c.RemoteIP().String()}
	if c.matched != nil {
		args = append(args, "method", c.matched.method, "route", c.matched.pattern)
	}
	if c.caller != nil {
		args = append(args, "who", c.caller.Name)
	} else {
		args = append(args, "cause", p.Detail)
	}
	c.log.Info("a caller was refused", args...)
}
