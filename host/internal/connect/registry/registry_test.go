package registry

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	mock "github.com/wasmactor/wasmactor/internal/services/registry"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(name string) string {
	return strings.TrimSpace(string(must(os.ReadFile("testdata/" + name))))
}

func record(id int, payload string) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0}, uint32(id)), payload...)
}

func unhex(text string) string { return string(must(hex.DecodeString(text))) }

// fails wants a Misfit, or else an error that is none.
func fails(t *testing.T, err error, isMisfit bool, words string) {
	t.Helper()
	if err == nil || errors.As(err, new(Misfit)) != isMisfit || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), mock.Password) {
		t.Errorf("got %.500v, want an error with %q; a misfit: %v", err, words, isMisfit)
	}
}

// The ids of the two orders' schemas.
const avroOrder, protobufOrder = 2, 4

func start(t *testing.T) (*mock.Mock, *Config) {
	t.Parallel()
	m, c := mock.Start(t), new(Config)
	must(0, json.Unmarshal(must(json.Marshal(m.Settings())), c))
	m.Add("item", mock.Schema{Text: read("item.avsc")})
	m.Add("avro", mock.Schema{Text: read("order.avsc"), References: []mock.Reference{{Name: "shop.parts.Item", Subject: "item", Version: 1}}})
	m.Add("parts/item.proto", mock.Schema{Text: read("item.proto"), Type: "PROTOBUF"})
	m.Add("proto", mock.Schema{Text: read("order.proto"), Type: "PROTOBUF", References: []mock.Reference{{Name: "item.proto", Subject: "parts/item.proto", Version: 1}}})
	return m, c
}

var avroSubject, protobufSubject = Subject{Name: "avro"}, Subject{Name: "proto", Message: "shop.Outer.Order"}

// The .hex files were written by fastavro and by Google's library for Python. The indexes are worked from Confluent's rules.
func TestRecordsAreThoseOfOtherEncoders(t *testing.T) {
	_, c := start(t)
	for _, tc := range []struct {
		subject Subject
		plain   string
		wire    []byte
	}{
		{avroSubject, read("order.avro.json"), record(avroOrder, unhex(read("order.avro.hex")))},
		{protobufSubject, read("order.proto.json"), record(protobufOrder, unhex("040200"+read("order.proto.hex")))},
		{Subject{Name: "proto"}, `{"n":150}`, record(protobufOrder, unhex("00"+"089601"))},
		{Subject{Name: "proto", Message: "Outer"}, `{"has_no_index":{}}`, record(protobufOrder, unhex("0202"))},
	} {
		got, err := must(c.Decoder()).Decode(t.Context(), tc.wire)
		if err != nil || !reflect.DeepEqual(must(parseJSON(got)), must(parseJSON([]byte(tc.plain)))) {
			t.Errorf("decoded %s, %v; want %s", got, err, tc.plain)
		}
		got, err = must(c.Encoder(t.Context(), tc.subject)).Encode(t.Context(), []byte(strings.Replace(tc.plain, `, "country": "NL"`, "", 1)))
		if err != nil || !bytes.Equal(got, tc.wire) {
			t.Errorf("encoded %x, %v; want %x", got, err, tc.wire)
		}
	}
}

func TestDataThatDoesNotFitIsRefusedByItsField(t *testing.T) {
	_, c := start(t)
	for subject, changes := range map[*Subject]map[string]string{
		&avroSubject: {
			`{"order_id":9223372036854775808}`: `"order_id": it must be an integer of 64`, `{"paid":null}`: `"paid"`, `{"note":1}`: `"note": it must be a string`,
			`{"items":[{"sku":"a","qty":1.5}]}`: `"items.0.qty"`, `{"items":[{"qty":1}]}`: `"items.0.sku": it is missing`, `{"colour":1}`: `"colour": the schema has no such`,
			`{"either":[true]}`: `"either.0": it must be one of null, int`, `{"either":[{"sku":1}]}`: `"either.0.sku"`, `{"tags":{"k":"1"}}`: `"tags.k"`,
			`{"status":"OLD"}`: `"status": it must be one of NEW, PAID`, `{"weight":1e39}`: `"weight"`, `{"blob":"*"}`: `"blob"`, `{"code":"AQ=="}`: `"code"`,
			`{"price":1.234}`: `"price"`, `{"price":1e999999999}`: `"price"`, `{"fee":1000}`: `"fee"`, `{"at":"today"}`: `"at"`, `{"uuid":"0"}`: `"uuid"`,
		},
		&protobufSubject: {
			`{"big":-1}`: `"big"`, `{"items":[{"qty":2147483648}]}`: `"items.0.qty"`, `{"items":[null]}`: `"items.0"`, `{"colour":1}`: `"colour"`,
			`{"by_id":{"x":"NEW"}}`: `"by_id.x"`, `{"status":"OLD"}`: `"status"`, `{"at":5}`: `"at"`, `{"wrapped":"x"}`: `"wrapped"`,
			`{"price":"1/3"}`: `"price"`, `{"card":"c"}`: `"how" holds only one`, `{"none":{}}`: `"none"`,
		},
	} {
		e := must(c.Encoder(t.Context(), *subject))
		for change, words := range changes {
			var fields map[string]json.RawMessage
			must(0, errors.Join(json.Unmarshal([]byte(read("order."+subject.Name+".json")), &fields), json.Unmarshal([]byte(change), &fields)))
			_, err := e.Encode(t.Context(), must(json.Marshal(fields)))
			fails(t, err, true, words)
		}
	}
}

func TestBadRecordsAndSchemasAreMisfits(t *testing.T) {
	m, c := start(t)
	avro := func(text string) int { return m.Add("bad", mock.Schema{Text: text}) }
	protobuf := func(text string) int {
		return m.Add("bad", mock.Schema{Text: `syntax="proto3";` + text, Type: "PROTOBUF"})
	}
	long := func(n int) string { return string(binary.AppendVarint(nil, int64(n))) }
	doubling, nested := `"null"`, ""
	for i := range 40 {
		doubling = fmt.Sprintf(`{"type":"record","name":"R%d","fields":[{"name":"a","type":%s},{"name":"b","type":"R%d"}]}`, i+1, doubling, i)
	}
	doubling = strings.Replace(doubling, `"R0"`, `"null"`, 1)
	for range 2 * maxDepth {
		nested = "\x0a" + string(binary.AppendUvarint(nil, uint64(len(nested)))) + nested
	}
	tree, order := protobuf(`message T { repeated T t = 1; }`), unhex(read("order.avro.hex"))
	d := must(c.Decoder())
	for _, tc := range []struct {
		wire  []byte
		words string
	}{
		{[]byte(`{"by":1}`), "wire format"},
		{[]byte{0, 0}, "wire format"},
		{record(999, ""), "does not have schema 999"},
		{record(avroOrder, order[:30]), "by schema 2"},
		{record(avroOrder, order+"x"), "1 bytes follow"},
		{record(avroOrder, strings.Repeat("x", 1<<20+1)), "larger"},
		{record(avro(`"string"`), "\x02\xff"), "UTF-8"},
		{record(avro(`"bytes"`), long(1<<40)), "by schema"},
		{record(avro(`{"type":"long","logicalType":"timestamp-millis"}`), long(1<<62)), "out of range"},
		{record(avro(`{"type":"array","items":{"type":"array","items":"null"}}`), long(100_000)+strings.Repeat(long(4000)+"\x00", 100_000)+"\x00"), "larger"},
		{record(avro(doubling), ""), "larger"},
		{record(avro(`{"type":"record","name":"L","fields":[{"name":"next","type":["null","L"]}]}`), strings.Repeat("\x02", 200)+"\x00"), "deep"},
		{record(avro(`{"type":"record","name":"L","fields":[{"name":"next","type":"L"}]}`), ""), "schema"},
		{record(avro(`{"type":"nothing"}`), ""), "cannot be used"},
		{record(avro(`"int"`+strings.Repeat(" ", maxSchema)), ""), "bytes with them"},
		{record(avro(strings.Repeat(" ", maxAnswer)), ""), "larger"},
		{record(m.Add("bad", mock.Schema{Text: "{}", Type: "JSON"}), "{}"), "only AVRO and PROTOBUF"},
		{record(m.Add("bad", mock.Schema{Text: `"X"`, References: []mock.Reference{{Name: "X", Subject: "item", Version: 9}}}), ""), `version 9 of the subject "item"`},
		{record(m.Add("loop", mock.Schema{Text: `"X"`, References: []mock.Reference{{Name: "X", Subject: "loop", Version: 1}}}), ""), "cannot be used"},
		{record(protobufOrder, ""), "indexes"},
		{record(protobufOrder, "\x02\x08"), "no message at the indexes [4]"},
		{record(protobufOrder, "\x00\x08"), "by schema 4"},
		{record(tree, "\x00"+nested), "depth"},
		{record(tree, "\x00"+strings.Repeat("\x0a\x00", 2*maxMessages)), "larger"},
		{record(protobuf(strings.Repeat("message M {", 5000)+strings.Repeat("}", 5000)), "\x00"), "deep"},
		{record(protobuf(`import "testdata/item.proto";`), "\x00"), "testdata/item.proto"},
	} {
		_, err := d.Decode(t.Context(), tc.wire)
		fails(t, err, true, tc.words)
	}
}

func TestUnionsThatNearlyFitEndTheSearch(t *testing.T) {
	_, c := start(t)
	const twins = `{"type":"record","name":"A","fields":[{"name":"x","type":["A",{"type":"record","name":"B","fields":[{"name":"x","type":["A","B"]}]}]}]}`
	e := must(c.Encoder(t.Context(), Subject{Name: "twins", Avro: []byte(twins)}))
	_, err := e.Encode(t.Context(), []byte(strings.Repeat(`{"x":`, 60)+"1"+strings.Repeat("}", 60)))
	fails(t, err, true, "too many")
}

func TestKeysAreStringsOrNumbers(t *testing.T) {
	m, c := start(t)
	d := must(c.Decoder())
	for want, wire := range map[string][]byte{"ab": record(m.Add("key", mock.Schema{Text: `"string"`}), "\x04ab"), "150": record(protobufOrder, unhex("00089601"))} {
		if got, err := d.DecodeKey(t.Context(), wire); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	_, err := d.DecodeKey(t.Context(), record(1, "\x02a\x02"))
	fails(t, err, true, "one such field")
}

func TestARegistrysTroubleIsNoMisfit(t *testing.T) {
	m, c := start(t)
	d, e, item := must(c.Decoder()), must(c.Encoder(t.Context(), Subject{Name: "item"})), record(1, "\x02a\x02")
	for words, change := range map[string]func(*Config){
		"check the username": func(c *Config) { c.Password += "!" },
		"certificate":        func(c *Config) { c.TLS = nil },
		"answered 404":       func(c *Config) { c.URL += "/elsewhere" },
	} {
		wrong := *c
		change(&wrong)
		_, err := must(wrong.Decoder()).Decode(t.Context(), item)
		fails(t, err, false, words)
	}
	must(d.Decode(t.Context(), item))
	m.Down.Store(true)
	must(d.Decode(t.Context(), item))
	_, err := d.Decode(t.Context(), record(protobufOrder, "\x00"))
	fails(t, err, false, "answered 503")
	fails(t, c.Probe(t.Context()), false, "answered 503")

	e.looked = time.Time{}
	must(e.Encode(t.Context(), []byte(`{"sku":"a","qty":1}`)))
	_, err = e.Encode(t.Context(), []byte(`7`))
	fails(t, err, false, "answered 503")

	m.Down.Store(false)
	id := m.Add("item", mock.Schema{Text: `"int"`})
	e.looked = time.Now().Add(-refreshForMisfit)
	if got := must(e.Encode(t.Context(), []byte(`7`))); !bytes.Equal(got, record(id, "\x0e")) {
		t.Errorf("got %x, which is not by the new schema", got)
	}
}

func TestAGivenSchemaIsRegisteredOnce(t *testing.T) {
	_, c := start(t)
	for _, text := range []string{`{"type":"int"}`, `"{\"type\":\"int\"}"`} {
		got := must(must(c.Encoder(t.Context(), Subject{Name: "new", Avro: []byte(text)})).Encode(t.Context(), []byte("1e0")))
		if !bytes.Equal(got, record(protobufOrder+1, "\x02")) {
			t.Errorf("got %x from %s", got, text)
		}
	}
}

func TestASchemaThatTheRegistryLearnsOfLateIsWaitedFor(t *testing.T) {
	m, c := start(t)
	late := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if m.Config.Handler.ServeHTTP(w, r); m.Requests.Load() == 1 {
			m.Add("late", mock.Schema{Text: `"int"`})
		}
	})
	secondary := httptest.NewTLSServer(late)
	defer secondary.Close()
	c.URL = secondary.URL
	if got, err := must(c.Decoder()).Decode(t.Context(), record(protobufOrder+1, "\x0e")); string(got) != "7" {
		t.Errorf("got %s, %v", got, err)
	}
}
