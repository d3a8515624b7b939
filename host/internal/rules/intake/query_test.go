package intake

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
)

func finding(t testing.TB) *catalog.Handler {
	m, err := catalog.ReadManifest([]byte(`{"type":"t","commands":{"c":{}},"queries":{"find":{"schema":{"$defs":{"sku":{"type":"string"}},"properties":{
		"name":{"type":"string"},"most":{"type":"integer"},"any":{},"sku":{"$ref":"#/$defs/sku"},"note":{"anyOf":[{"type":"string"},{"type":"null"}]}}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return m.Queries["find"]
}

func TestAParameterIsTextWhereTheSchemaNeedsText(t *testing.T) {
	for given, want := range map[string]string{
		"name=12&most=12&any=12": `{"name":"12","most":12,"any":12}`,
		"sku=12&most=12":         `{"sku":"12","most":12}`,
		"note=12":                `{"note":"12"}`,
		"note=null":              `{"note":null}`,
		"most=a":                 "most: got string, want integer",
		"name=a&name=b":          "duplicate",
		"name=caf\xe9":           `"name" is not UTF-8`,
	} {
		q := new(Query)
		for parameter := range strings.SplitSeq(given, "&") {
			name, value, _ := strings.Cut(parameter, "=")
			q.Fields = append(q.Fields, Field{name, value})
		}
		if args, p := arguments(finding(t), q); p == nil && string(args) != want || p != nil && !strings.Contains(p.Detail, want) {
			t.Errorf("%q gives %s, %v; want %s", given, args, p, want)
		}
	}
}

func FuzzAParameterIsOneField(f *testing.F) {
	f.Add("any", `1,"name":"b"`, "a\xff")
	f.Add(`a":1,"b`, ` [1] `, `"\`)
	query := finding(f)
	f.Fuzz(func(t *testing.T, name, value, text string) {
		args, p := arguments(query, &Query{Fields: []Field{{name, value}, {"name", text}}})
		var got map[string]json.RawMessage
		var gotText string
		if p == nil && (json.Unmarshal(args, &got) != nil || len(got) != 2 || got[name] == nil || json.Unmarshal(got["name"], &gotText) != nil || gotText != text || !utf8.Valid(args)) {
			t.Fatalf("%q=%q and name=%q give %s", name, value, text, args)
		}
	})
}
