package registry

import (
	"errors"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// maxMessages bounds those in one record: two bytes on the wire take hundreds in memory.
const maxMessages = 100_000

func (f protobufFormat) decode(payload []byte) (any, error) {
	indexes, payload, err := header.DecodeIndex(payload, maxDepth)
	if err != nil {
		return nil, errors.New("its message indexes are malformed")
	}
	descriptor, err := f.messageAt(indexes)
	if err != nil {
		return nil, err
	}
	if countMessages(payload, descriptor, 0) > maxMessages {
		return nil, errTooLarge
	}
	message := dynamicpb.NewMessage(descriptor)
	if err := (proto.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: maxDepth}).Unmarshal(payload, message); err != nil {
		return nil, err
	}
	return new(protobufReader).message(message)
}

// countMessages stops at what is malformed or too deep, as Unmarshal then will.
func countMessages(wire []byte, m protoreflect.MessageDescriptor, depth int) int {
	count := 1
	for len(wire) > 0 && depth <= maxDepth {
		number, kind, size := protowire.ConsumeField(wire)
		if size < 0 {
			break
		}
		if field := m.Fields().ByNumber(number); field != nil && field.Message() != nil {
			_, _, tag := protowire.ConsumeTag(wire)
			inner := wire[tag:size] // A group's.
			if kind == protowire.BytesType {
				inner, _ = protowire.ConsumeBytes(inner)
			}
			count += countMessages(inner, field.Message(), depth+1)
		}
		wire = wire[size:]
	}
	return count
}

// protobufReader differs from protojson in that 64-bit integers are numbers.
type protobufReader struct{ budget }

func (r *protobufReader) message(m protoreflect.Message) (any, error) {
	fields := m.Descriptor().Fields()
	switch specialOf(m.Descriptor()) {
	case wrapper:
		return r.single(m.Get(fields.Get(0)), fields.Get(0))
	case standard:
		text, err := protojson.Marshal(m.Interface())
		if err != nil {
			return nil, err
		}
		return parseJSON(text)
	case decimal:
		scale := int(m.Get(fields.ByNumber(3)).Int())
		value, err := fromDecimal(m.Get(fields.ByNumber(1)).Bytes(), scale)
		return value, errors.Join(err, r.spend(max(scale, -scale)))
	}
	object := map[string]any{}
	for i := range fields.Len() {
		field := fields.Get(i)
		if field.HasPresence() && !m.Has(field) && (!field.HasDefault() || field.ContainingOneof() != nil) {
			continue
		}
		value, err := r.field(m.Get(field), field)
		if err == nil {
			err = r.spend(len(field.Name()) + len(`"":,`))
		}
		if err != nil {
			return nil, within(field.Name(), err)
		}
		object[string(field.Name())] = value
	}
	return object, nil
}

func (r *protobufReader) field(v protoreflect.Value, field protoreflect.FieldDescriptor) (_ any, err error) {
	switch {
	case field.IsMap():
		object := map[string]any{}
		v.Map().Range(func(key protoreflect.MapKey, item protoreflect.Value) bool {
			if object[key.String()], err = r.single(item, field.MapValue()); err != nil {
				err = within(key, err)
			}
			return err == nil
		})
		return object, err
	case field.IsList():
		items := make([]any, v.List().Len())
		for i := range items {
			if items[i], err = r.single(v.List().Get(i), field); err != nil {
				return nil, within(i, err)
			}
		}
		return items, nil
	}
	return r.single(v, field)
}

func (r *protobufReader) single(v protoreflect.Value, field protoreflect.FieldDescriptor) (any, error) {
	value, size := v.Interface(), 1
	switch v := value.(type) {
	case protoreflect.Message:
		return r.message(v)
	case protoreflect.EnumNumber:
		if known := field.Enum().Values().ByNumber(v); known != nil {
			value, size = string(known.Name()), len(known.Name())
		}
	case float32:
		value = fromFloat(v)
	case float64:
		value = fromFloat(v)
	case []byte:
		value, size = append([]byte{}, v...), len(v) // Nil would be null.
	case string:
		if size = len(v); !utf8.ValidString(v) { // Only proto3 checks.
			return nil, errors.New("it is not UTF-8")
		}
	}
	return value, r.spend(size)
}
