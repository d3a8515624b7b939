package httpapi

import (
	"github.com/wasmactor/wasmactor/host/internal/api/openapi"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

var openAPIRoutes = []route{
	{"GET", "/openapi.json", (*call).openAPI, "*", anyone},
	{"GET", "/v1/types/{type}/openapi.json", (*call).typeOpenAPI, "", typeReaders},
}

func (c *call) openAPI() *problem.Problem { return c.raw(problem.OK, openapi.Document()) }

func (c *call) typeOpenAPI() *problem.Problem {
	t, p := c.service.Type(c.requests, c.args[0])
	if p != nil {
		return p
	}
	document, err := openapi.ForType(t)
	if err != nil {
		return problem.New(problem.Failed, "unprintable", "the type's schemas cannot be written as JSON: %v", err)
	}
	return c.raw(problem.OK, document)
}
