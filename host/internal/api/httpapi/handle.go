package httpapi

import (
	"time"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/observe/metrics"
)

func (s *server) handle(ctx *fasthttp.RequestCtx) {
	c, counted := call{RequestCtx: ctx, server: s}, s.service.Engine.Metrics
	began := time.Since(counted.Started) // Half the cost of time.Now.
	if p := c.route(); p != nil {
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
