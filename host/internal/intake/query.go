package intake

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/problem"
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
	args := Body(q.Args)
	if len(q.Fields) > 0 {
		args = object(handler, q.Fields)
	}
	_, refusal = handler.Check(args)
	return &partition.Read{Actor: q.Actor, Query: q.Name, Args: args}, refusal
}

func object(query *catalog.Handler, fields []Field) []byte {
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
		if args = append(args, ':'); bytes.Contains(property.Type, []byte(`"string"`)) || !jsontext.Value(f.Value).IsValid() {
			args, _ = jsontext.AppendQuote(args, f.Value)
		} else {
			args = append(args, f.Value...)
		}
		args = append(args, ',')
	}
	args[len(args)-1] = '}'
	return args
}
