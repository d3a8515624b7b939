package httpapi

import (
	"cmp"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
)

const (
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
	caller   *access.Caller // Nil on a route that needs no token.
	matched  *route         // Nil if none fits.
	staying  bool
	noted    any // The detail of its audit record.
}

func (c *call) actor() abi.Address { return abi.Address{Type: c.args[0], ID: c.args[1]} }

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
