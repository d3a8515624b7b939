// Package webhook posts a subscription's entries to a URL, signed as Standard Webhooks says.
package webhook

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/wasmactor/wasmactor/host/internal/connect/secret"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
)

type settings struct {
	URL     string            `json:"url"`
	Secret  string            `json:"secret,omitzero"`
	Headers map[string]string `json:"headers,omitzero"`
	Batch   int               `json:"batch,omitzero"`
}

type config struct {
	settings
	url   *url.URL
	key   []byte
	batch int
}

// ParseSink reads a sink's settings.
func ParseSink(text []byte) (_ sink.Config, err error) {
	c := new(config)
	if err := sink.Decode(text, &c.settings, `{"url":"https://…"}, with "secret", "headers" or "batch" if wanted`); err != nil {
		return nil, err
	}
	if c.url, err = catalog.CheckURL(strings.TrimSpace(c.URL)); err != nil {
		return nil, err
	}
	if err := checkHeaders(c.Headers); err != nil {
		return nil, err
	}
	encoded := strings.TrimPrefix(strings.TrimSpace(c.Secret), "whsec_")
	if c.key, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=")); err != nil || c.Secret != "" && len(c.key) == 0 {
		return nil, errors.New(`the secret must be whsec_ and a key in base64; make one with: echo "whsec_$(openssl rand -base64 32)"`)
	}
	if c.batch, err = sink.BatchOf(c.Batch); err != nil {
		return nil, err
	}
	return c, nil
}

func checkHeaders(headers map[string]string) error {
	for name := range headers {
		switch strings.ToLower(name) {
		case idHeader, timeHeader, signatureHeader:
			return fmt.Errorf("the header %s is the host's to set; leave it out", name)
		}
	}
	return catalog.CheckHeaders(headers)
}

func (c *config) Shown() any {
	return settings{URL: secret.ShownURL(c.url), Secret: secret.Shown(c.Secret), Headers: secret.ShownHeaders(c.Headers), Batch: c.Batch}
}

func (c *config) Batching() sink.Batching { return sink.Batching{Entries: c.batch} }
