package httpapi

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/machine"
)

// Origins are those whose pages may call from a browser. No cookie counts, so a page has only what its token gives it.
type Origins []string

const anyOrigin = "*"

// ParseOrigins spells origins as browsers do.
func ParseOrigins(given []string) (all Origins, _ error) {
	for _, text := range given {
		origin := strings.ToLower(strings.TrimSuffix(strings.TrimSpace(text), "/"))
		u, err := url.Parse(origin)
		if origin != anyOrigin && (err != nil || u.Host == "" || origin != u.Scheme+"://"+u.Host || strings.Contains(origin, anyOrigin)) {
			return nil, fmt.Errorf("%q is not an origin; give a scheme and a host with no path, such as https://shop.example, or * for all", text)
		}
		all = append(all, strings.TrimSuffix(origin, map[string]string{"http": ":80", "https": ":443"}[u.Scheme]))
	}
	return all, nil
}

func isLoopback(location string) bool {
	u, err := url.Parse(location)
	return err == nil && u.User == nil && machine.IsLoopback(u.Hostname())
}

// checkOrigin lets a page that is allowed read the answer, and answers the question that its browser asks first.
func (c *call) checkOrigin() (answered bool, _ *problem.Problem) {
	origin, listed := string(c.Request.Header.Peek(fasthttp.HeaderOrigin)), c.access.Origins
	if c.access.LoopbackOnly {
		if host := string(c.Request.Header.Host()); !isLoopback("//" + host) {
			return false, problem.New(problem.Forbidden, "not_loopback", "this host has no token, so it answers only to localhost, not to %q", host)
		}
		if origin != "" && !isLoopback(origin) {
			return false, problem.New(problem.Forbidden, "not_loopback", "this host has no token, so it answers only pages from localhost, not from %q", origin)
		}
	}
	answer := &c.Response.Header
	if len(listed) > 0 {
		answer.Add(fasthttp.HeaderVary, fasthttp.HeaderOrigin)
	}
	if origin == "" {
		return false, nil
	}
	asksFirst := c.IsOptions() && len(c.Request.Header.Peek(fasthttp.HeaderAccessControlRequestMethod)) > 0
	if !c.access.LoopbackOnly && !slices.Contains(listed, origin) && !slices.Contains(listed, anyOrigin) {
		// A browser lets any page open a WebSocket, and leaves the refusal to us.
		_, from, _ := strings.Cut(origin, "://")
		if asksFirst || len(listed) > 0 && c.isWatch() && !strings.EqualFold(from, string(c.Request.Header.Host())) {
			return false, problem.New(problem.Forbidden, "origin_not_allowed", "pages from %.200q may not call this host; add that to --cors-origins", origin)
		}
		return false, nil
	}
	answer.Set(fasthttp.HeaderAccessControlAllowOrigin, origin)
	answer.Set(fasthttp.HeaderAccessControlExposeHeaders, "Message-Id, Location, Retry-After, Preference-Applied")
	if asksFirst {
		answer.Set(fasthttp.HeaderAccessControlAllowMethods, "GET, POST, PUT, PATCH, DELETE")
		answer.Set(fasthttp.HeaderAccessControlAllowHeaders, "Authorization, Content-Type, Idempotency-Key, Prefer, Last-Event-ID, Cache-Control, traceparent, tracestate")
		answer.Set(fasthttp.HeaderAccessControlMaxAge, "600")
		c.SetStatusCode(fasthttp.StatusNoContent)
	}
	return asksFirst, nil
}

// allowPages opens a watch to every page, unless some are listed.
func (c *call) allowPages() {
	if len(c.access.Origins) == 0 {
		c.Response.Header.Set(fasthttp.HeaderAccessControlAllowOrigin, anyOrigin)
	}
}
