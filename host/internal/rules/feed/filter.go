package feed

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/field"
)

// Filter selects the entries for which all its parts hold. A list is "any of". A nil Filter selects all.
type Filter struct {
	Names     []string                  `json:"names,omitzero"`
	Keys      []string                  `json:"keys,omitzero"`
	KeyPrefix string                    `json:"key_prefix,omitzero"`
	Data      map[string]jsontext.Value `json:"data,omitzero"`

	keys   map[string]bool
	values map[string]map[string]bool // By path.
}

// Compile checks f, and must come before its use.
func (f *Filter) Compile() error {
	if f == nil {
		return nil
	}
	if f.Names != nil && len(f.Names) == 0 || f.Keys != nil && len(f.Keys) == 0 {
		return errors.New("an empty list in a filter would match nothing; fill it, or leave it out")
	}
	f.keys, f.values = map[string]bool{}, map[string]map[string]bool{}
	for _, key := range f.Keys {
		f.keys[key] = true
	}
	for path, wanted := range f.Data {
		if err := field.Check(path); err != nil {
			return fmt.Errorf("filter: %w", err)
		}
		either := []jsontext.Value{wanted}
		if wanted.Kind() == '[' {
			_ = json.Unmarshal(wanted, &either) // It was read as valid.
		}
		f.values[path] = map[string]bool{}
		for _, value := range either {
			f.values[path][field.Text(value)] = true
		}
		if len(either) == 0 || slices.ContainsFunc(either, func(v jsontext.Value) bool { return v.Kind() == '[' || v.Kind() == '{' }) {
			return fmt.Errorf(`the filter on %q must be a string, number, boolean or null, or a list of them; for a nested field write "%[1]s.name"`, path)
		}
	}
	return nil
}

// EventNames returns those that f asks for.
func (f *Filter) EventNames() []string {
	if f == nil {
		return nil
	}
	return f.Names
}

// Admits reports whether an entry passes, which calls data only if that decides.
func (f *Filter) Admits(key, name string, data func() []byte) bool {
	if f == nil {
		return true
	}
	if f.Names != nil && !slices.Contains(f.Names, name) || f.Keys != nil && !f.keys[key] || !strings.HasPrefix(key, f.KeyPrefix) {
		return false
	}
	var document []byte
	for path, wanted := range f.values {
		if document == nil {
			document = data()
		}
		found := false
		if field.Values(document, path, func(text string) { found = found || wanted[text] }); !found {
			return false
		}
	}
	return true
}
