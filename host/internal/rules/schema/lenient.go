package schema

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// CompileLenient compiles what a guest reads of stored events: an object may lack fields or have
// unknown ones, but not both. That would be a renamed field, which it would silently read as zero.
// An optional field counts as lacking only if it is new: if there is an earlier schema, and that has none of its name.
func CompileLenient(text, earlier []byte) (*Schema, error) {
	if len(text) == 0 {
		return Compile(nil)
	}
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	isNew := func(string) bool { return false }
	if before, err := jsonschema.UnmarshalJSON(bytes.NewReader(earlier)); err == nil {
		had := map[string]bool{}
		walk(before, func(_, properties map[string]any) {
			for name := range properties {
				had[name] = true
			}
		})
		isNew = func(name string) bool { return !had[name] }
	}
	walk(doc, func(keywords, properties map[string]any) { loosen(keywords, properties, isNew) })
	if text, err = json.Marshal(doc); err != nil {
		return nil, err
	}
	return Compile(text)
}

// walk visits a schema's parts, the innermost first.
func walk(doc any, visit func(keywords, properties map[string]any)) {
	keywords, isObject := doc.(map[string]any)
	for keyword, value := range keywords {
		var inner []any
		switch keyword {
		case "items", "additionalProperties":
			inner = []any{value}
		case "anyOf", "oneOf", "allOf", "prefixItems":
			inner, _ = value.([]any)
		case "properties", "$defs":
			named, _ := value.(map[string]any)
			inner = slices.Collect(maps.Values(named))
		}
		for _, part := range inner {
			walk(part, visit)
		}
	}
	if properties, _ := keywords["properties"].(map[string]any); isObject {
		visit(keywords, properties)
	}
}

func loosen(keywords, properties map[string]any, isNew func(string) bool) {
	also, _ := keywords["allOf"].([]any)
	if alternatives, ok := keywords["oneOf"]; ok { // Once loosened, several may fit.
		also = append(also, map[string]any{"anyOf": alternatives})
		delete(keywords, "oneOf")
	}
	if keywords["additionalProperties"] == false {
		delete(keywords, "additionalProperties")
	}
	required, _ := keywords["required"].([]any)
	known := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if known[name] = true; isNew(name) && !slices.Contains(required, any(name)) {
			required = append(required, name)
		}
	}
	if len(required) > 0 {
		also = append(also, map[string]any{"anyOf": []any{
			map[string]any{"required": required}, map[string]any{"properties": known, "additionalProperties": false},
		}})
		delete(keywords, "required")
	}
	if also != nil {
		keywords["allOf"] = also
	}
}
