package schema

import (
	"bytes"
	"encoding/json"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// CompileLenient compiles what a guest reads of stored events: an object may lack fields or have
// unknown ones, but not both. That would be a renamed field, which it would silently read as zero.
func CompileLenient(text []byte) (*Schema, error) {
	if len(text) == 0 {
		return Compile(nil)
	}
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	loosen(doc)
	if text, err = json.Marshal(doc); err != nil {
		return nil, err
	}
	return Compile(text)
}

func loosen(doc any) {
	keywords, _ := doc.(map[string]any)
	for keyword, value := range keywords {
		switch keyword {
		case "items", "additionalProperties":
			loosen(value)
		case "anyOf", "oneOf", "allOf", "prefixItems":
			list, _ := value.([]any)
			for _, inner := range list {
				loosen(inner)
			}
		case "properties", "$defs":
			named, _ := value.(map[string]any)
			for _, inner := range named {
				loosen(inner)
			}
		}
	}
	also, _ := keywords["allOf"].([]any)
	if alternatives, ok := keywords["oneOf"]; ok { // Once loosened, several may fit.
		also = append(also, map[string]any{"anyOf": alternatives})
		delete(keywords, "oneOf")
	}
	if keywords["additionalProperties"] == false {
		delete(keywords, "additionalProperties")
	}
	if required, ok := keywords["required"]; ok {
		known := map[string]any{}
		named, _ := keywords["properties"].(map[string]any)
		for name := range named {
			known[name] = true
		}
		also = append(also, map[string]any{"anyOf": []any{
			map[string]any{"required": required}, map[string]any{"properties": known, "additionalProperties": false},
		}})
		delete(keywords, "required")
	}
	if also != nil {
		keywords["allOf"] = also
	}
}
