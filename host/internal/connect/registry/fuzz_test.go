package registry

import (
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/internal/fuzz"
)

// headerSize is a zero byte and the id of a schema.
const headerSize = 5

// decodes requires of any payload a refusal, or JSON that can be read again once the same schema has written it.
func decodes(t *testing.T, f format, message string, payload []byte) {
	var text []byte
	var err error
	read := func(payload []byte) {
		var value any
		if value, err = f.decode(payload); err == nil {
			text, err = printJSON(value)
		}
	}
	// A few bytes may rightly stand for the largest command.
	if fuzz.Within(t, 256*catalog.MaxBody, func() { read(payload) }); err != nil {
		return
	}
	want := string(text)
	record, refused := must(f.encoder(1, message))(must(parseJSON(text)))
	if refused != nil {
		return // The reader takes more than the writer does, such as a decimal beyond its precision.
	}
	if read(record[headerSize:]); err != nil {
		t.Errorf("%s was written as %x: %v", want, record, err)
	}
}

func FuzzAvro(f *testing.F) {
	formats := []format{must(compileAvro([]file{{text: read("item.avsc")}, {text: read("order.avsc")}}))}
	f.Add(uint8(0), []byte(unhex(read("order.avro.hex"))))
	for schema, plain := range [][2]string{
		{`{"type":"array","items":{"type":"array","items":"null"}}`, `[[null,null],[]]`},
		{`{"type":"map","values":{"type":"record","name":"none","fields":[]}}`, `{"a":{}}`},
		{`{"type":"record","name":"tree","fields":[{"name":"of","type":{"type":"array","items":["null","tree"]}}]}`, `{"of":[null,{"of":[]}]}`},
	} {
		formats = append(formats, must(compileAvro([]file{{text: plain[0]}})))
		f.Add(uint8(schema+1), must(must(formats[schema+1].encoder(1, ""))(must(parseJSON([]byte(plain[1])))))[headerSize:])
	}
	f.Fuzz(func(t *testing.T, schema uint8, payload []byte) {
		decodes(t, formats[int(schema)%len(formats)], "", payload)
	})
}

func FuzzProtobuf(f *testing.F) {
	order := must(compileProtobuf([]file{{"item.proto", read("item.proto")}, {rootName, read("order.proto")}}))
	f.Add([]byte(unhex("040200" + read("order.proto.hex"))))
	f.Add([]byte(unhex("00089601")))
	f.Fuzz(func(t *testing.T, payload []byte) { decodes(t, order, protobufSubject.Message, payload) })
}
