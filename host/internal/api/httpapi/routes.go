package httpapi

import (
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

type route struct {
	method, pattern string
	handle          func(*call) *problem.Problem
	// parameters are all that the query string may hold, since a misspelt
	// delay or filter must not pass for none. "*" leaves them to the handler.
	parameters string
	who        audience
}

const (
	paging  = "limit cursor"
	holding = "delay at prepare check check_after"
	filters = "type id command code"
)

// routes are tried in order, so commands come first. Each list stands beside its handlers.
var routes = slices.Concat(
	commandRoutes, healthRoutes, actorRoutes, messageRoutes, typeRoutes, endpointRoutes, clusterRoutes,
	tokenRoutes, monitorRoutes, consoleRoutes, openAPIRoutes,
	needingFeeds(versionRoutes, backupRoutes, backupScheduleRoutes, eraseRoutes, feedRoutes, watchRoutes, sourceRoutes, compactRoutes),
)

// needingFeeds refuses these routes while a cluster's data is of a format that has no feeds.
func needingFeeds(lists ...[]route) []route {
	all := slices.Concat(lists...)
	for i, r := range all {
		all[i].handle = func(c *call) *problem.Problem {
			if p := c.service.NeedFeeds(); p != nil {
				return p
			}
			return r.handle(c)
		}
	}
	return all
}

// match splits the path before anything is decoded, so an id may hold "/" or be "..".
func (r *route) match(path string, args *[3]string) bool {
	pattern, n := r.pattern, 0
	for {
		literal, rest, isArg := strings.Cut(pattern, "{")
		var ok bool
		if path, ok = strings.CutPrefix(path, literal); !ok || !isArg {
			return ok && path == ""
		}
		_, pattern, _ = strings.Cut(rest, "}")
		end := strings.IndexByte(path, '/')
		if end < 0 {
			end = len(path)
		}
		args[n], path = path[:end], path[end:]
		n++
	}
}
