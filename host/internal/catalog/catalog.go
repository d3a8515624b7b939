// Package catalog knows what operators have set up: types with their modules
// and settings, and named endpoints.
package catalog

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// The names of settings in the journal start with what they are about.
const (
	typeSetting     = "type/"
	endpointSetting = "endpoint/"
	// ClusterSetting starts those that only the control journal holds.
	ClusterSetting = "cluster/"
)

// Catalog never changes, so requests read it without a lock.
type Catalog struct {
	Types     map[string]*Type
	Endpoints map[string]Endpoint
	Settings  map[string][]byte // All of them, as stored.
	// Revision is the position of its last change in the journal that it is from.
	Revision uint64
}

// Endpoint is a URL that the operator lets the host call.
type Endpoint struct {
	URL string `json:"url"`
	// Headers go with every request. Their values are secrets.
	Headers map[string]string `json:"headers,omitzero"`
}

// Of builds the catalog that a journal describes.
func Of(journal *state.State) (*Catalog, error) {
	c := &Catalog{Types: map[string]*Type{}, Endpoints: map[string]Endpoint{}, Settings: map[string][]byte{}, Revision: journal.Revision()}
	for _, d := range journal.Modules() {
		if err := c.deploy(d); err != nil {
			return nil, fmt.Errorf("type %s: %w", d.Type, err)
		}
	}
	for _, s := range journal.Settings() {
		if err := c.set(s); err != nil {
			return nil, fmt.Errorf("setting %s: %w", s.Name, err)
		}
	}
	return c, nil
}

// After returns the catalog that follows from a Deploy or Setting entry, or why that entry may not be written.
func (c *Catalog) After(e entry.Entry) (_ *Catalog, err error) {
	next := &Catalog{Types: maps.Clone(c.Types), Endpoints: maps.Clone(c.Endpoints), Settings: maps.Clone(c.Settings)}
	switch e := e.(type) {
	case *entry.Deploy:
		err = next.deploy(e)
	case *entry.Setting:
		err = next.set(e)
	}
	return next, err
}

// Changes returns the entries that give c the types and endpoints of another catalog.
func (c *Catalog) Changes(to *Catalog) (changes []entry.Entry) {
	for _, name := range slices.Sorted(maps.Keys(to.Types)) {
		if old, t := c.Types[name], to.Types[name]; old == nil || old.Version != t.Version {
			changes = append(changes, t.deploy)
		}
	}
	either := maps.Clone(c.Settings)
	maps.Copy(either, to.Settings)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		if !strings.HasPrefix(name, ClusterSetting) && !bytes.Equal(c.Settings[name], to.Settings[name]) {
			changes = append(changes, &entry.Setting{Name: name, Value: to.Settings[name]})
		}
	}
	return changes
}

func (c *Catalog) deploy(d *entry.Deploy) (err error) {
	var chosen choices
	if old := c.Types[d.Type]; old != nil {
		chosen = old.chosen
	}
	c.Types[d.Type], err = newType(d, chosen)
	return err
}

func (c *Catalog) set(s *entry.Setting) error {
	if c.Settings[s.Name] = s.Value; len(s.Value) == 0 {
		delete(c.Settings, s.Name)
	}
	if strings.HasPrefix(s.Name, ClusterSetting) {
		return nil
	}
	if name, ok := strings.CutPrefix(s.Name, endpointSetting); ok {
		return c.setEndpoint(name, s.Value)
	}
	t, missing := c.Type(strings.TrimPrefix(s.Name, typeSetting))
	if missing != nil {
		return missing
	}
	chosen, err := choices{}.with(s.Value)
	if err == nil {
		c.Types[t.Name], err = t.choosing(chosen)
	}
	return err
}

func (c *Catalog) setEndpoint(name string, value []byte) error {
	if len(value) == 0 {
		delete(c.Endpoints, name)
		return nil
	}
	var e Endpoint
	if err := json.Unmarshal(value, &e, json.RejectUnknownMembers(true)); err != nil {
		return fmt.Errorf(`an endpoint is {"url":"https://..."}: %w`, err)
	}
	if u, err := url.Parse(e.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return fmt.Errorf("the url %.200q must start with http:// or https:// and name a host", e.URL)
	}
	c.Endpoints[name] = e
	return CheckName("endpoint", name)
}

// Type returns a type, or the 404 that names the near matches.
func (c *Catalog) Type(name string) (*Type, *problem.Problem) {
	if t := c.Types[name]; t != nil {
		return t, nil
	}
	return nil, problem.NoSuch("unknown_type", "deployed type", name, slices.Collect(maps.Keys(c.Types)))
}

// Endpoint returns an endpoint, or the 404 that names the near matches.
func (c *Catalog) Endpoint(name string) (Endpoint, *problem.Problem) {
	if e, ok := c.Endpoints[name]; ok {
		return e, nil
	}
	return Endpoint{}, problem.NoSuch("unknown_endpoint", "endpoint", name, slices.Collect(maps.Keys(c.Endpoints)))
}

// Patch returns the entry that lays a JSON merge patch over the type's settings.
func (t *Type) Patch(patch []byte) (*entry.Setting, error) {
	chosen, err := t.chosen.with(patch)
	if err != nil {
		return nil, err
	}
	value, err := json.Marshal(chosen, json.Deterministic(true))
	return &entry.Setting{Name: typeSetting + t.Name, Value: value}, err
}

// SetEndpoint returns the entry that defines an endpoint or, with no definition, removes it.
func SetEndpoint(name string, definition []byte) *entry.Setting {
	return &entry.Setting{Name: endpointSetting + name, Value: definition}
}
