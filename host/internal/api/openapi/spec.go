// Package openapi describes the HTTP API in OpenAPI 3.1: all of it, and one type with its module's schemas.
//
// The source is the YAML in spec, which is not read until a document is asked for. It has these shorthands:
//
//	!schemas Name [description]  a $ref to a component; likewise !parameters, !responses and the other sections
//	!page Name                   the schema of a page of a list of those
//	!optional {schema}           an object whose properties may be null unless they are required, as a request's may
//	"404": description           a response that is a problem document
//
// The responses under a status in components are the problems that any operation can have, and each operation gets them.
package openapi

import (
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

//go:embed spec/*.yaml
var sources embed.FS

// Document returns the description of the whole API, which the caller must not change.
var Document = sync.OnceValue(func() []byte {
	text, err := json.Marshal(assemble())
	if err != nil {
		panic(err)
	}
	return text
})

// assemble panics on a mistake in the sources, which any test of a document would meet.
func assemble() *object {
	document := objectOf()
	files, _ := fs.Glob(sources, "spec/*.yaml") // The pattern is valid.
	for _, file := range files {
		var root yaml.Node
		text, _ := sources.ReadFile(file) // It is embedded.
		if err := yaml.Unmarshal(text, &root); err != nil {
			panic(fmt.Errorf("%s: %w", file, err))
		}
		document.overlay(fromYAML(root.Content[0]).(*object))
	}
	addProblems(document)
	return document
}

func fromYAML(n *yaml.Node) any {
	switch n.Kind {
	case yaml.AliasNode:
		return fromYAML(n.Alias)
	case yaml.SequenceNode:
		elements := make([]any, len(n.Content))
		for i, element := range n.Content {
			elements[i] = fromYAML(element)
		}
		return elements
	case yaml.MappingNode:
		o := objectOf()
		for pair := range slices.Chunk(n.Content, 2) {
			if value := fromYAML(pair[1]); pair[0].Value == "<<" {
				o.overlay(value.(*object))
			} else {
				o.set(pair[0].Value, value)
			}
		}
		if n.Tag == "!optional" {
			allowNulls(o)
		}
		return o
	}
	switch n.Tag {
	case "!!str":
		return n.Value
	case "!!bool":
		return n.Value == "true"
	case "!!int", "!!float":
		return jsontext.Value(n.Value)
	case "!!null":
		panic(fmt.Errorf("line %d: a key has no value; a comma in braces needs quotes", n.Line))
	case "!page":
		return objectOf("type", "object", "required", []any{"items", "next"}, "properties", objectOf(
			"items", objectOf("type", "array", "items", ref("schemas", n.Value)),
			"next", objectOf("type", []any{"string", "null"}, "description", "The cursor of the next page, or null after the last.")))
	}
	name, description, described := strings.Cut(n.Value, " ")
	if described {
		return ref(n.Tag[1:], name).set("description", description)
	}
	return ref(n.Tag[1:], name)
}

const components = "#/components/"

func ref(section, name string) *object { return objectOf("$ref", components+section+"/"+name) }

func allowNulls(schema *object) {
	properties := schema.at("properties")
	for name := range properties.all() {
		switch property := properties.at(name); {
		case slices.Contains(schema.list("required"), any(name)):
		case property.text("type") != "" && property.get("enum") == nil:
			property.set("type", []any{property.text("type"), "null"})
		default:
			either := objectOf("anyOf", []any{property, objectOf("type", "null")})
			if description := property.text("description"); description != "" {
				either.set("description", description)
				property.remove("description")
			}
			properties.set(name, either)
		}
	}
}

func addProblems(document *object) {
	shared, common := document.at("components", "responses"), objectOf()
	for status, response := range shared.all() {
		if code, err := strconv.Atoi(status); err == nil {
			name := strings.ReplaceAll(http.StatusText(code), " ", "")
			shared.remove(status)
			shared.set(name, problemResponse(response))
			common.set(status, ref("responses", name))
		}
	}
	for _, item := range document.at("paths").all() {
		for method, operation := range item.(*object).all() {
			operation := operation.(*object)
			responses, needsToken := operation.at("responses"), operation.get("security") == nil || len(operation.list("security")) > 0
			for status, response := range responses.all() {
				if _, isShort := response.(string); isShort {
					responses.set(status, problemResponse(response))
				}
			}
			for status, response := range common.all() {
				switch status {
				case "401", "503", "504":
					if !needsToken {
						continue
					}
				case "413", "415":
					if method == "get" || method == "delete" {
						continue
					}
				}
				responses.set(status, response)
			}
			slices.Sort(responses.names)
		}
	}
}

// problemResponse completes a response, or its description.
func problemResponse(given any) *object {
	response, ok := given.(*object)
	if !ok {
		response = objectOf("description", given)
	}
	return response.set("content", objectOf("application/problem+json", objectOf("schema", ref("schemas", "Problem"))))
}
