// Package postgres applies a subscription's entries to a PostgreSQL database,
// each exactly once: the cursor is raised in the transaction that applies them.
package postgres

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"

	"github.com/wasmactor/wasmactor/host/internal/connect/secret"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
)

const (
	form = `{"url":"postgres://…","table":"…"} or {"url":"postgres://…","statements":{"EVENT or *":"SQL"}}, with "batch" if wanted`
	// anyName has the statements for entries whose name has none of its own.
	anyName = "*"
	// maxIdentifier is where PostgreSQL would cut a name short without an error.
	maxIdentifier = 63
)

type settings struct {
	URL        string                    `json:"url"`
	Table      string                    `json:"table,omitzero"`
	Statements map[string]jsontext.Value `json:"statements,omitzero"`
	Batch      int                       `json:"batch,omitzero"`
}

type config struct {
	settings
	url        *url.URL
	table      string // Quoted.
	statements map[string][]statement
	batch      int
}

// ParseSink reads a sink's settings.
func ParseSink(text []byte) (_ sink.Config, err error) {
	c := new(config)
	if err := sink.Decode(text, &c.settings, form); err != nil {
		return nil, err
	}
	c.URL = strings.TrimSpace(c.URL)
	if c.url, err = parseURL(c.URL); err != nil {
		return nil, err
	}
	if c.batch, err = sink.BatchOf(c.Batch); err != nil {
		return nil, err
	}
	switch {
	case (c.Table == "") == (len(c.Statements) == 0):
		err = errors.New("give either a table or statements; the settings are " + form)
	case c.Table != "":
		c.table, err = quoteTable(c.Table)
	default:
		c.statements, err = parseModel(c.Statements)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// parseURL leaves the parameters to Open, since pgx reads files and the environment for them.
func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" || u.Opaque != "" || secret.Astray(text) {
		return nil, errors.New("the url must be like postgres://USER:PASSWORD@HOST:5432/DATABASE, with the signs in each part percent-encoded")
	}
	return u, nil
}

func quoteTable(table string) (string, error) {
	parts := strings.Split(table, ".")
	if len(parts) > 2 || slices.ContainsFunc(parts, func(part string) bool {
		return part == "" || len(part) > maxIdentifier || strings.ContainsRune(part, 0)
	}) {
		return "", fmt.Errorf("the table %.200q must be NAME or SCHEMA.NAME, each of 1 to %d bytes", table, maxIdentifier)
	}
	return pgx.Identifier(parts).Sanitize(), nil
}

func parseModel(given map[string]jsontext.Value) (map[string][]statement, error) {
	model := map[string][]statement{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		err := catalog.CheckName("event or topic", name)
		if err != nil && name != anyName {
			return nil, err
		}
		if model[name], err = parseStatements(given[name]); err != nil {
			return nil, fmt.Errorf("the statement for %q: %w", name, err)
		}
	}
	return model, nil
}

func (c *config) Shown() any {
	shown, u := c.settings, *c.url
	if u.User != nil {
		u.User = url.User(u.User.Username())
	}
	pairs := strings.Split(u.RawQuery, "&")
	for i, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		if decoded, err := url.QueryUnescape(name); err != nil || strings.Contains(strings.ToLower(decoded), "password") {
			pairs[i] = name + "=" + secret.Mark
		}
	}
	u.RawQuery = strings.Join(pairs, "&")
	shown.URL = u.String()
	return shown
}

func (c *config) Batching() sink.Batching { return sink.Batching{Entries: c.batch, BySlot: true} }
