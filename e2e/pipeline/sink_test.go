package pipeline

import (
	"context"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestAMissingTopicGrowsLagAndALargeEntryIsADeadLetter(t *testing.T) {
	needKafka(t)
	name := Unique("news")
	path := "/v1/subscriptions/" + name
	for _, data := range []string{`1`, `"` + strings.Repeat("x", 3000) + `"`, `3`} {
		shared.Do(t, "POST", "/v1/topics/"+name, data, Param("key", "k")).Is(202)
	}
	shared.Do(t, "PUT", path, ToJSON(Object{
		"source": Object{"topic": name}, "retry_after": []string{"1ms"},
		"sink": Object{"kafka": Object{"brokers": []string{broker.Addr}, "topic": name, "value": "data"}},
	})).Is(201)
	reaches(t, shared, path, `{"status":"failing","lag":3}`)
	Mentions(t, shared.Get(t, path).Body, "there is no Kafka topic")

	Check(t, broker.CreateTopic(t.Context(), name, 1, map[string]string{"max.message.bytes": "2000"}))
	reaches(t, shared, path, caughtUp)
	letters := List[deadLetter](t, shared, "/v1/dead-letters", 10, Param("type", "subscription:"+name))
	Equal(t, "dead letters", len(letters), 1)
	Mentions(t, letters[0].Error.Detail, "max.message.bytes")

	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	var values []string
	for client := clientOf(t, broker, kgo.ConsumeTopics(name)); len(values) < 2; {
		fetches := client.PollFetches(ctx)
		Check(t, fetches.Err())
		fetches.EachRecord(func(r *kgo.Record) { values = append(values, string(r.Value)) })
	}
	Equal(t, "records", values, []string{"1", "3"})
}
