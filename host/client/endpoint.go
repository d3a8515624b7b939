package client

import (
	"context"
	"iter"
	"net/http"
)

// Endpoint is a URL that the operator has named, and so allowed the host to call.
type Endpoint struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	// Headers names those that every call carries. The host never shows their values.
	Headers []string `json:"headers,omitempty"`
}

// Endpoints yields the named endpoints.
func (c *Client) Endpoints(ctx context.Context) iter.Seq2[Endpoint, error] {
	return list[Endpoint](ctx, c, apiPath("endpoints"), nil)
}

// SetEndpoint adds an endpoint or replaces it, headers and all.
func (c *Client) SetEndpoint(ctx context.Context, name, url string, headers map[string]string) error {
	return c.submit(ctx, http.MethodPut, apiPath("endpoints", name), struct {
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers,omitempty"`
	}{url, headers})
}

// DeleteEndpoint forgets an endpoint.
func (c *Client) DeleteEndpoint(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodDelete, apiPath("endpoints", name))
}
