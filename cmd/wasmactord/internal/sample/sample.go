// Package sample makes examples, for people to edit, of what a type declares.
package sample

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
	"github.com/wasmactor/wasmactor/host/client"
)

// maxDepth bounds the work that a deeply nested schema can cause.
const maxDepth = 8

// openers are usual names of a command that a new actor accepts.
var openers = []string{"create", "open", "start", "add", "append", "deposit"}

// Curl returns a command line that sends one of the type's commands, and false
// if outsiders may send none.
func Curl(server string, t client.Type) (string, bool) {
	for _, name := range slices.Concat(openers, slices.Sorted(maps.Keys(t.Commands))) {
		if d, ok := t.Commands[name]; ok && !d.Private {
			target := server + "/v1/actors/" + url.PathEscape(t.Type) + "/demo/" + url.PathEscape(name)
			return "curl " + term.Quote(target) + " -d " + term.Quote(JSON(d.Schema)), true
		}
	}
	return "", false
}

// JSON returns a value with the shape of a JSON Schema: the required fields, of
// the right types.
func JSON(schema json.RawMessage) string {
	var parsed any
	if json.Unmarshal(schema, &parsed) != nil {
		return "{}"
	}
	return value(parsed, maxDepth)
}

func value(schema any, depth int) string {
	s, _ := schema.(map[string]any)
	if choices, _ := s["enum"].([]any); len(choices) > 0 {
		return encode(choices[0])
	}
	kind := s["type"]
	if kinds, _ := kind.([]any); len(kinds) > 0 {
		kind = kinds[0]
	}
	switch {
	case kind == "boolean":
		return "true"
	case kind == "integer" || kind == "number":
		return "1"
	case s["format"] == "date-time":
		return `"2030-01-01T00:00:00Z"`
	case kind == "string":
		return `"text"` // which is valid base64 too
	case kind == "array" && depth > 0 && s["items"] != nil:
		return "[" + value(s["items"], depth-1) + "]"
	case kind == "array":
		return "[]"
	}
	var members []string
	properties, _ := s["properties"].(map[string]any)
	required, _ := s["required"].([]any)
	for _, field := range required {
		if name, ok := field.(string); ok && depth > 0 {
			members = append(members, encode(name)+":"+value(properties[name], depth-1))
			delete(properties, name) // a name required twice must not double the work
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func encode(decoded any) string {
	text, _ := json.Marshal(decoded) // it came from JSON
	return string(text)
}
