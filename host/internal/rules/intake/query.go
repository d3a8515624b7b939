package intake

import (
	"bytes"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// Query is a read of an actor's state or, with Named, one of its type's queries.
type Query struct {
	Actor abi.Address
	Named bool
	Name  string
	// The arguments are JSON, or else fields in text.
	Args   []byte
	Fields []Field
	Past   partition.Past
}

// Field is one argument. Its value is text if the query's schema says so, and otherwise JSON.
type Field struct{ Name, Value string }

// Read checks a query.
func Read(types *catalog.Catalog, q *Query) (*partition.Read, *problem.Problem) {
	t, refusal := Actor(types, q.Actor)
	if refusal != nil || !q.Named {
		return &partition.Read{Actor: q.Actor, Past: q.Past}, refusal
	}
	handler, refusal := t.Query(q.Name)
	if refusal != nil {
		return nil, refusal
	}
	args, refusal := arguments(handler, q)
	return &partition.Read{Actor: q.Actor, Query: q.Name, Args: args}, refusal
}

func arguments(query *catalog.Handler, q *Query) ([]byte, *problem.Problem) {
	for _, f := range q.Fields {
		if !utf8.ValidString(f.Name) || !utf8.ValidString(f.Value) {
			return nil, problem.New(problem.Invalid, "invalid_parameter", "the parameter %.100q is not UTF-8; percent-encode its text as that", f.Name)
		}
	}
	args := Body(q.Args)
	if len(q.Fields) > 0 {
		args = object(query, q.Fields, false)
	}
	_, misfit := query.Check(args)
	if misfit != nil && len(q.Fields) > 0 { // A reference or a union may stand for text that looks like a number.
		asText := object(query, q.Fields, true)
		if _, p := query.Check(asText); p == nil {
			return asText, nil
		}
	}
	return args, misfit
}

func object(query *catalog.Handler, fields []Field, untypedIsText bool) []byte {
	var schema struct {
		Properties map[string]jsontext.Value `json:"properties"`
	}
	_ = json.Unmarshal(query.Schema, &schema) // With no properties, no field is known to be text.
	args := []byte{'{'}
	for _, f := range fields {
		var property struct {
			Type jsontext.Value `json:"type"`
		}
		_ = json.Unmarshal(schema.Properties[f.Name], &property)
		args, _ = jsontext.AppendQuote(args, f.Name)
		isText := bytes.Contains(property.Type, []byte(`"string"`)) || untypedIsText && property.Type == nil
		if args = append(args, ':'); isText || !jsontext.Value(f.Value).IsValid() {
			args, _ = jsontext.AppendQuote(args, f.Value)
		} else {
			args = append(args, f.Value...)
		}
		args = append(args, ',')
	}
	args[len(args)-1] = '}'
	return args
}
