package httpapi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
)

const (
	defaultLimit = 100
	maxLimit     = 10_000
)

func (c *call) checkParameters(allowed string) *problem.Problem {
	if allowed == "*" || len(c.URI().QueryString()) == 0 {
		return nil
	}
	names := strings.Fields(allowed)
	for name := range c.QueryArgs().All() {
		if !slices.Contains(names, string(name)) {
			return badParameter("this request takes no parameter %q; it takes %q", name, names)
		}
		if len(c.QueryArgs().PeekMultiBytes(name)) > 1 {
			return repeatedParameter(name)
		}
	}
	return nil
}

func repeatedParameter(name []byte) *problem.Problem {
	return badParameter("the parameter %s is given more than once; give it one value", name)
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
