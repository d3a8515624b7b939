package httpapi

import (
	"cmp"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/schedule"
)

const (
	// maxBuffered bounds the large bodies held at once, over all connections.
	maxBuffered = 512 << 20
	largeBody   = 64 << 10
	// maxDiscard is how much of a refused body is read, so that its sender
	// sees the answer and not a reset connection.
	maxDiscard = 256 << 20

	defaultLimit = 100
	maxLimit     = 10_000
)

// call is one request.
type call struct {
	*fasthttp.RequestCtx
	*server
	args     [3]string // From the path, decoded.
	reserved int64     // Its share of server.buffered.
	read     bool
}

func (c *call) actor() abi.Address { return abi.Address{Type: c.args[0], ID: c.args[1]} }

// body returns the request's body, in memory that the caller may keep.
func (c *call) body(what string, limit int) (body []byte, _ *problem.Problem) {
	tooLarge := func() *problem.Problem {
		return problem.New(problem.TooLarge, "too_large", "the body is over the limit of %d MiB for %s; send less at a time", limit>>20, what)
	}
	stream, size := c.RequestBodyStream(), c.Request.Header.ContentLength()
	var err error
	switch {
	case len(c.Request.Header.ContentEncoding()) > 0 && !strings.EqualFold(string(c.Request.Header.ContentEncoding()), "identity"):
		return nil, problem.New(fasthttp.StatusUnsupportedMediaType, "unsupported_encoding", "the body has a Content-Encoding; send it uncompressed")
	case size > limit:
		return nil, tooLarge()
	case stream == nil:
	case size > largeBody && !c.reserve(size), size == chunked && !c.reserve(limit):
		return nil, problem.New(problem.Overloaded, "overloaded", "the host is receiving too many large bodies; nothing was accepted, so try again shortly")
	case size >= 0:
		body = make([]byte, size)
		_, err = io.ReadFull(stream, body)
	default:
		if body, err = io.ReadAll(io.LimitReader(stream, int64(limit)+1)); len(body) > limit {
			return nil, tooLarge()
		}
		c.buffered.Add(int64(len(body)) - c.reserved)
		c.reserved = int64(len(body))
	}
	if c.read = true; err != nil {
		c.SetConnectionClose()
		return nil, problem.New(problem.Invalid, "incomplete_body", "the body did not arrive whole: %v; nothing was accepted", err)
	}
	return body, nil
}

// chunked is fasthttp's length for a body that does not state one.
const chunked = -1

func (c *call) reserve(size int) bool {
	c.reserved = int64(size)
	return c.buffered.Add(c.reserved) <= maxBuffered
}

func (c *call) finish() {
	if c.reserved != 0 {
		c.buffered.Add(-c.reserved)
	}
	if stream := c.RequestBodyStream(); stream != nil && !c.read {
		_, _ = io.CopyN(io.Discard, stream, maxDiscard) // If any is left, the server closes the connection.
	}
}

func badParameter(format string, args ...any) *problem.Problem {
	return problem.New(problem.Invalid, "invalid_parameter", format, args...)
}

func (c *call) parameter(name string) (value string, given bool) {
	return string(c.QueryArgs().Peek(name)), c.QueryArgs().Has(name)
}

// flag is true for a parameter with no value.
func (c *call) flag(name string) (bool, *problem.Problem) {
	text, given := c.parameter(name)
	on, err := strconv.ParseBool(cmp.Or(text, "true"))
	if err != nil {
		return false, badParameter("%s is %.100q, and must be true or false", name, text)
	}
	return given && on, nil
}

// duration leaves *d as it is unless the parameter is given.
func (c *call) duration(name string, d *time.Duration, least time.Duration) *problem.Problem {
	text, given := c.parameter(name)
	if !given {
		return nil
	}
	var err error
	if *d, err = schedule.ParseDuration(text); err != nil {
		return badParameter("%s: %v", name, err)
	}
	if *d < least {
		return badParameter("%s is %s, and must be at least %s", name, *d, least)
	}
	return nil
}

func parseTime(text string) (time.Time, *problem.Problem) {
	t, err := schedule.ParseTime(text)
	if err != nil {
		return t, badParameter("at: %v", err)
	}
	return t, nil
}

func (c *call) limit(name string) (int, *problem.Problem) {
	text, given := c.parameter(name)
	if !given {
		return defaultLimit, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, badParameter("%s is %.100q, and must be a whole number from 1", name, text)
	}
	return min(n, maxLimit), nil
}
