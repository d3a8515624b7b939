// Package outbound calls the endpoints that the operator has named. A request
// stays under the endpoint's URL, and the endpoint's secrets are in no outcome.
package outbound

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/connect/secret"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/schema"
	"github.com/wasmactor/wasmactor/store/entry"
)

const (
	// maxIdle connections to one server stay open, so that a burst of calls needs no handshakes.
	maxIdle     = 256
	dialTimeout = 10 * time.Second
)

// client follows no redirect and uses no proxy, so that it calls only what the operator named.
var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: &http.Transport{
		DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext, TLSHandshakeTimeout: dialTimeout,
		MaxIdleConnsPerHost: maxIdle, IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: 256 << 10,
		ForceAttemptHTTP2: true, HTTP2: &http.HTTP2Config{SendPingTimeout: dialTimeout},
	},
}

// Do tries a request once, and reports whether another try might fare better.
func Do(ctx context.Context, e catalog.Endpoint, request string, body []byte, idempotencyKey string) (outcome entry.Outcome, again bool) {
	base, err := catalog.CheckURL(e.URL)
	if err != nil {
		return failure("unreachable", err.Error()), false
	}
	req, err := newRequest(ctx, base, request, body)
	if err != nil {
		return failure("invalid_effect", err.Error()), false
	}
	for name, value := range e.Headers {
		req.Header.Set(name, value)
	}
	if idempotencyKey != "" {
		req.Header.Set("Idempotency-Key", idempotencyKey)
	}
	secrets := secret.OfRequest(base, e.Headers)
	status, answer, err := exchange(req)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return failure("timeout", "the endpoint did not answer in time"), true
	case err != nil:
		return failure("unreachable", secrets.Hide(err.Error())), true
	case status/100 == 2:
		return success(answer, secrets), false
	case len(answer) > catalog.MaxBody: // It was cut, perhaps within a secret.
		answer = []byte(tooLong)
	}
	again = status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status/100 == 5
	return failure("http_"+strconv.Itoa(status), string(secrets.HideInBody(answer))), again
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

var tooLong = fmt.Sprintf("the response has more than the %d bytes that are allowed", catalog.MaxBody)

func success(answer []byte, secrets secret.Set) entry.Outcome {
	if len(answer) > catalog.MaxBody {
		return failure("too_large", tooLong)
	}
	answer = secrets.HideInBody(bytes.TrimPrefix(answer, []byte("\uFEFF")))
	reply := bytes.Trim(answer, " \t\r\n")
	switch {
	case len(reply) == 0:
		reply = []byte("{}")
	case schema.Deeper(reply, schema.MaxReplyDepth):
		return failure("too_large", fmt.Sprintf("the response is nested more than %d deep", schema.MaxReplyDepth))
	case !jsontext.Value(reply).IsValid():
		reply, _ = jsontext.AppendQuote(nil, answer) // What is not UTF-8 becomes U+FFFD.
	}
	if len(reply) > catalog.MaxBody {
		return failure("too_large", tooLong+", once it is written as JSON")
	}
	return entry.Outcome{Status: problem.OK, Reply: reply}
}

func failure(code, detail string) entry.Outcome {
	return entry.Outcome{Status: problem.Rejected, Code: code, Detail: problem.Clip(detail)}
}
