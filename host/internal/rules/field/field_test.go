package field_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/field"
)

var names = []string{"a", "b", "<ü>", "a.b"} // JSON escapes the third, and no path reaches the last.

func anyValue(r *rand.Rand, depth int) any {
	switch kind := r.IntN(4); {
	case depth == 0 || kind == 0:
		return []any{nil, true, false, 0, -3, 2.5, "", "5", "null", `"}]\`, "ü\n"}[r.IntN(11)]
	case kind == 1:
		list := []any{}
		for range r.IntN(4) {
			list = append(list, anyValue(r, depth-1))
		}
		return list
	}
	object := map[string]any{}
	for range r.IntN(5) {
		object[names[r.IntN(len(names))]] = anyValue(r, depth-1)
	}
	return object
}

func plainValues(v any, path []string) (texts []string) {
	switch v := v.(type) {
	case []any:
		for _, element := range v {
			texts = append(texts, plainValues(element, path)...)
		}
		return texts
	case map[string]any:
		if len(path) > 0 && slices.Contains(slices.Collect(maps.Keys(v)), path[0]) {
			return plainValues(v[path[0]], path[1:])
		}
		return nil
	}
	if len(path) > 0 {
		return nil
	} else if text, ok := v.(string); ok {
		return []string{`"` + text}
	} else if v == nil {
		return []string{"null"}
	}
	return []string{fmt.Sprint(v)}
}

func values(document []byte, path string) (texts []string) {
	field.Values(document, path, func(text string) { texts = append(texts, text) })
	return texts
}

func TestValuesAreThoseOfTheDecodedDocument(t *testing.T) {
	r, found := rand.New(rand.NewPCG(1, 0)), 0
	for range 20_000 {
		v := anyValue(r, 4)
		document, _ := json.MarshalIndent(v, "\r", " ")
		if r.IntN(2) == 0 {
			document, _ = json.Marshal(v)
		}
		var steps []string
		for range r.IntN(4) {
			steps = append(steps, names[r.IntN(3)])
		}
		path, before := strings.Join(steps, "."), bytes.Clone(document)
		got, want := values(document, path), plainValues(v, steps)
		if found += len(got); !slices.Equal(got, want) {
			t.Fatalf("%s has %q at %q, not %q", document, want, path, got)
		}
		// A reader that has met a broken document must not spoil the next, or the last.
		if values(document[:r.IntN(len(document))], path); !bytes.Equal(document, before) {
			t.Fatalf("reading %s, which others share, made it %s", before, document)
		}
	}
	if found < 1000 {
		t.Errorf("only %d values were found", found)
	}
}

func TestAQueryFindsAValueInAnySpelling(t *testing.T) {
	for _, c := range []struct {
		stored, typed string
		found         bool
	}{
		{`9.5`, "9.50", true}, {`5.0`, "5", true}, {`1000`, "1e3", true}, {`1E+2`, "100", true}, {`-0.0`, "0", true},
		{`"5"`, "5", true}, {`"9.50"`, "9.50", true}, {`"\u00fc"`, "ü", true}, {`""`, "", true}, {`true`, "true", true}, {`null`, "null", true},
		{`9007199254740993`, "9007199254740993", true}, {`9007199254740993`, "9007199254740992", false},
		{`"9.5"`, "9.50", false}, {`5`, " 5", false}, {`5`, "05", false}, {`"a"`, `"a"`, false}, {`null`, "", false}, {`1e999`, "2e999", false},
	} {
		if got := slices.Contains(field.Meanings(c.typed), values([]byte(c.stored), "")[0]); got != c.found {
			t.Errorf("a query for %q finds %s: %v", c.typed, c.stored, got)
		}
	}
}
