package main

import (
	"context"

	"github.com/wasmactor/wasmactor/host/client"
)

type endpointsCmd struct {
	List   endpointsListCmd   `cmd:"" default:"1" help:"List the endpoints (the default)."`
	Set    endpointsSetCmd    `cmd:"" help:"Add an endpoint, or change its URL."`
	Delete endpointsDeleteCmd `cmd:"" help:"Forget an endpoint."`
	remote
}

func (endpointsCmd) examples() string {
	return `wasmactord endpoints set shop http://127.0.0.1:3000/check
wasmactord endpoints
wasmactord endpoints delete shop`
}

type endpointsListCmd struct{}

func (endpointsListCmd) Run(ctx context.Context, parent *endpointsCmd) error {
	return reportList(&parent.remote, parent.client.Endpoints(ctx), "No endpoints.",
		"NAME,URL", func(e client.Endpoint) []any { return []any{e.Name, e.URL} })
}

type endpointsSetCmd struct {
	Name string `arg:"" help:"The endpoint's name."`
	URL  string `arg:"" help:"Its http or https URL."`
}

func (c *endpointsSetCmd) Run(ctx context.Context, parent *endpointsCmd) error {
	err := parent.client.SetEndpoint(ctx, client.Endpoint{Name: c.Name, URL: c.URL})
	return parent.reportDone(err, "%s is %s", c.Name, c.URL)
}

type endpointsDeleteCmd struct {
	Name string `arg:"" help:"The endpoint's name."`
}

func (c *endpointsDeleteCmd) Run(ctx context.Context, parent *endpointsCmd) error {
	return parent.reportDone(parent.client.DeleteEndpoint(ctx, c.Name), "deleted %s", c.Name)
}
