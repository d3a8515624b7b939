package pipeline

import (
	"context"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/internal/services/registry"
)

const (
	avroAdd     = `{"type":"record","name":"Add","fields":[{"name":"by","type":["null","long"]}]}`
	protobufAdd = `syntax = "proto3"; message Other {} message Add { int64 by = 1; }`
)

// The records here are worked by hand: a zero, the schema's id, for Protobuf the indexes, and the value.
func TestASourceDecodesAvroAndProtobufAndWaitsForItsRegistry(t *testing.T) {
	needKafka(t)
	f, schemas := newFeeder(t, newTopic(t, 1, nil)), registry.Start(t)
	schemas.Add("key", registry.Schema{Text: `"string"`})
	schemas.Add("avro", registry.Schema{Text: avroAdd})
	schemas.Add("protobuf", registry.Schema{Text: protobufAdd, Type: "PROTOBUF"})
	f.kafka["schema_registry"], f.kafka["decode_key"] = schemas.Settings(), true
	const key, cut = "\x00\x00\x00\x00\x01\x02a", "\x00\x00\x00\x00\x02\x02\x80\x80"
	f.produce(
		kgo.KeyStringRecord(key, "\x00\x00\x00\x00\x02\x02\x82\x80\x80\x80\x80\x80\x80\x20"), // 2^53 + 1, which ends in a space.
		kgo.KeyStringRecord(key, cut),
		kgo.KeyStringRecord(key, "\x00\x00\x00\x00\x09\x02"),
		kgo.KeyStringRecord(key, "\x00\x00\x00\x00\x02\x00"), // Its null does not fit the command.
		kgo.KeyStringRecord("bare", "\x00\x00\x00\x00\x02\x02\x02"),
		kgo.KeyStringRecord(key, "\x00\x00\x00\x00\x03\x02\x02"), // Zero is not on the wire.
		kgo.KeyStringRecord(key, "\x00\x00\x00\x00\x03\x02\x02\x08\x02"),
	)
	schemas.Down.Store(true)
	shown := f.put().Is(201).Has(`{"status":"failing"}`).Body
	Mentions(t, shown, "the schema registry at "+schemas.URL, "503")
	Equal(t, "the password is shown", strings.Contains(shown, registry.Password), false)
	asked := schemas.Requests.Load()
	Eventually(t, func() error { return Unless(schemas.Requests.Load() > asked+1, "the source has not tried again") })
	reaches(t, shared, f.path, `{"status":"failing","lag":7}`)

	schemas.Down.Store(false)
	reaches(t, shared, f.path, caughtUp)
	f.counts("a", 1<<53+3)
	Mentions(t, f.deadLetters("source:" + f.name)[0].Error.Detail, `its key "bare" cannot be decoded`)
	letters := f.deadLetters(f.Name)
	Equal(t, "dead letters", len(letters), 3)
	Mentions(t, ToJSON(letters), "offset 1 ", base64.StdEncoding.EncodeToString([]byte(cut)), "does not have schema 9", "offset 3 ")
}

func TestASinkEncodesAvroAndProtobuf(t *testing.T) {
	needKafka(t)
	schemas, name := registry.Start(t), Unique("news")
	avro, protobuf := newTopic(t, 1, nil), newTopic(t, 1, nil)
	for _, data := range []string{`{"by":1}`, `{"by":"many"}`, `{"by":150}`} {
		shared.Do(t, "POST", "/v1/topics/"+name, data, Param("key", "k")).Is(202)
	}
	put := func(topic string, schema Object) Response {
		return shared.Do(t, "PUT", "/v1/subscriptions/"+topic, ToJSON(Object{
			"source": Object{"topic": name}, "retry_after": []string{"1ms"},
			"sink": Object{"kafka": Object{"brokers": []string{broker.Addr}, "topic": topic, "schema_registry": schemas.Settings(), "schema": schema}},
		}))
	}
	gets := func(topic string, want ...string) {
		t.Helper()
		reaches(t, shared, "/v1/subscriptions/"+topic, caughtUp)
		letters := List[deadLetter](t, shared, "/v1/dead-letters", 10, Param("type", "subscription:"+topic))
		Equal(t, "dead letters", len(letters), 1)
		Mentions(t, letters[0].Error.Detail, `field "by"`)
		ctx, cancel := context.WithTimeout(t.Context(), Patience)
		defer cancel()
		var values []string
		for client := clientOf(t, broker, kgo.ConsumeTopics(topic)); len(values) < len(want); {
			fetches := client.PollFetches(ctx)
			Check(t, fetches.Err())
			fetches.EachRecord(func(r *kgo.Record) { values = append(values, string(r.Value)) })
		}
		Equal(t, "records", values, want)
	}

	put(protobuf, Object{"protobuf": "message {"}).Fails(400, "cannot be used")
	put(protobuf, Object{"protobuf": protobufAdd, "message": "Sub"}).Fails(400, `no message "Sub"`)
	shown := put(protobuf, Object{"protobuf": protobufAdd, "message": "Add"}).Is(201).Body
	Equal(t, "the password is shown", strings.Contains(shown, registry.Password), false)
	gets(protobuf, "\x00\x00\x00\x00\x01\x02\x02\x08\x01", "\x00\x00\x00\x00\x01\x02\x02\x08\x96\x01")

	put(avro, nil).Is(201)
	reaches(t, shared, "/v1/subscriptions/"+avro, `{"status":"failing","lag":3}`)
	Mentions(t, shared.Get(t, "/v1/subscriptions/"+avro).Body, "does not have the subject", avro+"-value")
	id := string([]byte{0, 0, 0, 0, byte(schemas.Add(avro+"-value", registry.Schema{Text: avroAdd}))})
	gets(avro, id+"\x02\x02", id+"\x02\xac\x02")
}
