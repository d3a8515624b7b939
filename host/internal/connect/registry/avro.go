package registry

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/twmb/avro"
)

type avroFormat struct {
	schema *avro.Schema
	spent  budget // On the record that is being decoded.
}

func compileAvro(files []file) (_ format, err error) {
	f := &avroFormat{}
	var hooks []avro.SchemaOpt
	// The last is for every type. Those that are named come without the library's own reading of logical types.
	for _, kind := range []string{"int", "long", "bytes", "fixed", ""} {
		hooks = append(hooks, avro.CustomType{AvroType: kind, Decode: f.plain})
	}
	var named avro.SchemaCache
	for _, file := range files {
		if f.schema, err = named.Parse(file.text, hooks...); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *avroFormat) decode(payload []byte) (value any, _ error) {
	f.spent = 0
	rest, err := f.schema.Decode(payload, &value)
	switch {
	case err != nil:
		return nil, err
	case len(rest) > 0:
		return nil, fmt.Errorf("%d bytes follow its end", len(rest))
	case deeper(value, maxDepth): // The library's own bound is far higher.
		return nil, errTooDeep
	}
	return value, nil
}

func deeper(value any, than int) bool {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			if deeper(item, than-1) {
				return true
			}
		}
	case map[string]any:
		for _, field := range v {
			if deeper(field, than-1) {
				return true
			}
		}
	}
	return than < 0
}

// plain is called for each value as it is decoded, the inner ones first.
func (f *avroFormat) plain(value any, node *avro.SchemaNode) (_ any, err error) {
	size := 1
	switch v := value.(type) {
	case map[string]any:
		for name := range v {
			if size += len(name) + len(`"":,`); !utf8.ValidString(name) {
				err = errors.New("a map's key is not UTF-8")
			}
		}
	case []any:
		size += len(v)
	case string:
		if size += len(v); !utf8.ValidString(v) {
			err = errors.New("a string is not UTF-8")
		}
	case float32:
		value = fromFloat(v)
	case float64:
		value = fromFloat(v)
	case int32:
		value, err = fromTime(int64(v), node)
	case int64:
		value, err = fromTime(v, node)
	case []byte:
		if node.LogicalType == "decimal" {
			size += node.Scale
			value, err = fromDecimal(v, node.Scale)
		} else if node.LogicalType == "uuid" && len(v) == 16 {
			value = fmt.Sprintf("%x-%x-%x-%x-%x", v[:4], v[4:6], v[6:8], v[8:10], v[10:])
		}
	}
	if err != nil {
		return nil, err
	}
	return value, f.spent.spend(size)
}
