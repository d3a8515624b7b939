package registry

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

func (f protobufFormat) encoder(id int, name string) (func(any) ([]byte, error), error) {
	indexes, err := f.indexesOf(name)
	if err != nil {
		return nil, err
	}
	descriptor, err := f.messageAt(indexes)
	return func(value any) ([]byte, error) {
		message := dynamicpb.NewMessage(descriptor)
		if err := fillMessage(message, value, 0); err != nil {
			return nil, err
		}
		record, _ := header.AppendEncode(nil, id, indexes) // It never fails.
		return proto.MarshalOptions{Deterministic: true}.MarshalAppend(record, message)
	}, err
}

// fillMessage differs from protojson in that it knows decimals, and that each error names its field.
func fillMessage(m protoreflect.Message, value any, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	fields := m.Descriptor().Fields()
	switch specialOf(m.Descriptor()) {
	case wrapper:
		return fillField(m, fields.Get(0), value, depth)
	case standard:
		text, err := json.Marshal(value)
		if err != nil || (protojson.UnmarshalOptions{RecursionLimit: maxDepth}).Unmarshal(text, m.Interface()) != nil {
			return want(fmt.Sprintf("a %s, as Protobuf's JSON writes it", m.Descriptor().FullName()))
		}
		return nil
	case decimal:
		return fillDecimal(m, digits(value, true))
	}
	object, err := as[map[string]any](value, "an object")
	for name, v := range object {
		field := cmp.Or(fields.ByName(protoreflect.Name(name)), fields.ByJSONName(name))
		if field == nil {
			return within(name, errUnknown)
		}
		if v == nil && (field.IsList() || field.Message() == nil || field.Message().FullName() != "google.protobuf.Value") {
			continue
		}
		if oneof := field.ContainingOneof(); oneof != nil && m.WhichOneof(oneof) != nil {
			return within(name, fmt.Errorf("%q is set too, and %q holds only one", m.WhichOneof(oneof).Name(), oneof.Name()))
		}
		if err := fillField(m, field, v, depth+1); err != nil {
			return within(name, err)
		}
	}
	return err
}

// fillDecimal keeps the scale that the number was written with.
func fillDecimal(m protoreflect.Message, text string) error {
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	_, fraction, _ := strings.Cut(mantissa, ".")
	for scale := len(fraction); scale <= maxDigits; scale++ {
		if n, ok := toScaled(text, scale); ok {
			fields := m.Descriptor().Fields()
			m.Set(fields.ByNumber(1), protoreflect.ValueOfBytes(twosComplement(n)))
			m.Set(fields.ByNumber(2), protoreflect.ValueOfUint32(uint32(len(new(big.Int).Abs(n).String()))))
			m.Set(fields.ByNumber(3), protoreflect.ValueOfInt32(int32(scale)))
			return nil
		}
	}
	return want("a decimal number")
}

func fillField(m protoreflect.Message, field protoreflect.FieldDescriptor, value any, depth int) error {
	switch {
	case field.IsMap():
		object, err := as[map[string]any](value, "an object")
		for name, item := range object {
			entries := m.Mutable(field).Map()
			key, keyErr := protobufScalar(mapKey(name, field.MapKey().Kind()), field.MapKey())
			v, err := protobufValue(item, field.MapValue(), entries.NewValue(), depth)
			if err = cmp.Or(keyErr, err); err != nil {
				return within(name, err)
			}
			entries.Set(protoreflect.ValueOf(key).MapKey(), v)
		}
		return err
	case field.IsList():
		items, err := as[[]any](value, "an array")
		for i, item := range items {
			list := m.Mutable(field).List()
			v, err := protobufValue(item, field, list.NewElement(), depth)
			if err != nil {
				return within(i, err)
			}
			list.Append(v)
		}
		return err
	}
	v, err := protobufValue(value, field, m.NewField(field), depth)
	if err == nil {
		m.Set(field, v)
	}
	return err
}

// mapKey is the value that a name in an object stands for.
func mapKey(name string, kind protoreflect.Kind) any {
	switch {
	case kind == protoreflect.StringKind:
		return name
	case name == "true" || name == "false":
		return name == "true"
	}
	return json.Number(name)
}

func protobufValue(value any, field protoreflect.FieldDescriptor, empty protoreflect.Value, depth int) (protoreflect.Value, error) {
	if field.Message() != nil {
		return empty, fillMessage(empty.Message(), value, depth)
	}
	scalar, err := protobufScalar(value, field)
	return protoreflect.ValueOf(scalar), err
}

func protobufScalar(value any, field protoreflect.FieldDescriptor) (any, error) {
	switch field.Kind() {
	case protoreflect.BoolKind:
		return as[bool](value, "true or false")
	case protoreflect.StringKind:
		return as[string](value, "a string")
	case protoreflect.BytesKind:
		return toBytes(value)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		n, err := toInt(value, 32)
		return int32(n), err
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return toInt(value, 64)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		n, err := toUint(value, 32)
		return uint32(n), err
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return toUint(value, 64)
	case protoreflect.FloatKind:
		f, err := toFloat(value, 32)
		return float32(f), err
	case protoreflect.DoubleKind:
		return toFloat(value, 64)
	}
	name, _ := value.(string)
	if known := field.Enum().Values().ByName(protoreflect.Name(name)); known != nil {
		return known.Number(), nil
	}
	n, err := toInt(value, 32)
	if err != nil {
		return nil, want(fmt.Sprintf("a name or a number of the enum %s", field.Enum().FullName()))
	}
	return protoreflect.EnumNumber(n), nil
}
