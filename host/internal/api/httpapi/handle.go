package httpapi

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/observe/metrics"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// handle is where every request comes in, and is counted.
func (s *server) handle(ctx *fasthttp.RequestCtx) {
	c, counted := call{RequestCtx: ctx, server: s}, s.service.Engine.Metrics
	began := time.Since(counted.Started) // Half the cost of time.Now.
	if p := c.dispatch(); p != nil {
		c.refuse(p)
		c.logDenial(p)
	}
	c.finish()

	name := metrics.RouteName{Method: metrics.Other, Pattern: metrics.Other}
	if c.matched != nil {
		name = metrics.RouteName{Method: c.matched.method, Pattern: c.matched.pattern}
	}
	route := counted.Routes.Of(name)
	route.Statuses[min(c.Response.StatusCode(), len(route.Statuses)-1)].Add(1)
	route.Latency.Observe(int64(time.Since(counted.Started) - began))
}

// dispatch finds the route, checks who is calling, and runs the handler.
func (c *call) dispatch() *problem.Problem {
	if answered, p := c.checkOrigin(); answered || p != nil {
		return p
	}
	path, method := string(c.URI().PathOriginal()), c.Method()
	if c.IsHead() {
		method = []byte(fasthttp.MethodGet)
	}
	i := slices.IndexFunc(routes, func(r route) bool {
		c.args = [3]string{}
		return r.method == string(method) && r.match(path, &c.args)
	})
	if i >= 0 {
		c.matched = &routes[i]
	}
	r := c.matched
	if r == nil || !r.who.open {
		if p := c.identify(); p != nil {
			return p
		}
	}
	if r == nil {
		return c.noRoute(path)
	}
	for n, arg := range c.args {
		var err error
		if c.args[n], err = url.PathUnescape(arg); err != nil {
			return problem.New(problem.Invalid, "invalid_path", "the path is not percent-encoded: %v; write a %% as %%25", err)
		}
		// A browser folds dots out of a path, even encoded ones. No id holds this byte, which is not UTF-8.
		if a := c.args[n]; a == "\xff." || a == "\xff.." {
			c.args[n] = a[1:]
		}
	}
	if r.who.open {
		return c.run(r)
	}
	p := c.guarded(r)
	if r.who.adminsOnly() && r.method != fasthttp.MethodGet {
		c.audit(r, p)
	}
	return p
}

func (c *call) run(r *route) *problem.Problem {
	if p := c.checkParameters(r.parameters); p != nil {
		return p
	}
	return r.handle(c)
}

func (c *call) noRoute(path string) *problem.Problem {
	var allowed, known []string
	for _, r := range routes {
		if known = append(known, r.method+" "+r.pattern); r.match(path, &c.args) {
			allowed = append(allowed, r.method)
		}
	}
	if allowed == nil {
		return problem.NoSuch("unknown_route", "route", string(c.Method())+" "+path, known)
	}
	methods := strings.Join(allowed, ", ")
	c.Response.Header.Set(fasthttp.HeaderAllow, methods)
	return problem.New(fasthttp.StatusMethodNotAllowed, "wrong_method", "this path takes %s, not %q", methods, c.Method())
}
