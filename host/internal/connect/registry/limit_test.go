package registry

import (
	"fmt"
	"strings"
	"testing"

	mock "github.com/wasmactor/wasmactor/internal/services/registry"
)

// A dialect writes a schema with a name, a field for each of some others, and as many optional numbers as it takes to reach a size.
type dialect struct {
	kind  string
	write func(name string, others []string, size int) string
	// empty is a record of such a schema with nothing set.
	empty func(text string) string
}

func filled(head, tail string, size int, field func(i int) string) string {
	var text strings.Builder
	text.WriteString(head)
	for i := 0; text.Len()+len(field(i))+len(tail) <= size; i++ {
		text.WriteString(field(i))
	}
	return text.String() + strings.Repeat(" ", size-text.Len()-len(tail)) + tail
}

var dialects = []dialect{
	{
		kind: "AVRO",
		write: func(name string, others []string, size int) string {
			head := fmt.Sprintf(`{"type":"record","name":%q,"fields":[`, name)
			for _, other := range others {
				head += fmt.Sprintf(`{"name":"f%s","type":["null",%[1]q]},`, other)
			}
			return filled(head, `{"name":"last","type":["null","int"]}]}`, size, func(i int) string {
				return fmt.Sprintf(`{"name":"f%d","type":["null","int"],"doc":"%1000s"},`, i, "")
			})
		},
		empty: func(text string) string { return strings.Repeat("\x00", strings.Count(text, `"null"`)) },
	},
	{
		kind: "PROTOBUF",
		write: func(name string, others []string, size int) string {
			imports, fields := "", ""
			for i, other := range others {
				imports, fields = imports+fmt.Sprintf("import %q;", other), fields+fmt.Sprintf("%s f%[1]s=%d;", other, i+1)
			}
			return filled(fmt.Sprintf(`syntax="proto3";%s message %s{%s`, imports, name, fields), "}", size, func(i int) string { return fmt.Sprintf("int32 f%d=%d;", i, 20_000+i) })
		},
		empty: func(string) string { return "\x00" },
	},
}

func TestASchemaMayHaveTheMostReferencesAndBytesButNoMore(t *testing.T) {
	m, c := start(t)
	for _, d := range dialects {
		for _, tc := range []struct {
			references, bytes int
			chained, refused  bool
		}{
			{0, maxSchema, false, false},
			{0, maxSchema + 1, false, true},
			{maxReferences, 20 << 10, true, false},
			{maxReferences, maxSchema + 1, true, true},
			{maxReferences + 1, maxSchema, false, true},
		} {
			each, subject := tc.bytes/(tc.references+1), fmt.Sprint(d.kind, tc)
			var names []string
			var references []mock.Reference
			add := func(name string, size int) (id int, text string) {
				s := mock.Schema{Type: d.kind, Text: d.write(name, nil, size)}
				if tc.chained || name == "Root" {
					s.Text, s.References = d.write(name, names, size), references
				}
				return m.Add(subject+name, s), s.Text
			}
			for i := range tc.references {
				name := fmt.Sprint("Part", i)
				if add(name, each); tc.chained {
					names, references = nil, nil
				}
				names, references = append(names, name), append(references, mock.Reference{Name: name, Subject: subject + name, Version: 1})
			}
			id, text := add("Root", tc.bytes-each*tc.references)
			plain, err := must(c.Decoder()).Decode(t.Context(), record(id, d.empty(text)))
			if tc.refused {
				fails(t, err, true, "100 references, and 1048576 bytes")
				continue
			}
			if err == nil {
				_, err = must(c.Encoder(t.Context(), Subject{Name: subject + "Root"})).Encode(t.Context(), plain)
			}
			if err != nil {
				t.Errorf("%s: %.300v", subject, err)
			}
		}
	}
}

// What the compiler accepts must outlast [reindex].
func TestEachKindOfProtobufFileIsRead(t *testing.T) {
	m, c := start(t)
	d := must(c.Decoder())
	for _, tc := range []struct{ text, wire, plain string }{
		{`syntax="proto2"; message M { optional int32 a=1 [default=7]; optional group G=2 { required int32 b=3; } extensions 10 to 20; } extend M { optional int32 x=10; }`,
			"\x13\x18\x05\x14", `{"a":7,"g":{"b":5}}`},
		{`syntax="proto3"; import "google/protobuf/descriptor.proto"; extend google.protobuf.FieldOptions { string note=5000; }
			message M { optional int32 a=1 [(note)="n"]; optional int32 b=2; E e=3; } enum E { option allow_alias=true; ZERO=0; NONE=0; }`,
			"\x08\x00", `{"a":0,"e":"ZERO"}`},
		{`edition="2023"; message M { int32 a=1; int32 b=2 [features.field_presence=IMPLICIT]; M m=3 [features.message_encoding=DELIMITED]; }`,
			"\x1b\x08\x01\x1c", `{"b":0,"m":{"a":1,"b":0}}`},
	} {
		got, err := d.Decode(t.Context(), record(m.Add("kinds", mock.Schema{Text: tc.text, Type: "PROTOBUF"}), "\x00"+tc.wire))
		if err != nil || string(got) != tc.plain {
			t.Errorf("%s gives %s, %v; want %s", tc.text, got, err, tc.plain)
		}
	}
}
