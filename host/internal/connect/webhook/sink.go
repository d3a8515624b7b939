package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/connect/secret"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/feed"
)

const (
	idHeader        = "webhook-id"
	timeHeader      = "webhook-timestamp"
	signatureHeader = "webhook-signature"
	// maxKept is the largest buffer that is kept from one delivery to the next.
	maxKept = 2 << 20
)

type poster struct {
	target  sink.Target
	shown   string // The URL.
	secrets secret.Set
	mac     hash.Hash // Nil with no secret.
	line    line

	printer  feed.Printer
	request  fasthttp.Request
	response fasthttp.Response
	body     []byte
}

// Open connects, so that a wrong address or certificate shows before there is anything to deliver.
func (c *config) Open(ctx context.Context, target sink.Target) (sink.Sink, error) {
	p := &poster{target: target, shown: secret.ShownURL(c.url), secrets: secret.OfRequest(c.url, c.Headers), line: line{url: c.url}}
	if len(c.key) > 0 {
		p.mac = hmac.New(sha256.New, c.key)
	}
	h := &p.request.Header
	h.SetMethod(fasthttp.MethodPost)
	h.SetRequestURI(c.url.RequestURI())
	h.SetHost(c.url.Host)
	h.SetUserAgent("wasmactord")
	h.SetContentType("application/json")
	if c.url.User != nil {
		h.Set(fasthttp.HeaderAuthorization, secret.BasicAuth(c.url.User))
	}
	for name, value := range c.Headers {
		h.Set(name, value)
	}
	if err := p.line.dial(ctx); err != nil {
		return nil, p.unreachable(err)
	}
	return p, nil
}

func (p *poster) Deliver(ctx context.Context, entries []feed.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	body := append(p.body[:0], `{"items":[`...)
	for i := range entries {
		body = append(p.printer.Append(body, &entries[i], nil), ',')
	}
	body = append(body[:len(body)-1], "]}"...)
	if cap(body) <= maxKept {
		p.body = body
	}
	p.sign(p.idOf(entries), body)
	p.request.SetBodyRaw(body)
	defer p.request.SetBodyRaw(nil)
	if err := p.line.exchange(ctx, &p.request, &p.response); err != nil {
		return p.unreachable(err)
	}
	return p.verdict()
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

func (p *poster) sign(id string, body []byte) {
	now := strconv.FormatInt(time.Now().Unix(), 10)
	p.request.Header.Set(idHeader, id)
	p.request.Header.Set(timeHeader, now)
	if p.mac != nil {
		p.mac.Reset()
		p.mac.Write([]byte(id + "." + now + "."))
		p.mac.Write(body)
		p.request.Header.Set(signatureHeader, "v1,"+base64.StdEncoding.EncodeToString(p.mac.Sum(nil)))
	}
}

func (p *poster) unreachable(err error) error {
	return fmt.Errorf("the webhook %s cannot be reached: %.300s", p.shown, p.secrets.Hide(err.Error()))
}

func (p *poster) verdict() error {
	status := p.response.StatusCode()
	if status/100 == 2 {
		return nil
	}
	said := strings.TrimSpace(string(p.secrets.HideInBody(p.response.Body())))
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

func (p *poster) Close() { p.line.close() }
