package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/history"
)

// client does one thing at a time. It always tries its home first, however that host fares.
type client struct {
	*load
	home *member
	r    *rand.Rand
}

type request struct {
	method, path, body string
	options            []Option
	waits              bool // It takes ?timeout=.
	slow               bool // Even a hasty client waits for it.
}

func ask(path, body string) request {
	return request{method: "POST", path: path, body: body, waits: true}
}

func tell(path, body string) request {
	return request{method: "POST", path: path, body: body, options: []Option{Async}}
}

func plain(method, path, body string) request { return request{method: method, path: path, body: body} }

// outcome is a request's last answer, and the span in which it may have taken effect.
type outcome struct {
	Response
	via        *member
	fate       history.Fate
	call, done time.Time
}

func (o outcome) String() string {
	return fmt.Sprintf("%s via %s: %s", o.done.Format("15:04:05.000"), o.via, o.Response)
}

// try sends a request once. Retries wait longer, so that a slow machine still gets through.
func (c *client) try(via *member, req request, retries int) outcome {
	const grace = 500 * time.Millisecond
	wait := Patience
	if c.temper == hasty && !req.slow {
		wait = time.Duration(1+c.r.IntN(6)+retries) * (longestWait - grace) / 6
	}
	ctx, cancel := context.WithTimeout(c.ctx, wait+grace)
	defer cancel()
	options := append(slices.Clip(req.options), Until(ctx))
	if req.waits && c.temper == hasty {
		options = append(options, Param("timeout", wait.String()))
	}
	o := outcome{via: via, call: time.Now()}
	o.Response = via.Try(req.method, req.path, req.body, options...)
	o.done, o.fate = time.Now(), history.FateOf(o.Status)
	return o
}

// insist repeats a request that has keys at one host after another, until it is settled.
func (c *client) insist(req request) outcome {
	var open time.Time // The first try that was not refused.
	for retries := 0; ; retries++ {
		o := c.try(c.hosts[(slices.Index(c.hosts, c.home)+retries)%len(c.hosts)], req, min(retries/len(c.hosts), 20))
		if req.path == "/v1/batch" && o.Status == 200 {
			if lines := o.Answers(); slices.ContainsFunc(Statuses(lines), Unsettled) {
				o.Response = lines[slices.IndexFunc(Statuses(lines), Unsettled)]
			}
		}
		if open.IsZero() && (o.fate != history.Refused || !Unsettled(o.Status)) {
			open = o.call
		}
		if !open.IsZero() {
			o.call = open
		}
		if !Unsettled(o.Status) {
			return o
		}
		if c.ctx.Err() != nil {
			o.fate = history.Unknown
			return o
		}
		if o.Status != 0 {
			c.record(func() { c.refusals = append(c.refusals, o.String()) })
		}
		time.Sleep(writePause)
	}
}

func (c *client) keyed(req request) request {
	req.options = append(req.options, Key(c.id(c.serial.Add(1))))
	return req
}

// expect records a surprise, unless the answer has one of the statuses or is a fault's doing.
func (c *client) expect(o outcome, statuses ...int) {
	if !Unsettled(o.Status) && !slices.Contains(statuses, o.Status) {
		c.surprise("%s", o)
	}
}

func (c *client) surprise(format string, args ...any) {
	c.record(func() { c.surprises = append(c.surprises, fmt.Sprintf(format, args...)) })
}

func (c *client) parse(o outcome, into any) {
	if err := json.Unmarshal([]byte(o.Body), into); err != nil {
		c.surprise("%s: %v", o, err)
	}
}
