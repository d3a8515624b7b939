package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
)

// Deployment is the current module of a type.
type Deployment struct {
	Type    string  `json:"type"`
	Version uint32  `json:"version"`
	SHA256  string  `json:"sha256"`
	Share   float64 `json:"share,omitempty"` // Of the actors, in percent, if it is being rolled out.
}

// Type is a deployed type and what its module declares.
type Type struct {
	Deployment
	Commands map[string]Declaration `json:"commands"`
	Events   map[string]Declaration `json:"events"`
	Queries  map[string]Declaration `json:"queries"`
	// Document is the host's whole answer, which also holds the settings.
	Document json.RawMessage `json:"-"`
}

// Declaration describes a command, an event or a query by JSON Schemas.
type Declaration struct {
	Schema  json.RawMessage `json:"schema"`
	Reply   json.RawMessage `json:"reply,omitempty"`
	Private bool            `json:"private,omitempty"` // Only actors may send it.
}

// Deploy uploads a module. An empty typeName means the type that it declares.
func (c *Client) Deploy(ctx context.Context, typeName string, wasm []byte) (Deployment, error) {
	return c.DeployWith(ctx, typeName, wasm, Deploying{})
}

// DeployWith is [Client.Deploy] by force, or to a share of the actors.
func (c *Client) DeployWith(ctx context.Context, typeName string, wasm []byte, how Deploying) (Deployment, error) {
	r := request{method: http.MethodPost, path: apiPath("types"), query: how.query(), header: http.Header{"Content-Type": {"application/wasm"}}, body: wasm}
	if typeName != "" {
		r.method, r.path = http.MethodPut, apiPath("types", typeName, "module")
	}
	return call[Deployment](ctx, c, r)
}

// Types yields the deployed types.
func (c *Client) Types(ctx context.Context) iter.Seq2[Deployment, error] {
	return list[Deployment](ctx, c, apiPath("types"), nil)
}

// Type describes one type.
func (c *Client) Type(ctx context.Context, name string) (t Type, err error) {
	if t.Document, err = get[json.RawMessage](ctx, c, apiPath("types", name), nil); err != nil {
		return Type{}, err
	}
	err = json.Unmarshal(t.Document, &t)
	return t, err
}

// Settings returns the members of the document that are not declarations.
func (t Type) Settings() (map[string]json.RawMessage, error) {
	var settings map[string]json.RawMessage
	err := json.Unmarshal(t.Document, &settings)
	for _, name := range []string{"type", "version", "sha256", "commands", "events", "queries", "state"} {
		delete(settings, name)
	}
	return settings, err
}

// Configure changes the named settings of a type, such as "on_failure".
func (c *Client) Configure(ctx context.Context, name string, settings map[string]any) error {
	return c.submit(ctx, http.MethodPatch, apiPath("types", name), settings)
}
