package httpapi

import (
	"bytes"
	"context"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/node/cluster"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// progressEvery is also how soon a client that has gone is noticed.
const progressEvery = 250 * time.Millisecond

var compactRoutes = []route{{"POST", "/v1/compact", (*call).compact, "", admins}}

func (c *call) compact() *problem.Problem {
	if _, p := c.body("a compaction, which takes none", 1<<20); p != nil {
		return p
	}
	host := c.service
	if !bytes.Contains(c.Request.Header.Peek(fasthttp.HeaderAccept), []byte(jsonLines)) {
		ctx, cancel := c.whileConnected()
		defer cancel()
		return c.show(host.Compact(ctx, func(string) {}))
	}
	c.streamLines(func(ctx context.Context, line func(any)) *problem.Problem {
		var doing atomic.Pointer[string]
		var done cluster.Compacted
		ended := make(chan *problem.Problem)
		go func() {
			var p *problem.Problem
			done, p = host.Compact(ctx, func(now string) { doing.Store(&now) })
			ended <- p
		}()
		for {
			select {
			case <-time.After(progressEvery):
				if now := doing.Load(); now != nil {
					line(map[string]string{"progress": *now})
				}
			case p := <-ended:
				if p == nil {
					line(done)
				}
				return p
			}
		}
	})
	return nil
}
