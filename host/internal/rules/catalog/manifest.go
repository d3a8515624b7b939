package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
)

// Manifest is what a module says of itself.
type Manifest struct {
	Type     string              `json:"type"`
	Commands map[string]*Handler `json:"commands"`
	Events   map[string]*Handler `json:"events"`
	Queries  map[string]*Handler `json:"queries"`
	State    jsontext.Value      `json:"state,omitzero"`
	// SnapshotVersion, if set, lets modules with the same one load each other's snapshots.
	SnapshotVersion string     `json:"snapshot_version,omitzero"`
	Defaults        choices    `json:"defaults,omitzero"`
	Upcasters       []Upcaster `json:"upcasters,omitzero"`
	// SnapshotMigrations are the earlier snapshot versions that the module converts as it loads them.
	SnapshotMigrations []string `json:"snapshot_migrations,omitzero"`

	readers map[string][]reader // By the name that events are stored under.
}

// Handler is a command, an event or a query.
type Handler struct {
	Schema  jsontext.Value `json:"schema,omitzero"`
	Reply   jsontext.Value `json:"reply,omitzero"`
	Private bool           `json:"private,omitzero"`

	// compiled is made on first use, so that a restart pays only for what it runs.
	compiled, lenient func() (*schema.Schema, error)
}

// AnyBody is a handler that takes any JSON.
var AnyBody = new(Handler).lazily()

func (h *Handler) lazily() *Handler {
	h.compiled = sync.OnceValues(func() (*schema.Schema, error) { return schema.Compile(h.Schema) })
	h.lenient = sync.OnceValues(func() (*schema.Schema, error) { return schema.CompileLenient(h.Schema, nil) })
	return h
}

func (m *Manifest) handlers() map[string]map[string]*Handler {
	return map[string]map[string]*Handler{"command": m.Commands, "event": m.Events, "query": m.Queries}
}

func parseManifest(text []byte) (*Manifest, error) {
	m := new(Manifest)
	if err := json.Unmarshal(text, m); err != nil {
		return nil, fmt.Errorf("its manifest cannot be read: %w", err)
	}
	for what, handlers := range m.handlers() {
		for name, h := range handlers {
			if h == nil {
				return nil, fmt.Errorf("its manifest has null for the %s %q", what, name)
			}
			h.lazily()
		}
	}
	m.listReaders()
	return m, nil
}

// ReadManifest parses a new module's manifest, and checks all of it.
func ReadManifest(text []byte) (*Manifest, error) {
	m, err := parseManifest(text)
	if err != nil {
		return nil, err
	}
	if len(m.Commands) == 0 {
		return nil, errors.New("it declares no commands")
	}
	for what, handlers := range m.handlers() {
		for name, h := range handlers {
			if err := CheckName(what, name); err != nil {
				return nil, err
			}
			if _, err := h.compiled(); err != nil {
				return nil, fmt.Errorf("the schema of the %s %q is not valid: %w", what, name, err)
			}
		}
	}
	if _, err := resolve(m.Defaults); err != nil {
		return nil, fmt.Errorf("its defaults are not valid: %w", err)
	}
	return m, cmp.Or(m.checkUpcasters(), m.checkMigrations(), m.checkKeeping(m.Defaults), CheckName("type", m.Type))
}
