package openapi

import (
	"bytes"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
)

// A module's schema is self-contained, so its references would mean something else inside a document.
// Each schema that one refers to becomes a component of its own, which is also all that most generators can follow.

// hoist adds a module's schema to the components, under a name like the one given, and returns the name.
func hoist(into *object, name string, text jsontext.Value) string {
	h := hoisting{into: into, name: name, places: map[string]any{}, bases: map[*object]*url.URL{}, names: map[*object]string{}}
	root, base := readSchema(text), &url.URL{Scheme: "https", Host: "module.invalid", Path: "/"}
	h.places[base.String()] = root
	h.index(root, base)
	return h.component(root, name, base)
}

// readSchema allows anything in place of one that is not valid in 2020-12, since a deploy checks neither a reply's nor the state's.
func readSchema(text jsontext.Value) any {
	if len(text) == 0 {
		return true
	}
	root, err := readTree(jsontext.NewDecoder(bytes.NewReader(text)))
	if o, ok := root.(*object); ok && err == nil {
		o.remove("$schema")
		text, err = json.Marshal(o)
	}
	if err == nil {
		_, err = schema.Compile(text)
	}
	if err != nil {
		return objectOf("description", "Any JSON: the module's schema for this is not valid JSON Schema 2020-12.")
	}
	return root
}

type hoisting struct {
	into   *object
	name   string
	places map[string]any       // By the URL of each $id and anchor.
	bases  map[*object]*url.URL // What each schema's references are relative to.
	names  map[*object]string   // Of those that are components.
}

// mapSubschemas returns a keyword's value with each schema in it replaced. Anything else is data, whatever it looks like.
func mapSubschemas(keyword string, value any, replace func(any) any) any {
	switch keyword {
	case "items", "contains", "additionalProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties",
		"not", "if", "then", "else", "contentSchema":
		return replace(value)
	case "allOf", "anyOf", "oneOf", "prefixItems":
		given, _ := value.([]any)
		each := make([]any, len(given))
		for i, element := range given {
			each[i] = replace(element)
		}
		return each
	case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
		given, _ := value.(*object)
		named := objectOf()
		for name, member := range given.all() {
			named.set(name, replace(member))
		}
		return named
	}
	return value
}

func (h *hoisting) index(value any, base *url.URL) {
	s, ok := value.(*object)
	if !ok {
		return
	}
	if id, err := base.Parse(s.text("$id")); err == nil && s.text("$id") != "" {
		base, h.places[id.String()] = id, s
	}
	h.bases[s] = base
	for keyword, inner := range s.all() {
		if keyword == "$anchor" || keyword == "$dynamicAnchor" {
			h.places[base.String()+"#"+s.text(keyword)] = s
		}
		mapSubschemas(keyword, inner, func(sub any) any { h.index(sub, base); return sub })
	}
}

func (h *hoisting) component(value any, name string, base *url.URL) string {
	s, isObject := value.(*object)
	if known, ok := h.names[s]; ok {
		return known
	}
	name = unused(name, func(name string) bool { return h.into.get(name) != nil })
	switch h.into.set(name, objectOf()); {
	case isObject:
		h.names[s] = name
		h.into.set(name, h.rewrite(s, base))
	case value == false:
		h.into.at(name).set("not", objectOf())
	}
	return name
}

func (h *hoisting) rewrite(value any, base *url.URL) any {
	s, ok := value.(*object)
	if !ok {
		return value
	}
	if own := h.bases[s]; own != nil {
		base = own
	}
	out, second := objectOf(), []any(nil)
	for keyword, inner := range s.all() {
		switch keyword {
		case "$schema", "$id", "$anchor", "$dynamicAnchor", "$vocabulary", "$defs", "definitions":
		case "discriminator", "xml", "externalDocs": // They meant nothing to the host, and OpenAPI has rules for them.
		case "$ref", "$dynamicRef":
			if target := h.follow(s.text(keyword), base); target != nil && out.get("$ref") == nil {
				out.overlay(target)
			} else if target != nil {
				second = []any{target}
			}
		default:
			out.set(keyword, mapSubschemas(keyword, inner, func(sub any) any { return h.rewrite(sub, base) }))
		}
	}
	if second != nil {
		out.set("allOf", append(out.list("allOf"), second...))
	}
	return out
}

var unescapeToken = strings.NewReplacer("~1", "/", "~0", "~")

// follow returns nil for a reference that leaves the schema, which only one to a metaschema can.
func (h *hoisting) follow(reference string, base *url.URL) *object {
	u, err := base.Parse(reference)
	if err != nil {
		return nil
	}
	fragment := ""
	if _, after, has := strings.Cut(reference, "#"); has {
		fragment, _ = url.PathUnescape(after) // It has been parsed.
	}
	u.Fragment, u.RawFragment = "", ""
	target, label := h.places[u.String()], fragment
	if pointer, isPointer := strings.CutPrefix(fragment, "/"); isPointer {
		for token := range strings.SplitSeq(pointer, "/") {
			label = unescapeToken.Replace(token)
			target = child(target, label)
		}
	} else if fragment != "" {
		target = h.places[u.String()+"#"+fragment]
	}
	if target == nil {
		return nil
	}
	return ref("schemas", h.component(target, h.name+pascal(label), u))
}

func child(parent any, token string) any {
	switch parent := parent.(type) {
	case *object:
		return parent.get(token)
	case []any:
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(parent) {
			return parent[i]
		}
	}
	return nil
}

// pascal makes a part of an identifier out of any text.
func pascal(text string) (name string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	}) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

// unused adds a number to a name if it must.
func unused(name string, taken func(string) bool) string {
	numbered := name
	for n := 2; taken(numbered); n++ {
		numbered = name + strconv.Itoa(n)
	}
	return numbered
}
