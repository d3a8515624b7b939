package httpapi

import (
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
	"github.com/wasmactor/wasmactor/host/internal/service/source"
)

var sourceRoutes = []route{
	{"GET", "/v1/sources", (*call).sources, paging, readers},
	{"GET", "/v1/sources/{name}", (*call).showSource, "", readers},
	{"PUT", "/v1/sources/{name}", (*call).putSource, "", admins},
	{"POST", "/v1/sources/{name}/pause", onSetting(service.PauseSource), "", admins},
	{"POST", "/v1/sources/{name}/resume", onSetting(service.ResumeSource), "", admins},
	{"DELETE", "/v1/sources/{name}", onSetting(service.DeleteSource), "", admins},
}

// sourceLine is looked up in the background, so that a list waits only as long as for its slowest broker.
type sourceLine struct{ view func() source.View }

func (l sourceLine) MarshalJSON() ([]byte, error) { return json.Marshal(l.view(), asWritten) }

func (c *call) sources() *problem.Problem {
	ctx, host := c.requests, c.service
	return listNamed(c, func(now *catalog.Catalog) map[string][]byte { return now.Sources }, func(name string, setting []byte) sourceLine {
		view := sync.OnceValue(func() source.View { return source.Describe(ctx, host, name, setting) })
		go view()
		return sourceLine{view}
	})
}

func (c *call) showSource() *problem.Problem {
	now, p := c.service.CurrentCatalog(c.requests)
	if p != nil {
		return p
	}
	setting, p := now.Source(c.args[0])
	if p != nil {
		return p
	}
	return c.json(problem.OK, source.Describe(c.requests, c.service, c.args[0], setting))
}

func (c *call) putSource() *problem.Problem {
	definition, p := c.jsonBody()
	if p != nil {
		return p
	}
	return c.showPut(source.Put(c.requests, c.service, c.args[0], definition))
}
