package registry

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/twmb/avro"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
)

// maxTries bounds the search through unions within unions, which could take exponential time.
const maxTries = 4 * catalog.MaxBody

var errTooManyTries = errors.New("too many of the schema's unions nearly fit it")

// avroWriter turns plain values into those that the library encodes. It chooses unions' branches, and says which field does not fit.
type avroWriter struct {
	named map[string]*avro.SchemaNode
	tries int
}

func (f *avroFormat) encoder(id int, message string) (func(any) ([]byte, error), error) {
	if message != "" {
		return nil, errors.New(`"message" is for Protobuf, and the schema is Avro`)
	}
	root, w := f.schema.Root(), &avroWriter{named: map[string]*avro.SchemaNode{}}
	w.link(root, "")
	return func(value any) ([]byte, error) {
		w.tries = 0
		native, err := w.native(value, root, 0)
		if err != nil {
			return nil, err
		}
		record, _ := header.AppendEncode(nil, id, nil) // It never fails.
		return f.schema.AppendEncode(record, native)
	}, nil
}

// branchName is a type's name in a union.
func branchName(node *avro.SchemaNode) string {
	switch {
	case !slices.Contains([]string{"record", "error", "enum", "fixed"}, node.Type):
		return node.Type
	case node.Namespace == "" || strings.Contains(node.Name, "."):
		return node.Name
	}
	return node.Namespace + "." + node.Name
}

// link notes the named types, and spells out the references to them.
func (w *avroWriter) link(node *avro.SchemaNode, namespace string) {
	if name := branchName(node); name != node.Type {
		w.named[name], namespace = node, name[:max(strings.LastIndexByte(name, '.'), 0)]
	} else if full := namespace + "." + node.Type; w.named[full] != nil {
		node.Type = full
	}
	for i := range node.Fields {
		w.link(&node.Fields[i].Type, namespace)
	}
	for i := range node.Branches {
		w.link(&node.Branches[i], namespace)
	}
	if inner := cmp.Or(node.Items, node.Values); inner != nil {
		w.link(inner, namespace)
	}
}

func (w *avroWriter) native(value any, node *avro.SchemaNode, depth int) (any, error) {
	if w.tries++; w.tries > maxTries {
		return nil, errTooManyTries
	} else if depth > maxDepth {
		return nil, errTooDeep
	}
	switch node = cmp.Or(w.named[node.Type], node); node.Type {
	case "union":
		return w.union(value, node, depth)
	case "record", "error":
		return w.record(value, node, depth)
	case "array":
		items, err := as[[]any](value, "an array")
		native := make([]any, len(items))
		for i, item := range items {
			if native[i], err = w.native(item, node.Items, depth+1); err != nil {
				return nil, within(i, err)
			}
		}
		return native, err
	case "map":
		fields, err := as[map[string]any](value, "an object")
		native := make(map[string]any, len(fields))
		for name, field := range fields {
			if native[name], err = w.native(field, node.Values, depth+1); err != nil {
				return nil, within(name, err)
			}
		}
		return native, err
	}
	return avroScalar(value, node)
}

// union takes the first branch that fits.
func (w *avroWriter) union(value any, node *avro.SchemaNode, depth int) (any, error) {
	var names []string
	var misfits []error
	for i := range node.Branches {
		branch := &node.Branches[i]
		if names = append(names, branchName(branch)); branch.Type == "null" {
			if value == nil {
				return nil, nil
			}
			continue
		}
		native, err := w.native(value, branch, depth)
		if err == nil {
			return map[string]any{names[i]: native}, nil
		} else if w.tries > maxTries {
			return nil, err
		}
		misfits = append(misfits, err)
	}
	// A branch that fails on something inside the value is more likely the one that was meant.
	for _, err := range misfits {
		if len(misfits) == 1 || errors.As(err, new(*fieldError)) {
			return nil, err
		}
	}
	return nil, want("one of " + strings.Join(names, ", "))
}

func (w *avroWriter) record(value any, node *avro.SchemaNode, depth int) (any, error) {
	fields, err := as[map[string]any](value, "an object")
	if err != nil {
		return nil, err
	}
	native, used := make(map[string]any, len(fields)), 0
	for i := range node.Fields {
		field := &node.Fields[i]
		v, given := fields[field.Name]
		if given {
			used++
		} else if field.HasDefault {
			continue
		}
		if native[field.Name], err = w.native(v, &field.Type, depth+1); err != nil && given {
			return nil, within(field.Name, err)
		} else if err != nil {
			return nil, within(field.Name, errMissing)
		}
	}
	if used < len(fields) {
		for name := range fields {
			if _, known := native[name]; !known {
				return nil, within(name, errUnknown)
			}
		}
	}
	return native, nil
}

func avroScalar(value any, node *avro.SchemaNode) (any, error) {
	text, isText := value.(string)
	if kind, ok := timeOf(node); ok && isText {
		return kind.count(text)
	}
	switch node.Type {
	case "boolean":
		return as[bool](value, "true or false")
	case "int":
		return toInt(value, 32)
	case "long":
		return toInt(value, 64)
	case "float":
		return toFloat(value, 32)
	case "double":
		return toFloat(value, 64)
	case "string":
		return as[string](value, "a string")
	case "enum":
		if !slices.Contains(node.Symbols, text) {
			return nil, want(fmt.Sprintf("one of %.300s", strings.Join(node.Symbols, ", ")))
		}
		return text, nil
	case "bytes", "fixed":
		return avroBytes(value, node)
	}
	if value != nil {
		return nil, want(node.Type)
	}
	return nil, nil
}

func avroBytes(value any, node *avro.SchemaNode) (any, error) {
	if node.Size > catalog.MaxBody {
		return nil, errTooLarge
	}
	if node.LogicalType == "decimal" {
		n, ok := toScaled(digits(value, true), node.Scale)
		if !ok || len(new(big.Int).Abs(n).String()) > node.Precision {
			return nil, want(fmt.Sprintf("a decimal of at most %d digits, %d of them after the point", node.Precision, node.Scale))
		}
		return new(big.Rat).SetFrac(n, power(node.Scale)), nil
	}
	if text, _ := value.(string); node.LogicalType == "uuid" && node.Size == 16 {
		b, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
		if err != nil || len(b) != 16 {
			return nil, want("a UUID")
		}
		return [16]byte(b), nil
	}
	b, err := toBytes(value)
	if err == nil && node.Type == "fixed" && len(b) != node.Size {
		return nil, want(fmt.Sprintf("%d bytes in base64", node.Size))
	}
	return b, err
}
