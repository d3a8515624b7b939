package httpapi

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

const maxConditions = 32

// conditions reads the parameters where.FIELD, and refuses any but those and the others.
func (c *call) conditions(others string) (where []partition.Condition, _ *problem.Problem) {
	for name, value := range c.QueryArgs().All() {
		path, isCondition := strings.CutPrefix(string(name), "where.")
		switch {
		case isCondition && len(where) == maxConditions:
			return nil, badParameter("a search may have %d conditions", maxConditions)
		case isCondition:
			where = append(where, partition.Condition{Field: path, Value: string(value)})
		case !slices.Contains(strings.Fields(others), path):
			return nil, badParameter("this request takes no parameter %.100q; it takes %q", name, strings.Fields(others+" where.FIELD"))
		case len(c.QueryArgs().PeekMultiBytes(name)) > 1:
			return nil, repeatedParameter(name)
		}
	}
	return where, nil
}

var actorStatuses = []string{"idle", "busy", "retrying", "stopped", "undeployed"}

func (c *call) criteria() (q service.Criteria, p *problem.Problem) {
	if q.Prefix, _ = c.parameter("prefix"); !utf8.ValidString(q.Prefix) {
		return q, badParameter("prefix is %.100q, and must be UTF-8, as ids are", q.Prefix)
	}
	if text, given := c.parameter("status"); given {
		q.Statuses = strings.Split(text, ",")
		if len(q.Statuses) > len(actorStatuses) || slices.ContainsFunc(q.Statuses, func(s string) bool { return !slices.Contains(actorStatuses, s) }) {
			return q, badParameter("status is %.100q, and must be some of %s, with commas between", text, strings.Join(actorStatuses, ", "))
		}
	}
	q.Where, p = c.conditions(paging + " prefix status")
	return q, p
}

func (c *call) actors() *problem.Problem {
	criteria, p := c.criteria()
	if p != nil {
		return p
	}
	return list(c, func(paging service.Paging) (view.Page[view.Actor], *problem.Problem) {
		return c.service.Search(c.requests, c.args[0], criteria, paging)
	})
}

func (c *call) count() *problem.Problem {
	where, p := c.conditions("")
	if p != nil {
		return p
	}
	n, p := c.service.Count(c.requests, c.args[0], where)
	return c.show(map[string]uint64{"count": n}, p)
}
