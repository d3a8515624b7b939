package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
)

// Endpoint is a URL that the operator has named, and so allowed the host to call.
type Endpoint struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// Endpoints yields the named endpoints.
func (c *Client) Endpoints(ctx context.Context) iter.Seq2[Endpoint, error] {
	return list[Endpoint](ctx, c, apiPath("endpoints"))
}

// SetEndpoint adds an endpoint or changes its URL.
func (c *Client) SetEndpoint(ctx context.Context, e Endpoint) error {
	body, err := json.Marshal(map[string]string{"url": e.URL})
	if err != nil {
		return err
	}
	_, err = c.send(ctx, request{method: http.MethodPut, path: apiPath("endpoints", e.Name), body: body})
	return err
}

// DeleteEndpoint forgets an endpoint.
func (c *Client) DeleteEndpoint(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodDelete, apiPath("endpoints", name))
}
