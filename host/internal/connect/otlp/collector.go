package otlp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	resourcepb "go.opentelemetry.io/proto/otlp/resource/v1"

	"github.com/wasmactor/wasmactor/host/internal/connect/outbound"
	"github.com/wasmactor/wasmactor/host/internal/connect/secret"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
)

var errBehind = errors.New("the collector takes them more slowly than they come")

// collector is the other end. Its errors hold no secret.
type collector struct {
	url, shown string
	header     http.Header
	secrets    secret.Set
	gzip       bool
	resource   *resourcepb.Resource
	client     *http.Client
}

func newCollector(cfg Config) (*collector, error) {
	u, err := catalog.CheckURL(cfg.URL)
	if err != nil {
		return nil, fmt.Errorf("the OTLP endpoint, such as http://127.0.0.1:4318: %w", err)
	}
	if err := catalog.CheckHeaders(cfg.Headers); err != nil {
		return nil, fmt.Errorf("the OTLP headers: %w", err)
	}
	transport := outbound.NewTransport()
	transport.TLSClientConfig, transport.Proxy = cfg.TLS, http.ProxyFromEnvironment
	c := &collector{
		url: u.String(), shown: secret.ShownURL(u), secrets: secret.OfRequest(u, cfg.Headers), gzip: cfg.Gzip, resource: resourceOf(cfg.Resource),
		header: http.Header{"User-Agent": {"wasmactord"}},
		client: &http.Client{
			Transport: transport, Timeout: cmp.Or(cfg.Timeout, 10*time.Second),
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	for name, value := range cfg.Headers {
		c.header.Set(name, value)
	}
	if c.header.Set("Content-Type", "application/x-protobuf"); c.gzip {
		c.header.Set("Content-Encoding", "gzip")
	}
	return c, nil
}

// post tries once. It reports whether OTLP allows another try, and how long the collector asks to be left alone.
func (c *collector) post(ctx context.Context, body []byte) (again bool, after time.Duration, _ error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return false, 0, errors.New(c.secrets.Hide(err.Error()))
	}
	req.Header = c.header.Clone()
	res, err := c.client.Do(req)
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return true, 0, fmt.Errorf("%.300s (it must speak OTLP over HTTP, usually on port 4318; 4317 is for gRPC)", c.secrets.Hide(err.Error()))
	}
	defer res.Body.Close()
	const maxAnswer = 64 << 10
	_, _ = io.CopyN(io.Discard, res.Body, maxAnswer) // Only so that the connection is kept.
	if res.StatusCode/100 == 2 {
		return false, 0, nil
	}
	switch res.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		seconds, _ := strconv.ParseUint(res.Header.Get("Retry-After"), 10, 16)
		again, after = true, time.Duration(seconds)*time.Second
	}
	return again, after, fmt.Errorf("it answered %d %s", res.StatusCode, http.StatusText(res.StatusCode))
}

func (c *collector) close() { c.client.CloseIdleConnections() }
