// Package outbound calls the endpoints that the operator has named. A request
// stays under the endpoint's URL, and the endpoint's secrets are in no outcome.
package outbound

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/connect/secret"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/internal/gate"
	"github.com/wasmactor/wasmactor/store/entry"
)

const (
	// maxIdle connections to one server stay open, so that a burst of calls needs no handshakes.
	maxIdle     = 256
	dialTimeout = 10 * time.Second
)

// client follows no redirect, so that it calls only what the operator named.
var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport:     NewTransport(),
}

// NewTransport returns a pool of connections that uses no proxy.
func NewTransport() *http.Transport {
	return &http.Transport{
		DialContext: (&gate.Dialer{Dialer: net.Dialer{Timeout: dialTimeout}}).DialContext, TLSHandshakeTimeout: dialTimeout,
		MaxIdleConnsPerHost: maxIdle, MaxIdleConns: gate.Share(1.0/32, 1<<16), IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: 256 << 10,
		ForceAttemptHTTP2: true, HTTP2: &http.HTTP2Config{SendPingTimeout: dialTimeout},
	}
}

// Do tries a request once, and reports whether another try might fare better.
func Do(ctx context.Context, e catalog.Endpoint, request string, body []byte, idempotencyKey string, in *entry.Trace) (outcome entry.Outcome, again bool) {
	base, err := catalog.CheckURL(e.URL)
	if err != nil {
		return catalog.FetchFailed("unreachable", err.Error()), false
	}
	req, err := newRequest(ctx, base, request, body)
	if err != nil {
		return catalog.FetchFailed("invalid_effect", err.Error()), false
	}
	for name, value := range e.Headers {
		req.Header.Set(name, value)
	}
	if idempotencyKey != "" {
		req.Header.Set("Idempotency-Key", idempotencyKey)
	}
	trace.Inject(in, req.Header.Set)
	secrets := secret.OfRequest(base, e.Headers)
	status, answer, err := exchange(req)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return catalog.FetchTimedOut(), true
	case err != nil:
		return catalog.FetchFailed("unreachable", secrets.Hide(err.Error())), true
	}
	return catalog.Responded(status, answer, secrets.HideInBody)
}

func newRequest(ctx context.Context, base *url.URL, line string, body []byte) (*http.Request, error) {
	method, path, err := catalog.CheckRequest(line)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, method, join(base, path), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the endpoint's URL and the path do not make a URL") // The cause quotes it.
	}
	req.Header.Set("User-Agent", "wasmactord")
	if len(body) > 0 {
		req.Header.Set("Content-Type", "application/json")
	}
	return req, nil
}

// exchange reads one byte more of an answer than is allowed.
func exchange(req *http.Request) (status int, answer []byte, err error) {
	res, err := client.Do(req)
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return 0, nil, err
	}
	defer res.Body.Close()
	if res.StatusCode == http.StatusSwitchingProtocols { // Its body is the connection, which ctx no longer ends.
		return res.StatusCode, nil, nil
	}
	answer, err = io.ReadAll(io.LimitReader(res.Body, catalog.MaxBody+1))
	return res.StatusCode, answer, err
}
