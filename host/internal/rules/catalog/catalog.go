// Package catalog knows what operators have set up: types with their modules
// and settings, endpoints, topics, subscriptions and sources.
package catalog

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// The names of settings in the journal start with what they are about.
const (
	typeSetting         = "type/"
	endpointSetting     = "endpoint/"
	topicSetting        = "topic/"
	subscriptionSetting = "subscription/"
	sourceSetting       = "source/"
	rolloutSetting      = "rollout/"
	// ClusterSetting starts those that only the control journal holds.
	ClusterSetting = "cluster/"
)

// Catalog never changes, so requests read it without a lock.
type Catalog struct {
	Types         map[string]*Type
	Endpoints     map[string]Endpoint
	Topics        map[string]Retention // Those with settings of their own.
	Subscriptions map[string]*Subscription
	Sources       map[string][]byte
	// Feeds says that every host knows the entries about feeds, so they may be written.
	Feeds    bool
	format   int
	Settings map[string][]byte // All of them, as stored.
	// Revision is the position of its last change in the journal that it is from.
	Revision uint64
}

// Of builds the catalog that a journal describes.
func Of(journal *state.State) (*Catalog, error) {
	c := &Catalog{
		Types: map[string]*Type{}, Endpoints: map[string]Endpoint{}, Topics: map[string]Retention{}, Subscriptions: map[string]*Subscription{},
		Sources: map[string][]byte{}, Settings: map[string][]byte{}, Revision: journal.Revision(),
	}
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
	next := &Catalog{
		Types: maps.Clone(c.Types), Endpoints: maps.Clone(c.Endpoints), Topics: maps.Clone(c.Topics), Subscriptions: maps.Clone(c.Subscriptions),
		Sources: maps.Clone(c.Sources), Feeds: c.Feeds, format: c.format, Settings: maps.Clone(c.Settings),
	}
	switch e := e.(type) {
	case *entry.Deploy:
		err = next.deploy(e)
	case *entry.Setting:
		err = next.set(e)
	}
	if err == nil && !next.Feeds && next.usesFeeds() {
		err = next.NeedFeeds()
	}
	if err == nil && next.Format() < ratesFormat && next.usesRates() {
		err = next.NeedFormat(ratesFormat)
	}
	return next, err
}

// ratesFormat is the first whose hosts all know the setting max_rate.
const ratesFormat = 4

func (c *Catalog) usesRates() (uses bool) {
	for _, t := range c.Types {
		uses = uses || t.chosen["max_rate"] != nil || t.Manifest.Defaults["max_rate"] != nil
	}
	return uses
}

func (c *Catalog) usesFeeds() (uses bool) {
	for _, t := range c.Types {
		uses = uses || len(t.Manifest.Upcasters) > 0 || t.chosen["indexes"] != nil || t.Manifest.Defaults["indexes"] != nil
		uses = uses || t.chosen.retains() || t.Manifest.Defaults.retains()
	}
	for _, e := range c.Endpoints {
		uses = uses || e.Headers != nil
	}
	return uses || len(c.Topics)+len(c.Subscriptions)+len(c.Sources) > 0
}

// Changes returns the entries that give c the types and settings of another catalog.
func (c *Catalog) Changes(to *Catalog) (changes []entry.Entry) {
	changes = c.Upgrade(to.Format())
	for _, name := range slices.Sorted(maps.Keys(to.Types)) {
		if old, t := c.Types[name], to.Types[name]; old == nil || old.Version != t.Version {
			changes = append(changes, t.deploy)
		}
	}
	for _, name := range differing(c.Settings, to.Settings) {
		if !strings.HasPrefix(name, ClusterSetting) && name != feedsSetting && name != formatSetting {
			changes = append(changes, &entry.Setting{Name: name, Value: to.Settings[name]})
		}
	}
	return changes
}

// differing returns, in order, the names of the settings that are not the same in both. None is empty.
func differing(a, b map[string][]byte) (names []string) {
	shared := 0
	for name, value := range b {
		before, had := a[name]
		if had {
			shared++
		}
		if !bytes.Equal(before, value) {
			names = append(names, name)
		}
	}
	if shared < len(a) {
		for name := range a {
			if b[name] == nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// SubscriptionOf returns the name of the subscription that an entry sets or removes, if it does.
func SubscriptionOf(e entry.Entry) (name string, ok bool) {
	if s, ok := e.(*entry.Setting); ok {
		return strings.CutPrefix(s.Name, subscriptionSetting)
	}
	return "", false
}

func (c *Catalog) deploy(d *entry.Deploy) (err error) {
	var chosen choices
	if old := c.Types[d.Type]; old != nil {
		chosen = old.chosen
	}
	t, err := newType(d, chosen)
	if err == nil {
		c.Types[d.Type], err = c.withRollout(*t)
	}
	return err
}

func (c *Catalog) set(s *entry.Setting) error {
	if c.Settings[s.Name] = s.Value; len(s.Value) == 0 {
		delete(c.Settings, s.Name)
	}
	name := s.Name[strings.IndexByte(s.Name, '/')+1:]
	switch strings.TrimSuffix(s.Name, name) {
	case ClusterSetting:
		return nil
	case endpointSetting:
		return setNamed(c.Endpoints, "endpoint", name, s.Value, parseEndpoint)
	case topicSetting:
		return setNamed(c.Topics, "topic", name, s.Value, parseRetention)
	case subscriptionSetting:
		return setNamed(c.Subscriptions, "subscription", name, s.Value, parseSubscription)
	case sourceSetting:
		return setNamed(c.Sources, "source", name, s.Value, func(text []byte) ([]byte, error) { return text, nil })
	}
	switch s.Name {
	case feedsSetting:
		c.Feeds = true
		return nil
	case formatSetting:
		return c.setFormat(s.Value)
	}
	t, missing := c.Type(name)
	if missing != nil {
		return missing
	}
	chosen, err := choices{}.with(c.Settings[typeSetting+name])
	if err == nil {
		t, err = t.choosing(chosen)
	}
	if err == nil {
		c.Types[name], err = c.withRollout(*t)
	}
	return err
}

func setNamed[V any](all map[string]V, what, name string, value []byte, parse func([]byte) (V, error)) (err error) {
	if len(value) == 0 {
		delete(all, name)
		return nil
	}
	all[name], err = parse(value)
	return cmp.Or(CheckName(what, name), err)
}

func findNamed[V any](all map[string]V, what, name string) (V, *problem.Problem) {
	v, ok := all[name]
	if !ok {
		return v, problem.NoSuch("unknown_"+what, what, name, slices.Collect(maps.Keys(all)))
	}
	return v, nil
}

// Source returns a source's settings, or the 404 that names the near matches.
func (c *Catalog) Source(name string) ([]byte, *problem.Problem) {
	return findNamed(c.Sources, "source", name)
}

// SetSource returns the entry that defines a source or, with no definition, removes it.
func SetSource(name string, definition []byte) *entry.Setting {
	return &entry.Setting{Name: sourceSetting + name, Value: definition}
}

// Type returns a type, or the 404 that names the near matches.
func (c *Catalog) Type(name string) (*Type, *problem.Problem) {
	if t := c.Types[name]; t != nil {
		return t, nil
	}
	return nil, problem.NoSuch("unknown_type", "deployed type", name, slices.Collect(maps.Keys(c.Types)))
}

// Patch returns the entry that lays a JSON merge patch over the type's settings.
func (t *Type) Patch(patch []byte) (*entry.Setting, error) {
	chosen, err := t.chosen.with(patch)
	if err != nil {
		return nil, err
	}
	given, _ := choices{}.with(patch)
	if err := t.Manifest.checkKeeping(given); err != nil {
		return nil, err
	}
	value, err := json.Marshal(chosen, json.Deterministic(true))
	return &entry.Setting{Name: typeSetting + t.Name, Value: value}, err
}
