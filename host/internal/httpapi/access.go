package httpapi

import (
	"bytes"
	"crypto/subtle"
	"net/netip"
	"net/url"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/problem"
)

// Access says who may call.
type Access struct {
	Token string
	// LoopbackOnly refuses requests that a page from elsewhere made a local browser send.
	LoopbackOnly bool
}

func (c *call) checkOrigin() *problem.Problem {
	if !c.access.LoopbackOnly {
		return nil
	}
	if host := string(c.Request.Header.Host()); !isLoopback("//" + host) {
		return problem.New(problem.Forbidden, "not_loopback", "this host has no token, so it answers only to localhost, not to %q", host)
	}
	if origin := string(c.Request.Header.Peek("Origin")); origin != "" && !isLoopback(origin) {
		return problem.New(problem.Forbidden, "not_loopback", "this host has no token, so it answers only pages from localhost, not from %q", origin)
	}
	return nil
}

func isLoopback(location string) bool {
	u, err := url.Parse(location)
	if err != nil || u.User != nil {
		return false
	}
	ip, err := netip.ParseAddr(u.Hostname())
	return err == nil && ip.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

// tokenParameter is for watches alone, where a browser can set no header. Elsewhere it would only put tokens into logs.
const tokenParameter = "access_token"

func (c *call) token() (token []byte, inHeader bool) {
	if scheme, token, _ := bytes.Cut(c.Request.Header.Peek(fasthttp.HeaderAuthorization), []byte{' '}); bytes.EqualFold(scheme, []byte("Bearer")) {
		return bytes.TrimSpace(token), true
	}
	return c.QueryArgs().Peek(tokenParameter), false
}

// owns reports whether a token is this host's, or none is needed. That holds for as long as the host runs.
func (a Access) owns(token []byte) bool {
	return a.Token == "" || subtle.ConstantTimeCompare(token, []byte(a.Token)) == 1
}

func (c *call) checkToken() *problem.Problem {
	if c.access.Token == "" {
		return nil
	}
	if token, inHeader := c.token(); inHeader || c.QueryArgs().Has(tokenParameter) && c.isWatch() {
		if c.access.owns(token) {
			return nil
		}
		if admitted, known := c.service.Admits(token); admitted {
			return nil
		} else if !known {
			return problem.New(problem.Unavailable, "unavailable", "the host has not joined its cluster yet, so it knows no token but its own; its log says why")
		}
	}
	c.Response.Header.Set(fasthttp.HeaderWWWAuthenticate, "Bearer")
	return problem.New(fasthttp.StatusUnauthorized, "unauthorized",
		"the request has no valid token; send the header Authorization: Bearer TOKEN, with the host's WASMACTOR_ADMIN_TOKEN or the admin.token in its data directory")
}

// lasting returns a check for a stream to repeat, since another host's token may be replaced while it is open.
func (c *call) lasting() func() *problem.Problem {
	token, _ := c.token()
	if c.access.owns(token) {
		return func() *problem.Problem { return nil }
	}
	server, kept := c.server, bytes.Clone(token)
	return func() *problem.Problem {
		if admitted, known := server.service.Admits(kept); admitted || !known {
			return nil
		}
		return problem.New(fasthttp.StatusUnauthorized, "unauthorized", "the token that this stream was opened with no longer holds; connect again with a current one")
	}
}
