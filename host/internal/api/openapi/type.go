package openapi

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
)

// ForType returns the description of what callers can do with a type, with the schemas of its current module.
func ForType(t *catalog.Type) ([]byte, error) {
	tree, err := readTree(jsontext.NewDecoder(bytes.NewReader(Document())))
	if err != nil {
		return nil, err
	}
	document := tree.(*object)
	d := typeDocument{Type: t, components: document.at("components"), general: map[string]route{}, paths: objectOf()}
	for path, item := range document.at("paths").all() {
		for method, operation := range item.(*object).all() {
			d.general[operation.(*object).text("operationId")] = route{method, path, operation.(*object)}
		}
	}
	d.addCommands()
	d.addQueries()
	d.addState()
	d.addEvents()
	d.addSearch()
	for _, id := range []string{"getMessage", "cancelMessage", "commitMessage", "getMessageByKey"} {
		d.add(id)
	}
	d.components.at("responses", "Accepted").set("description", "A tell's receipt: it is durable.")

	document.set("paths", d.paths).set("info", objectOf("title", t.Name, "version", strconv.FormatUint(uint64(t.Version), 10), "description",
		fmt.Sprintf("The actors of the type `%s`, as its module %s declares them. `/openapi.json` describes the rest of the API.", t.Name, t.SHA256)))
	document.set("tags", slices.DeleteFunc(document.list("tags"), func(tag any) bool { return !slices.Contains(d.tags, tag.(*object).get("name")) }))
	dropUnused(d.components, d.paths)
	return json.Marshal(document)
}

type route struct {
	method, path string
	operation    *object
}

type typeDocument struct {
	*catalog.Type
	general    map[string]route // The whole API's, by operation id.
	components *object
	paths      *object
	ids        []string
	tags       []any
}

// add copies an operation of the whole API. Each pair that follows is a parameter of its path, and the value that it is fixed at.
func (d *typeDocument) add(id string, fixed ...string) *object {
	r := d.general[id]
	path, operation := r.path, r.operation.clone()
	for pair := range slices.Chunk(append(fixed, "type", d.Name), 2) {
		path = strings.Replace(path, "{"+pair[0]+"}", pair[1], 1)
		d.dropParameter(operation, pair[0])
	}
	for _, response := range operation.at("responses").all() {
		response.(*object).remove("links") // They pass the type on as a parameter.
	}
	d.paths.overlay(objectOf(path, objectOf(r.method, operation)))
	d.tags = append(d.tags, operation.list("tags")...)
	return operation
}

func (d *typeDocument) dropParameter(operation *object, name string) {
	operation.set("parameters", slices.DeleteFunc(operation.list("parameters"), func(p any) bool {
		parameter := p.(*object)
		if shared, ok := strings.CutPrefix(parameter.text("$ref"), components+"parameters/"); ok {
			parameter = d.components.at("parameters", shared)
		}
		return parameter.text("name") == name
	}))
}

func (d *typeDocument) addParameter(operation *object, name string, members ...any) {
	operation.set("parameters", append(operation.list("parameters"), objectOf(append([]any{"name", name, "in", "query"}, members...)...)))
}

// identify names an operation. Its prefix keeps it apart from those that are copied as they are.
func (d *typeDocument) identify(operation *object, prefix, name, summary string) {
	id := unused(prefix+pascal(name), func(id string) bool { return slices.Contains(d.ids, id) })
	d.ids = append(d.ids, id)
	operation.set("operationId", id).set("summary", summary)
}

// schema adds one of the module's, and returns a reference to it.
func (d *typeDocument) schema(name, kind string, text []byte) *object {
	if name = pascal(name) + kind; name[0] <= '9' { // As from "_1".
		name = "N" + name
	}
	return ref("schemas", hoist(d.components.at("schemas"), name, text))
}

func jsonContent(schema *object) *object {
	return objectOf("application/json", objectOf("schema", schema))
}

func (d *typeDocument) addCommands() {
	for _, name := range slices.Sorted(maps.Keys(d.Manifest.Commands)) {
		command := d.Manifest.Commands[name]
		if command.Private {
			continue
		}
		operation := d.add("sendCommand", "command", name)
		d.identify(operation, "send", name, "Ask or tell "+name)
		_, misfit := command.Check([]byte("{}")) // What no body means.
		operation.set("requestBody", objectOf("required", misfit != nil, "content", jsonContent(d.schema(name, "Command", command.Schema))))
		operation.at("responses", "200").set("content", jsonContent(d.schema(name, "Reply", command.Reply)))
	}
}

func (d *typeDocument) addQueries() {
	for _, name := range slices.Sorted(maps.Keys(d.Manifest.Queries)) {
		query := d.Manifest.Queries[name]
		operation := d.add("runQuery", "name", name)
		d.identify(operation, "query", name, "Run the query "+name)
		operation.remove("description")
		d.dropParameter(operation, "args")
		d.dropParameter(operation, "fields")
		arguments := d.schema(name, "Query", query.Schema)
		if s := d.components.at("schemas", strings.TrimPrefix(arguments.text("$ref"), components+"schemas/")); isFlat(s) {
			for field, schema := range s.at("properties").all() {
				d.addParameter(operation, field, "required", slices.Contains(s.list("required"), any(field)), "schema", schema)
			}
		} else {
			_, misfit := query.Check([]byte("{}"))
			d.addParameter(operation, "args", "description", "All the arguments, as JSON.", "required", misfit != nil, "content", jsonContent(arguments))
		}
		operation.at("responses", "200").set("content", jsonContent(d.schema(name, "Result", query.Reply)))
	}
}

// isFlat reports whether a parameter for each field can say all that a query's schema allows.
func isFlat(s *object) bool {
	for keyword := range s.all() {
		if !slices.Contains([]string{"type", "properties", "required", "additionalProperties", "title", "description"}, keyword) {
			return false
		}
	}
	for field := range s.at("properties").all() {
		if field == "" || field == "args" || !slices.Contains([]string{"string", "integer", "number", "boolean"}, s.at("properties", field).text("type")) {
			return false
		}
	}
	return s.text("type") == "object" && s.get("additionalProperties") == false
}

func (d *typeDocument) addState() {
	d.add("getState")
	d.components.at("schemas", "ActorState", "properties").set("state", d.schema("", "State", d.Manifest.State))
}

// addEvents makes a union by name of events as a history shows them, and another of them as a feed does.
func (d *typeDocument) addEvents() {
	shapes := map[string][]any{}
	for _, name := range slices.Sorted(maps.Keys(d.Manifest.Events)) {
		shapes[name] = []any{d.schema(name, "Event", d.Manifest.Events[name].Schema)}
	}
	for _, old := range d.Manifest.Upcasters {
		shapes[old.Event] = append(shapes[old.Event], d.schema(old.Event, "EarlierEvent", old.Schema))
	}
	for _, id := range []string{"listEvents", "watchActor", "watchType"} {
		d.add(id)
	}
	if len(shapes) == 0 {
		return
	}
	schemas := d.components.at("schemas")
	schemas.at("Entry").set("required", append(schemas.at("Entry").list("required"), "type", "seq"))
	for _, envelope := range []string{"Event", "Entry"} {
		var variants []any
		for _, name := range slices.Sorted(maps.Keys(shapes)) {
			variant, data := schemas.at(envelope).clone(), shapes[name][0]
			if len(shapes[name]) > 1 {
				data = objectOf("anyOf", shapes[name])
			}
			variant.remove("description")
			variant.at("properties").set("name", objectOf("type", "string", "const", name)).set("data", data)
			label := unused(envelope+pascal(name), func(label string) bool { return schemas.get(label) != nil })
			schemas.set(label, variant)
			variants = append(variants, ref("schemas", label))
		}
		schemas.set(envelope, objectOf("description",
			"An event, as it was stored. One that an earlier module stored may have a field more or less.", "oneOf", variants))
	}
}

func (d *typeDocument) addSearch() {
	for _, id := range []string{"listActors", "countActors"} {
		operation := d.add(id)
		d.dropParameter(operation, "where")
		for _, field := range slices.Compact(slices.Sorted(slices.Values(d.Settings.Indexes))) {
			d.addParameter(operation, "where."+field, "description", "Only those whose state has this value there.", "schema", objectOf("type", "string"))
		}
	}
}

// dropUnused removes the components that no reference leads to from the paths.
func dropUnused(all, paths *object) {
	used := map[string]bool{}
	var visit func(any)
	visit = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, element := range value {
				visit(element)
			}
		case *object:
			if place, ok := strings.CutPrefix(value.text("$ref"), components); ok && !used[place] {
				used[place] = true
				visit(all.at(strings.Split(place, "/")...))
			}
			for _, member := range value.all() {
				visit(member)
			}
		}
	}
	visit(paths)
	for section := range all.all() {
		for name := range all.at(section).all() {
			if !used[section+"/"+name] && section != "securitySchemes" {
				all.at(section).remove(name)
			}
		}
		if len(all.at(section).names) == 0 {
			all.remove(section)
		}
	}
}
