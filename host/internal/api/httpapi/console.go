package httpapi

import (
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/api/console"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

var consoleRoutes = []route{
	{"GET", "/v1/actors/{type}/{id}/logs", listOfActor(service.Logs), paging, actorReaders},

	{"GET", "/", func(c *call) *problem.Problem { return c.consoleFile(console.Page) }, "*", anyone},
	{"GET", "/console/{file}", func(c *call) *problem.Problem { return c.consoleFile(c.args[0]) }, "*", anyone},
	{"GET", "/console/pages/{file}", func(c *call) *problem.Problem { return c.consoleFile("pages/" + c.args[0]) }, "*", anyone},
}

func (c *call) consoleFile(name string) *problem.Problem {
	content, mediaType, found := console.File(name)
	if !found {
		return problem.New(problem.NotFound, "unknown_route", "the console has no file %.100q; its page is at /", name)
	}
	tag, header := fmt.Sprintf(`"%x"`, xxhash.Sum64(content)), &c.Response.Header
	header.Set(fasthttp.HeaderContentSecurityPolicy, console.Policy)
	header.Set(fasthttp.HeaderXContentTypeOptions, "nosniff")
	header.Set(fasthttp.HeaderReferrerPolicy, "no-referrer")
	header.Set(fasthttp.HeaderCacheControl, "no-cache") // So that an upgrade shows at once.
	header.Set(fasthttp.HeaderETag, tag)
	if strings.Contains(string(c.Request.Header.Peek(fasthttp.HeaderIfNoneMatch)), tag) {
		c.SetStatusCode(fasthttp.StatusNotModified)
	} else {
		write(c.RequestCtx, problem.OK, mediaType, content)
	}
	return nil
}
