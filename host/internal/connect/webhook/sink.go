package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/host/internal/connect/outbound"
	"github.com/wasmactor/wasmactor/host/internal/connect/secret"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/store/entry"
)

const (
	idHeader        = "webhook-id"
	timeHeader      = "webhook-timestamp"
	signatureHeader = "webhook-signature"
	// maxKept is the largest buffer that is kept from one delivery to the next.
	maxKept = 2 << 20
	// answerTimeout is the longest that Standard Webhooks recommends.
	answerTimeout = 30 * time.Second
	// An answer's body only explains its status, so it gets little time and room.
	bodyTimeout, maxAnswer = time.Second, 32 << 10
)

var errSilent = fmt.Errorf("no answer in %s", answerTimeout)

type poster struct {
	target    sink.Target
	shown     string // The URL.
	secrets   secret.Set
	mac       hash.Hash // Nil with no secret.
	transport *http.Transport
	request   http.Request // What all deliveries share.

	printer feed.Printer
	scratch []byte
}

// Open connects once, so that a wrong address or certificate shows before there is anything to deliver.
func (c *config) Open(ctx context.Context, target sink.Target) (sink.Sink, error) {
	// The transport sends no empty header, but takes this one as leave to try again if a kept connection had been closed.
	h := http.Header{"User-Agent": {"wasmactord"}, "Content-Type": {"application/json"}, "Idempotency-Key": nil}
	if c.url.User != nil {
		h.Set("Authorization", secret.BasicAuth(c.url.User))
	}
	for name, value := range c.Headers {
		h.Set(name, value)
	}
	p := &poster{
		target: target, shown: secret.ShownURL(c.url), secrets: secret.OfRequest(c.url, c.Headers).WithPath(c.url),
		transport: outbound.NewTransport(), request: http.Request{Method: http.MethodPost, URL: c.url, Header: h},
	}
	p.transport.DisableCompression, p.transport.WriteBufferSize = true, 64<<10 // A usual batch is one write.
	if len(c.key) > 0 {
		p.mac = hmac.New(sha256.New, c.key)
	}
	conn, err := p.transport.NewClientConn(ctx, c.url.Scheme, net.JoinHostPort(c.url.Hostname(), c.url.Port()))
	if err != nil {
		return nil, p.unreachable(err)
	}
	_ = conn.Close() // It has shown what it could.
	return p, nil
}

func (p *poster) Deliver(ctx context.Context, entries []feed.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	patience := time.AfterFunc(answerTimeout, func() { cancel(errSilent) })
	defer patience.Stop()
	res, err := p.transport.RoundTrip(p.requestFor(ctx, entries))
	if err != nil {
		return p.unreachable(err)
	}
	defer res.Body.Close()
	patience.Reset(bodyTimeout)
	return p.verdict(res.StatusCode, bodyOf(res))
}

// requestFor shares no memory with the next, since the transport may still be sending when an answer has come.
func (p *poster) requestFor(ctx context.Context, entries []feed.Entry) *http.Request {
	body := append(p.scratch[:0], `{"items":[`...)
	for i := range entries {
		body = append(p.printer.Append(body, &entries[i], nil), ',')
	}
	if body = append(body[:len(body)-1], "]}"...); cap(body) <= maxKept {
		p.scratch, body = body, bytes.Clone(body)
	} else {
		p.scratch = nil
	}
	req := p.request.WithContext(ctx)
	req.Header, req.ContentLength = maps.Clone(req.Header), int64(len(body))
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.Body, _ = req.GetBody()
	p.sign(req.Header, p.idOf(entries), body)
	trace.Inject(traceOf(entries), req.Header.Set)
	return req
}

// traceOf chooses the one trace that a request's header can hold: the first that is sampled, or else the first.
func traceOf(entries []feed.Entry) (first *entry.Trace) {
	for i := range entries {
		if t := entries[i].Trace; trace.Sampled(t) {
			return t
		} else if first == nil {
			first = t
		}
	}
	return first
}

// bodyOf reads to the end, which keeps the connection. A body that is not whole may end within a secret, and counts as none.
func bodyOf(res *http.Response) []byte {
	if res.Body == http.NoBody || res.StatusCode == http.StatusSwitchingProtocols { // The latter's is the connection, which has no end.
		return nil
	}
	body, err := io.ReadAll(io.LimitReader(res.Body, maxAnswer+1))
	if err != nil || len(body) > maxAnswer {
		return nil
	}
	return body
}

// idOf differs for any other batch, and after a rewind, since receivers drop an id that they have seen.
func (p *poster) idOf(entries []feed.Entry) string {
	var sum xxhash.Digest
	sum.ResetWithSeed(p.target.Epoch)
	_, _ = sum.WriteString(p.target.Subscription) // A hash takes all.
	var room [32]byte
	for i := range entries {
		_, _ = sum.Write(binary.BigEndian.AppendUint64(append(room[:0], entries[i].ID[:]...), uint64(entries[i].Time)))
	}
	return "msg_" + entries[0].ID.String() + strconv.FormatUint(sum.Sum64(), 32)
}

func (p *poster) sign(h http.Header, id string, body []byte) {
	now := strconv.FormatInt(time.Now().Unix(), 10)
	h[idHeader], h[timeHeader] = []string{id}, []string{now}
	if p.mac != nil {
		p.mac.Reset()
		p.mac.Write([]byte(id + "." + now + "."))
		p.mac.Write(body)
		h[signatureHeader] = []string{"v1," + base64.StdEncoding.EncodeToString(p.mac.Sum(nil))}
	}
}

func (p *poster) unreachable(err error) error {
	if errors.Is(err, io.EOF) {
		err = errors.New("it closed the connection without an answer")
	}
	return fmt.Errorf("the webhook %s cannot be reached: %.300s", p.shown, p.secrets.Hide(err.Error()))
}

func (p *poster) verdict(status int, body []byte) error {
	if status/100 == 2 {
		return nil
	}
	said := strings.TrimSpace(string(p.secrets.HideInBody(body)))
	if status/100 == 3 {
		said = "redirects are not followed, so give the URL that it leads to"
	}
	err := fmt.Errorf("the webhook %s answered %d %s: %.500q", p.shown, status, http.StatusText(status), said)
	switch status { // These say nothing about the entries.
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusRequestTimeout,
		http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return err
	}
	if status < http.StatusBadRequest {
		return err
	}
	return sink.Refusal{Err: err}
}

func (p *poster) Close() { p.transport.CloseIdleConnections() }
