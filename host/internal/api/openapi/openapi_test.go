package openapi

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
)

// parsed is a document as another program reads it.
type parsed struct {
	t        *testing.T
	root     any
	compiler *jsonschema.Compiler
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(t *testing.T, text []byte) parsed {
	d := parsed{t, must(jsonschema.UnmarshalJSON(bytes.NewReader(text))), jsonschema.NewCompiler()}
	if err := d.compiler.AddResource("urn:document", d.root); err != nil {
		t.Fatal(err)
	}
	return d
}

func forType(t *testing.T, manifest string) parsed {
	t.Helper()
	m := must(catalog.ReadManifest([]byte(`{"type":"t",` + manifest + `}`)))
	return parse(t, must(ForType(&catalog.Type{Name: "t", Version: 1, Manifest: m})))
}

func pointer(tokens ...string) (joined string) {
	for _, token := range tokens {
		joined += "/" + strings.ReplaceAll(token, "/", "~1")
	}
	return joined
}

func (d parsed) at(pointer string) map[string]any {
	found, _ := d.root.(map[string]any)
	for _, token := range strings.Split(pointer, "/")[1:] {
		found, _ = found[strings.ReplaceAll(token, "~1", "/")].(map[string]any)
	}
	return found
}

func (d parsed) check(pointer string, value any) error {
	return must(d.compiler.Compile("urn:document#" + (&url.URL{Fragment: pointer}).EscapedFragment())).Validate(value)
}

func (d parsed) allows(pointer, text string) bool {
	return d.check(pointer, must(jsonschema.UnmarshalJSON(strings.NewReader(text)))) == nil
}

func walk(pointerSoFar string, value any, visit func(pointer string, o map[string]any)) {
	switch value := value.(type) {
	case map[string]any:
		visit(pointerSoFar, value)
		for name, member := range value {
			walk(pointerSoFar+pointer(name), member, visit)
		}
	case []any:
		for i, element := range value {
			walk(fmt.Sprint(pointerSoFar, "/", i), element, visit)
		}
	}
}

func (d parsed) hangsTogether() {
	d.t.Helper()
	operations, links := map[any]bool{}, map[string]any{}
	walk("", d.root, func(at string, o map[string]any) {
		if ref, ok := o["$ref"].(string); ok && d.at(ref[1:]) == nil {
			d.t.Errorf("%s refers to %s, which is not there", at, ref)
		}
		switch id := o["operationId"]; {
		case id != nil && strings.Contains(at, "/links/"):
			links[at] = id
		case id != nil && (operations[id] || o["summary"] == nil || o["tags"] == nil):
			d.t.Errorf("%s needs an id of its own, a summary and a tag", at)
		default:
			operations[id] = true
		}
	})
	for at, id := range links {
		if !operations[id] {
			d.t.Errorf("%s leads to %s, which is not there", at, id)
		}
	}
	for name := range d.at("/components/schemas") {
		if !regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`).MatchString(name) {
			d.t.Errorf("the schema %q cannot name a generated type", name)
		}
	}
}

func TestReferencesAndLinksLeadSomewhere(t *testing.T) { parse(t, Document()).hangsTogether() }

func TestExamplesFitTheirSchemas(t *testing.T) {
	d, count := parse(t, Document()), 0
	walk("", d.root, func(at string, o map[string]any) {
		examples, _ := o["examples"].([]any)
		if o["example"] != nil {
			at, examples = at+"/schema", []any{o["example"]}
		}
		for _, example := range examples {
			count++
			if err := d.check(at, example); err != nil {
				t.Error(err)
			}
		}
	})
	if count < 30 {
		t.Errorf("only %d examples were found", count)
	}
}

func TestACommandsSchemaAllowsWhatTheHostDoes(t *testing.T) {
	const node = `{"type":"object","properties":{"n":{"type":"integer","maximum":9223372036854775807},"kids":{"type":"array","items":%s}},"additionalProperties":false}`
	tree := func(item string) string { return fmt.Sprintf(node, item) }
	for name, text := range map[string]string{
		"as Go, Rust and TypeScript write it": `{"$ref":"#/$defs/t0","$defs":{"t0":` + tree(`{"anyOf":[{"$ref":"#/$defs/t0"},{"type":"null"}]}`) + `}}`,
		"as Python does":                      `{"$ref":"#/$defs/Node","$defs":{"Node":` + tree(`{"$ref":"#/$defs/Kid"}`) + `,"Kid":` + tree(`{"$ref":"#/$defs/Node"}`) + `}}`,
		"to the root":                         tree(`{"$ref":"#"}`),
		"to a property":                       tree(`{"properties":{"n":{"$ref":"#/properties/n"}}}`),
		"into a list":                         `{"anyOf":[` + tree(`{"$ref":"#/anyOf/0"}`) + `]}`,
		"to an odd name":                      `{"$ref":"#/$defs/a~1b%20%E8%8C%B6","$defs":{"a/b 茶":` + tree(`{"$ref":"#/$defs/ab"}`) + `,"ab":false}}`,
		"to an anchor":                        `{"$ref":"#top","$defs":{"x":{"$anchor":"top","allOf":[` + tree(`{"$ref":"#top"}`) + `]}}}`,
		"to a dynamic anchor":                 `{"$dynamicAnchor":"top","allOf":[` + tree(`{"$dynamicRef":"#top"}`) + `]}`,
		"by ids": `{"$id":"https://shop.example/a","$ref":"b","$defs":{"kid":true,"b":{"$id":"b","$defs":{"kid":{"$ref":"a"}},"allOf":[` +
			tree(`{"$ref":"#/$defs/kid"}`) + `]}}}`,
		"by a URN":        `{"$id":"urn:shop:a","$ref":"#/$defs/x","$defs":{"x":` + tree(`{"$ref":"#/$defs/x"}`) + `}}`,
		"of draft 7":      `{"$schema":"http://json-schema.org/draft-07/schema#","$ref":"#/definitions/x","definitions":{"x":` + tree(`{"$ref":"#/definitions/x"}`) + `}}`,
		"that are fields": `{"properties":{"$ref":{"type":"integer"},"$defs":false,"n":{"type":"integer"}},"not":{"const":{"$id":"x"}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			// The first command takes the names that the second's definitions would have.
			d := forType(t, `"commands":{"a":{"schema":{"$ref":"#/$defs/t0","$defs":{"t0":{"type":"string"}}}},"a_":{"schema":`+text+`}}`)
			d.hangsTogether()
			host, verdicts := must(schema.Compile([]byte(text))), map[bool]bool{}
			for _, body := range []string{
				`{}`, `"text"`, `{"n":9223372036854775807}`, `{"n":9223372036854775808}`, `{"n":"1"}`, `{"kids":[null]}`, `{"kids":[{"n":1}]}`,
				`{"kids":[{"n":"1"}]}`, `{"kids":[{"kids":[{"n":"1"}]}]}`, `{"$ref":1}`, `{"$ref":"1"}`, `{"$defs":1}`, `{"$id":"x"}`,
			} {
				_, misfit := host.Check([]byte(body))
				verdicts[misfit == nil] = true
				if d.allows(pointer("paths", "/v1/actors/t/{id}/a_", "post", "requestBody", "content", "application/json", "schema"), body) != (misfit == nil) {
					t.Errorf("the document differs about %s, of which the host says: %v", body, misfit.Err())
				}
			}
			if len(verdicts) != 2 {
				t.Error("the bodies do not try this schema")
			}
		})
	}
}

func TestASchemaThatNoDeployChecksMayBeAnything(t *testing.T) {
	for _, text := range []string{`5`, `null`, `{"type":"tree"}`, `{"$ref":"#/$defs/missing"}`, `{"$ref":"https://shop.example/a.json"}`} {
		d := forType(t, `"commands":{"a":{"reply":`+text+`}},"state":`+text)
		if d.hangsTogether(); !d.allows("/components/schemas/AReply", `[]`) || !d.allows("/components/schemas/State", `1`) {
			t.Errorf("%s refuses some JSON", text)
		}
	}
}

func TestNamesThatLookAlikeStayApart(t *testing.T) {
	d := forType(t, `"commands":{"a.b":{},"a-b":{},"_":{},"_1":{},"watch":{},"hidden":{"private":true,"schema":{"title":"secret"}}},
		"queries":{"a.b":{},"_":{}},"events":{"_":{"schema":{"type":"integer"}}}`)
	d.hangsTogether()
	if got := slices.Sorted(maps.Keys(d.at(pointer("paths", "/v1/actors/t/{id}/watch")))); !slices.Equal(got, []string{"get", "post"}) {
		t.Errorf("the command watch leaves its path with %v", got)
	}
	if all := fmt.Sprint(d.root); strings.Contains(all, "hidden") || strings.Contains(all, "secret") {
		t.Error("a private command is described")
	}
}

func TestEventsAreToldApartByName(t *testing.T) {
	d := forType(t, `"commands":{"a":{}},"events":{"paid":{"schema":{"type":"integer"}},"sent":{"schema":{"type":"string"}}},
		"upcasters":[{"event":"paid","as":"paid@1","schema":{"type":"array"}},{"event":"posted","as":"posted@1","schema":{"type":"string"}}]`)
	for event, want := range map[string]bool{
		`"paid","data":1`: true, `"paid","data":[]`: true, `"sent","data":""`: true, `"posted","data":""`: true,
		`"paid","data":""`: false, `"sent","data":[]`: false, `"lost","data":1`: false,
	} {
		if d.allows("/components/schemas/Event", `{"seq":1,"time":"2030-01-31T09:30:00Z","name":`+event+`}`) != want {
			t.Errorf("the event %s is allowed: %v", event, !want)
		}
	}
}

func TestAQueryHasAParameterForEachFieldIfThatIsEnough(t *testing.T) {
	for fields, want := range map[string]string{
		``: ``, `"b":{"type":"string"},"a":{"type":"integer"}`: `b a`,
		`"a":{"type":"array"}`: `args`, `"a":{"anyOf":[{"type":"string"},{"type":"null"}]}`: `args`, `"args":{"type":"string"}`: `args`,
	} {
		d := forType(t, `"commands":{"a":{}},"queries":{"q":{"schema":{"type":"object","properties":{`+fields+`},"additionalProperties":false}}}`)
		var names []string
		for _, parameter := range d.at(pointer("paths", "/v1/actors/t/{id}/queries/q", "get"))["parameters"].([]any)[1:] {
			names = append(names, parameter.(map[string]any)["name"].(string))
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("{%s} has the parameters %q, want %q", fields, got, want)
		}
	}
}
