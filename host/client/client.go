// Package client calls a host's HTTP API.
//
// A service uses [Connect], whose client gives each command an idempotency key and
// repeats it across a cluster's hosts until it is settled.
//
// Commands, replies, states and events stay JSON bytes from end to end, so
// 64-bit integers are exact. An error answer is returned as a [*Problem].
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// Client calls a host, or any host of a cluster. It is safe for concurrent use.
type Client struct {
	// HTTP sends the requests. It may be adjusted before the first call.
	HTTP *http.Client

	config  Config
	retries bool
	current atomic.Int64 // Which of the servers a new call tries first.
}

// New returns a client of the host at a URL such as http://127.0.0.1:8080. It sends each
// request once, as it is given; a service wants [Connect]. A development host needs no token.
func New(server, token string) (*Client, error) {
	return newClient(Config{Servers: []string{server}, Token: token})
}

func newClient(config Config) (*Client, error) {
	config.Servers = slices.Clone(config.Servers)
	for i, server := range config.Servers {
		u, err := url.Parse(server)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.ContainsAny(server, "?#") {
			return nil, fmt.Errorf("server %q is not a URL such as http://127.0.0.1:8080", server)
		}
		config.Servers[i] = strings.TrimRight(server, "/")
	}
	return &Client{
		// Following a redirect would turn a POST into a GET, and hide it.
		HTTP:   &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		config: config,
	}, nil
}

type request struct {
	method, path string
	query        url.Values
	header       http.Header
	body         []byte

	repeatable bool          // A second copy does no harm. That goes without saying for a GET.
	asks       bool          // The host takes a ?timeout=.
	timeout    time.Duration // For all the tries, if not the client's.
	wait       time.Duration // How long the host is meant to hold its answer back.
}

// apiPath joins segments under /v1, so that any text stays one segment.
func apiPath(segments ...string) string {
	path := "/v1"
	for _, s := range segments {
		if s == "." || s == ".." {
			path += "/" + strings.Repeat("%2E", len(s))
		} else {
			path += "/" + url.PathEscape(s)
		}
	}
	return path
}

// params makes a query of name and value pairs, leaving out empty values.
func params(pairs ...string) url.Values {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return query
}

// send returns the body of a 2xx answer.
func (c *Client) send(ctx context.Context, r request) ([]byte, error) {
	if c.retries && (r.repeatable || r.method == http.MethodGet) {
		return c.insist(ctx, r)
	}
	return readAll(c.open(ctx, c.HTTP, r))
}

func readAll(resp *http.Response, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}

// open sends a request once, to a host that is alive, and returns a 2xx answer, whose body the caller closes.
func (c *Client) open(ctx context.Context, via *http.Client, r request) (*http.Response, error) {
	server, err := c.alive(ctx)
	if err != nil {
		return nil, err
	}
	return c.exchange(ctx, via, server, r)
}

// exchange is open, with this host.
func (c *Client) exchange(ctx context.Context, via *http.Client, server string, r request) (*http.Response, error) {
	target := server + r.path
	if len(r.query) > 0 {
		target += "?" + r.query.Encode()
	}
	req, err := http.NewRequestWithContext(ctx, r.method, target, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	maps.Copy(req.Header, r.header)
	if err := c.identify(ctx, req.Header); err != nil {
		return nil, err
	}
	resp, err := via.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode/100 != 2 {
		defer resp.Body.Close()
		return nil, readProblem(resp, r.changes())
	}
	return resp, nil
}

func (r request) changes() bool { return r.method != http.MethodGet }

// do sends a request whose answer says only that it worked.
func (c *Client) do(ctx context.Context, method, path string) error {
	_, err := c.send(ctx, request{method: method, path: path})
	return err
}

// submit is do, with a value as its JSON body.
func (c *Client) submit(ctx context.Context, method, path string, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	_, err = c.send(ctx, request{method: method, path: path, body: body})
	return err
}

// count sends a request whose answer is {"count"}.
func (c *Client) count(ctx context.Context, r request) (int, error) {
	answer, err := call[struct {
		Count int `json:"count"`
	}](ctx, c, r)
	return answer.Count, err
}

func call[T any](ctx context.Context, c *Client, r request) (T, error) {
	var answer T
	body, err := c.send(ctx, r)
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return answer, fmt.Errorf("%s %s: the answer is not what a wasmactor host sends (%w); check the server's URL",
			r.method, c.config.Servers[c.current.Load()]+r.path, err)
	}
	return answer, nil
}

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (T, error) {
	return call[T](ctx, c, request{method: http.MethodGet, path: path, query: query})
}

func put[T any](ctx context.Context, c *Client, path string, value any) (answer T, _ error) {
	body, err := json.Marshal(value)
	if err != nil {
		return answer, err
	}
	return call[T](ctx, c, request{method: http.MethodPut, path: path, body: body})
}

// list fetches page after page, for as long as the caller keeps reading. It
// ends after the first error.
func list[T any](ctx context.Context, c *Client, path string, filter url.Values) iter.Seq2[T, error] {
	type page struct {
		Items []T    `json:"items"`
		Next  string `json:"next"`
	}
	return func(yield func(T, error) bool) {
		query := url.Values{}
		maps.Copy(query, filter)
		for {
			p, err := get[page](ctx, c, path, query)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range p.Items {
				if !yield(item, nil) {
					return
				}
			}
			if p.Next == "" {
				return
			}
			query.Set("cursor", p.Next)
		}
	}
}
