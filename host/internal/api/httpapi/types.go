package httpapi

import (
	"bytes"
	"maps"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/connect/secret"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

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

// jsonBody returns a body that is one JSON value, other than null, which a decoder would take for {}.
func (c *call) jsonBody() ([]byte, *problem.Problem) {
	body, p := c.body("this request", catalog.MaxBody)
	if body = intake.Body(body); p == nil {
		_, p = catalog.AnyBody.Check(body)
	}
	if p == nil && string(body) == "null" {
		p = problem.New(problem.Invalid, "invalid_body", "the body is null, and must be a JSON object")
	}
	return body, p
}

// noBody refuses a body that says anything, which would otherwise be passed over. instead says where that belongs.
func (c *call) noBody(instead string) *problem.Problem {
	body, p := c.jsonBody()
	if p == nil && len(bytes.Trim(body, "{} \t\r\n")) > 0 {
		return badParameter("%s, not in the body", instead)
	}
	return p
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

// onSetting makes a change that needs only the name in the path.
func onSetting(op service.SettingOp) func(*call) *problem.Problem {
	return func(c *call) *problem.Problem {
		_, p := op.Do(c.requests, c.service, c.args[0], nil)
		return c.done(p)
	}
}
