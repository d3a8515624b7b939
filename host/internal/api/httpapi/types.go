package httpapi

import (
	"maps"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

var typeRoutes = []route{
	{"GET", "/v1/types", (*call).types, paging, scopedReaders},
	{"POST", "/v1/types", (*call).deploy, "force share", admins},
	{"PUT", "/v1/types/{type}/module", named((*call).deploy), "force share", admins},
	{"GET", "/v1/types/{type}", (*call).showType, "", typeReaders},
	{"PATCH", "/v1/types/{type}", (*call).patchType, "", admins},
}

type version struct {
	Type    string  `json:"type"`
	Version uint32  `json:"version"`
	SHA256  string  `json:"sha256"`
	Share   float64 `json:"share,omitzero"` // Of one that is being rolled out.
}

func versionOf(_ string, t *catalog.Type) version { return version{t.Name, t.Version, t.SHA256, 0} }

// named keeps an empty name from passing for "the type that the module declares".
func named(handle func(*call) *problem.Problem) func(*call) *problem.Problem {
	return func(c *call) *problem.Problem {
		if err := catalog.CheckName("type", c.args[0]); err != nil {
			return problem.New(problem.Invalid, "invalid_name", "%v", err)
		}
		return handle(c)
	}
}

func (c *call) deploy() *problem.Problem {
	how, p := c.deploying()
	if p != nil {
		return p
	}
	wasm, p := c.body("a module", engine.MaxModule)
	if p != nil {
		return p
	}
	d, p := c.service.Deploy(c.requests, c.args[0], wasm, how)
	if d.Changed {
		return c.deployed(fasthttp.StatusCreated, d, p)
	}
	return c.deployed(problem.OK, d, p)
}

func (c *call) types() *problem.Problem {
	return listNamed(c, func(now *catalog.Catalog) map[string]*catalog.Type {
		known := maps.Clone(now.Types)
		maps.DeleteFunc(known, func(name string, _ *catalog.Type) bool { return !c.caller.Knows(name) })
		return known
	}, versionOf)
}

func (c *call) showType() *problem.Problem {
	t, p := c.service.Type(c.requests, c.args[0])
	if p != nil {
		return p
	}
	return c.describe(t)
}

func (c *call) describe(t *catalog.Type) *problem.Problem {
	var rollout *version
	if t.Next != nil {
		rollout = &version{t.Name, t.Next.Version, t.Next.SHA256, t.Rollout.Share}
	}
	return c.json(problem.OK, struct {
		version
		Rollout *version `json:"rollout,omitzero"`
		catalog.Settings
		Commands map[string]*catalog.Handler `json:"commands"`
		Events   map[string]*catalog.Handler `json:"events"`
		Queries  map[string]*catalog.Handler `json:"queries"`
		State    jsontext.Value              `json:"state,omitzero"`
	}{versionOf("", t), rollout, t.Settings, t.Manifest.Commands, t.Manifest.Events, t.Manifest.Queries, t.Manifest.State})
}

func (c *call) patchType() *problem.Problem {
	patch, p := c.jsonBody()
	if p != nil {
		return p
	}
	after, p := service.PatchType.Do(c.requests, c.service, c.args[0], patch)
	if p != nil {
		return p
	}
	c.noted = jsontext.Value(patch)
	return c.describe(after.Types[c.args[0]])
}
