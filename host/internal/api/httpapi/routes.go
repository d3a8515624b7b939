package httpapi

import (
	"net/url"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/host/internal/service"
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

var routes = slices.Concat(actorRoutes, tokenRoutes, monitorRoutes, consoleRoutes, openAPIRoutes, needingFeeds(versionRoutes, backupRoutes, backupScheduleRoutes, eraseRoutes, feedRoutes, watchRoutes, sourceRoutes, compactRoutes))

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

var eraseRoutes = []route{{"DELETE", "/v1/actors/{type}/{id}", onActor(service.Erase), "", admins}}

var actorRoutes = []route{
	{"POST", "/v1/actors/{type}/{id}/{command}", (*call).send, "timeout " + holding, actorSenders},
	{"POST", "/v1/batch", (*call).batch, "timeout", senders},
	{"GET", "/healthz", (*call).health, "*", anyone},
	{"GET", "/readyz", (*call).ready, "*", anyone},

	{"GET", "/v1/actors/{type}", (*call).actors, "*", typeReaders},
	{"GET", "/v1/actors/{type}/{id}", (*call).state, "seq at", actorReaders},
	{"GET", "/v1/actors/{type}/{id}/events", listOfActor(service.Events), paging, actorReaders},
	{"GET", "/v1/actors/{type}/{id}/queries/{name}", (*call).query, "*", actorUsers},
	{"GET", "/v1/actors/{type}/{id}/timers", listOfActor(service.Timers), paging, actorReaders},
	{"GET", "/v1/actors/{type}/{id}/keys/{key}", (*call).keyed, "", actorUsers},
	{"GET", "/v1/actors/{type}/{id}/mailbox", (*call).mailbox, "", actorReaders},
	{"POST", "/v1/actors/{type}/{id}/mailbox/resume", onActor(service.Resume), "", admins},
	{"POST", "/v1/actors/{type}/{id}/mailbox/skip", onActor(service.Skip), "", admins},

	{"GET", "/v1/messages/{message_id}", withMessage((*call).message), "", holders},
	{"DELETE", "/v1/messages/{message_id}", decide(service.Cancel), "", callers},
	{"POST", "/v1/messages/{message_id}/commit", decide(service.Commit), "", callers},
	{"GET", "/v1/dead-letters", (*call).deadLetters, paging + " " + filters, scopedReaders},
	{"POST", "/v1/dead-letters/redrive", disposeAll(partition.Redrive), filters, admins},
	{"POST", "/v1/dead-letters/drop", disposeAll(partition.Drop), filters, admins},
	{"POST", "/v1/dead-letters/{message_id}/redrive", withMessage((*call).redrive), "", admins},
	{"DELETE", "/v1/dead-letters/{message_id}", onMessage(service.Drop), "", admins},

	{"GET", "/v1/types", (*call).types, paging, scopedReaders},
	{"POST", "/v1/types", (*call).deploy, "force share", admins},
	{"PUT", "/v1/types/{type}/module", named((*call).deploy), "force share", admins},
	{"GET", "/v1/types/{type}", (*call).showType, "", typeReaders},
	{"PATCH", "/v1/types/{type}", (*call).patchType, "", admins},
	{"GET", "/v1/endpoints", (*call).endpoints, paging, readers},
	{"PUT", "/v1/endpoints/{name}", (*call).putEndpoint, "", admins},
	{"DELETE", "/v1/endpoints/{name}", onSetting(service.DeleteEndpoint), "", admins},

	{"GET", "/v1/cluster", (*call).cluster, "", readers},
	{"POST", "/v1/cluster/partitions/{id}/split", (*call).split, "", admins},
	{"POST", "/v1/cluster/hosts/{name}/drain", onHost(topology.Drain), "", admins},
	{"DELETE", "/v1/cluster/hosts/{name}/drain", (*call).resumeHost, "", admins},
	{"DELETE", "/v1/cluster/hosts/{name}", onHost(topology.Remove), "", admins},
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

func (c *call) route() *problem.Problem {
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
