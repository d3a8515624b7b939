package field_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/field"
	"github.com/wasmactor/wasmactor/internal/fuzz"
)

// valuesAt is [field.Values] on a document that has been taken apart.
func valuesAt(v jsontext.Value, path []string) (texts []string) {
	var items []jsontext.Value
	var members map[string]jsontext.Value
	switch {
	case v.Kind() == '[' && json.Unmarshal(v, &items) == nil:
		for _, item := range items {
			texts = append(texts, valuesAt(item, path)...)
		}
	case v.Kind() == '{' && json.Unmarshal(v, &members) == nil:
		if len(path) > 0 && members[path[0]] != nil {
			return valuesAt(members[path[0]], path[1:])
		}
	case len(path) == 0:
		return []string{field.Text(v)}
	}
	return texts
}

func FuzzValues(f *testing.F) {
	f.Add([]byte(`{"a":[{"b":1.50},{"b":["x\u0041",null,{}]},7],"\u0062":true}`), "a.b")
	f.Fuzz(func(t *testing.T, document []byte, path string) {
		var got []string
		fuzz.InProportion(t, len(document), func() { field.Values(document, path, func(text string) { got = append(got, text) }) })
		if field.Check(path) != nil || !jsontext.Value(document).IsValid() {
			return
		}
		if want := valuesAt(document, strings.Split(path, ".")); !slices.Equal(got, want) {
			t.Errorf("got %q; want %q", got, want)
		}
	})
}
