package feed_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
)

func compile(t *testing.T, text []byte) (*feed.Filter, error) {
	t.Helper()
	f := new(feed.Filter)
	if err := json.Unmarshal(text, f); err != nil {
		t.Fatal(err)
	}
	return f, f.Compile()
}

func TestAFilterAdmitsWhatMeetsAllItsParts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	words, values := []any{"", "eu", "eu-1", "us"}, []any{"5", 5, 5.5, true, "true", nil, ""}
	one := func(from []any) any { return from[r.IntN(len(from))] }
	admitted := 0
	for range 5000 {
		key, name, qty, tiers := one(words).(string), one(words).(string), one(values), []any{one(values), one(values)}
		data, _ := json.Marshal(map[string]any{"qty": qty, "lines": []any{map[string]any{"tier": tiers[0]}, map[string]any{"tier": tiers[1]}}})

		parts, wanted, want := map[string]any{}, map[string]any{}, true
		maybe := func(in map[string]any, part string, from []any, found ...any) {
			if list := []any{one(from), one(from), one(from)}[:r.IntN(4)]; len(list) > 0 && r.IntN(2) == 0 {
				in[part], want = list, want && slices.ContainsFunc(found, func(v any) bool { return slices.Contains(list, v) })
			}
		}
		maybe(parts, "names", words, name)
		maybe(parts, "keys", words, key)
		if prefix := one(words).(string); r.IntN(3) == 0 {
			parts["key_prefix"], want = prefix, want && strings.HasPrefix(key, prefix)
		}
		needsData := want
		maybe(wanted, "qty", values, qty)
		maybe(wanted, "lines.tier", values, tiers...)
		parts["data"] = wanted

		text, _ := json.Marshal(parts)
		f, err := compile(t, text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		reads := 0
		got := f.Admits(key, name, func() []byte { reads++; return data })
		if got != want || (reads == 1) != (needsData && len(wanted) > 0) || reads > 1 {
			t.Fatalf("%s gives %v for the key %q, the name %q and %s, which it reads %d times", text, got, key, name, data, reads)
		} else if got {
			admitted++
		}
	}
	if admitted < 500 || admitted > 4500 {
		t.Errorf("%d of 5000 are admitted, so one answer is hardly tested", admitted)
	}
}

func TestAFilterThatCouldMatchNothingIsRefused(t *testing.T) {
	for text, cause := range map[string]string{
		`{"names":[]}`:              "empty list",
		`{"keys":[]}`:               "empty list",
		`{"data":{"qty":[]}}`:       "must be a string",
		`{"data":{"a":{"b":1}}}`:    `"a.name"`,
		`{"data":{"":1}}`:           "is not a field",
		`{"data":{"customer..":1}}`: "is not a field",
	} {
		if _, err := compile(t, []byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}
