package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"
)

const (
	defaultTimeout = 30 * time.Second
	// defaultTryTimeout outlasts the 3 s in which a cluster replaces a frozen owner.
	defaultTryTimeout = 5 * time.Second
	// idleConnections is how many are kept open to each host. With Go's own two, a busy service would connect for most calls.
	idleConnections = 256
)

// Config sets up a client for a service. Only Servers is required.
type Config struct {
	// Servers are the hosts' URLs. The client keeps to one, starting with the first, until it fails.
	Servers []string
	Token   string
	// TokenFunc, if set, is asked for the token before each try.
	TokenFunc func(context.Context) (string, error)
	// RootCAs, if set, are trusted instead of the system's.
	RootCAs *x509.CertPool
	// Timeout bounds a call with all its tries, unless its context has a deadline. The default is 30 s.
	Timeout time.Duration
	// TryTimeout is how long a host has to answer before the next is tried. It doubles each time it runs out. The default is 5 s.
	TryTimeout time.Duration
	// Traceparent, if set, gives the W3C traceparent of a call that has none from [WithTraceparent], or "".
	Traceparent func(context.Context) string
}

// Connect returns a client that gives every command and publication an idempotency key, and repeats them, reads,
// pulls and acknowledgements across the hosts until they are settled. An admin's change goes once, to a host that
// is alive. Nothing is sent before the first call.
func Connect(config Config) (*Client, error) {
	switch {
	case len(config.Servers) == 0:
		return nil, errors.New("a client needs a server's URL, such as http://127.0.0.1:8080")
	case config.Timeout < 0 || config.TryTimeout < 0:
		return nil, errors.New("a client's time-outs cannot be negative")
	}
	config.Timeout, config.TryTimeout = cmp.Or(config.Timeout, defaultTimeout), cmp.Or(config.TryTimeout, defaultTryTimeout)
	c, err := newClient(config)
	if err != nil {
		return nil, err
	}
	c.retries = true
	c.HTTP.Transport = &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: config.RootCAs},
		MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: time.Minute, TLSHandshakeTimeout: config.Timeout,
	}
	return c, nil
}

type traceparentKey struct{}

// WithTraceparent returns a context whose calls continue a W3C trace.
func WithTraceparent(ctx context.Context, traceparent string) context.Context {
	return context.WithValue(ctx, traceparentKey{}, traceparent)
}

// identify adds who is calling, and in which trace.
func (c *Client) identify(ctx context.Context, header http.Header) (err error) {
	token := c.config.Token
	if c.config.TokenFunc != nil {
		if token, err = c.config.TokenFunc(ctx); err != nil {
			return notSent(fmt.Errorf("getting a token: %w", err))
		}
	}
	if token = strings.TrimSpace(strings.TrimPrefix(token, "\uFEFF")); token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	traceparent, _ := ctx.Value(traceparentKey{}).(string)
	if traceparent == "" && c.config.Traceparent != nil {
		traceparent = c.config.Traceparent(ctx)
	}
	if traceparent != "" {
		header.Set("Traceparent", traceparent)
	}
	for name, values := range header {
		if strings.ContainsFunc(values[0], func(r rune) bool { return r <= unicode.MaxASCII && r != '\t' && unicode.IsControl(r) }) {
			return notSent(fmt.Errorf("the %s header cannot hold a control character", name))
		}
	}
	return nil
}
