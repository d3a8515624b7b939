package httpapi

import (
	"maps"
	"net/url"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/connect/secret"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

var endpointRoutes = []route{
	{"GET", "/v1/endpoints", (*call).endpoints, paging, readers},
	{"PUT", "/v1/endpoints/{name}", (*call).putEndpoint, "", admins},
	{"DELETE", "/v1/endpoints/{name}", onSetting(service.DeleteEndpoint), "", admins},
}

type endpoint struct {
	Name    string   `json:"name"`
	URL     string   `json:"url"`
	Headers []string `json:"headers,omitzero"` // Only their names.
}

func endpointOf(name string, e catalog.Endpoint) endpoint {
	u, _ := url.Parse(e.URL) // It was checked when it came.
	return endpoint{name, secret.ShownURL(u), slices.Sorted(maps.Keys(e.Headers))}
}

func (c *call) endpoints() *problem.Problem {
	return listNamed(c, func(now *catalog.Catalog) map[string]catalog.Endpoint { return now.Endpoints }, endpointOf)
}

func (c *call) putEndpoint() *problem.Problem {
	definition, p := c.jsonBody()
	if p != nil {
		return p
	}
	name := c.args[0]
	after, p := service.PutEndpoint.Do(c.requests, c.service, name, definition)
	if p != nil {
		return p
	}
	return c.json(problem.OK, endpointOf(name, after.Endpoints[name]))
}
