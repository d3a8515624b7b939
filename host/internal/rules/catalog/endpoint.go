package catalog

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Endpoint is a URL that the operator lets the host call.
type Endpoint struct {
	URL string `json:"url"`
	// Headers go with every request. Their values are secrets.
	Headers map[string]string `json:"headers,omitzero"`
}

func parseEndpoint(text []byte) (e Endpoint, _ error) {
	if err := json.Unmarshal(text, &e, json.RejectUnknownMembers(true)); err != nil {
		return e, fmt.Errorf(`%s; an endpoint is {"url":"https://..."}, with "headers" if wanted`, schema.Cause(err))
	}
	return e, nil
}

// CheckEndpoint is for a new definition. One that is stored stays, whatever rules have come since.
func CheckEndpoint(definition []byte) error {
	e, err := parseEndpoint(definition)
	if err == nil {
		_, err = CheckURL(e.URL)
	}
	return cmp.Or(err, CheckHeaders(e.Headers))
}

// Endpoint returns an endpoint, or the 404 that names the near matches.
func (c *Catalog) Endpoint(name string) (Endpoint, *problem.Problem) {
	return findNamed(c.Endpoints, "endpoint", name)
}

// SetEndpoint returns the entry that defines an endpoint or, with no definition, removes it.
func SetEndpoint(name string, definition []byte) *entry.Setting {
	return &entry.Setting{Name: endpointSetting + name, Value: definition}
}
