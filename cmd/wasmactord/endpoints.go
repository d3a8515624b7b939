package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/input"
	"github.com/wasmactor/wasmactor/host/client"
)

type endpointsCmd struct {
	List   endpointsListCmd   `cmd:"" default:"1" help:"List the endpoints (the default)."`
	Set    endpointsSetCmd    `cmd:"" help:"Add an endpoint, or replace its URL and headers."`
	Delete endpointsDeleteCmd `cmd:"" help:"Forget an endpoint."`
	remote
}

func (endpointsCmd) examples() string {
	return `wasmactord endpoints set shop http://127.0.0.1:3000/check
wasmactord endpoints set bank https://bank.example/v1 --header @secrets.txt
wasmactord endpoints
wasmactord endpoints delete shop`
}

type endpointsListCmd struct{}

func (endpointsListCmd) Run(ctx context.Context, parent *endpointsCmd) error {
	return reportList(&parent.remote, parent.client.Endpoints(ctx), "No endpoints.",
		"NAME,URL,HEADERS", func(e client.Endpoint) []any { return []any{e.Name, e.URL, strings.Join(e.Headers, ",")} })
}

type endpointsSetCmd struct {
	Name   string   `arg:"" help:"The endpoint's name."`
	URL    string   `arg:"" help:"Its http or https URL."`
	Header []string `sep:"none" placeholder:"HEADER" help:"'Name: value' to send with every call; or lines of those in @FILE, or - for standard input. May be repeated."`
}

func (c *endpointsSetCmd) Run(ctx context.Context, parent *endpointsCmd) error {
	headers, err := c.headers()
	if err != nil {
		return err
	}
	// The URL is not printed back, since it may hold a password.
	return parent.reportDone(parent.client.SetEndpoint(ctx, c.Name, c.URL, headers), "set %s", c.Name)
}

// headers never quotes a value, which is a secret.
func (c *endpointsSetCmd) headers() (map[string]string, error) {
	headers := map[string]string{}
	for _, arg := range c.Header {
		text, err := input.Text(arg, os.Stdin)
		if err != nil {
			return nil, err
		}
		before := len(headers)
		for line := range strings.Lines(string(text)) {
			if strings.TrimSpace(line) == "" {
				continue
			}
			name, value, _ := strings.Cut(line, ":")
			name, value = http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)
			if name == "" || value == "" || strings.Contains(name, " ") {
				return nil, errors.New("a --header is not a name, a colon and a value, such as 'Authorization: Bearer TOKEN'")
			}
			if headers[name] != "" {
				return nil, fmt.Errorf("the header %s is given twice; give it one value", name)
			}
			headers[name] = value
		}
		if len(headers) == before {
			return nil, errors.New("a --header is empty; give it a value, or leave it out")
		}
	}
	return headers, nil
}

type endpointsDeleteCmd struct {
	Name string `arg:"" help:"The endpoint's name."`
}

func (c *endpointsDeleteCmd) Run(ctx context.Context, parent *endpointsCmd) error {
	return parent.reportDone(parent.client.DeleteEndpoint(ctx, c.Name), "deleted %s", c.Name)
}
