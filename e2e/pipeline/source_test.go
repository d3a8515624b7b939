package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/internal/services/loopback"
)

// feeder is a source of one test's own, from a topic to counters.
type feeder struct {
	ActorType
	t                 *testing.T
	name, path, topic string
	kafka, settings   Object
	client            *kgo.Client
}

func newFeeder(t *testing.T, topic string) *feeder {
	f := &feeder{ActorType: shared.OwnType(t, counter, "{}"), t: t, name: Unique("source"), topic: topic}
	f.path, f.client = "/v1/sources/"+f.name, clientOf(t, broker, kgo.DefaultProduceTopic(topic), kgo.ProducerBatchMaxBytes(4<<20))
	f.kafka = Object{"brokers": []string{broker.Addr}, "topic": topic}
	f.settings = Object{"kafka": f.kafka, "type": f.Name, "command": "add"}
	return f
}

func (f *feeder) put() Response { return shared.Do(f.t, "PUT", f.path, ToJSON(f.settings)) }

func (f *feeder) produce(records ...*kgo.Record) {
	f.t.Helper()
	Check(f.t, f.client.ProduceSync(f.t.Context(), records...).FirstErr())
}

func add(key string, by int) *kgo.Record { return kgo.KeyStringRecord(key, ToJSON(Object{"by": by})) }

func (f *feeder) counts(key string, value int) {
	f.t.Helper()
	f.Actor(key).Reaches("", ToJSON(Object{"state": Object{"value": value}}))
}

func TestASourceIsMadeListedAndDeleted(t *testing.T) {
	needKafka(t)
	f := newFeeder(t, newTopic(t, 3, nil))
	second := newTopic(t, 1, nil)
	delete(f.kafka, "topic")
	f.kafka["topics"] = []string{f.topic, second}
	f.produce(add("a/b é", 1), add("other", 5), &kgo.Record{Topic: second, Key: []byte("other"), Value: []byte("\uFEFF{\"by\":2}\r\n")})
	shared.Do(t, "PUT", f.path, "\uFEFF"+ToJSON(f.settings)+"\r\n").Is(201).Has(ToJSON(f.settings)).
		Has(ToJSON(Object{"name": f.name, "kafka": Object{"from": "start"}}))
	f.counts("a/b é", 1)
	f.counts("other", 7)
	reaches(t, shared, f.path, caughtUp)
	f.put().Is(200).Has(caughtUp)
	listed := List[struct{ Name, Type string }](t, shared, "/v1/sources", 100)
	Equal(t, "listed", slices.Contains(listed, struct{ Name, Type string }{f.name, f.Name}), true)

	group := groupOf(t, shared, f.path)
	shared.Do(t, "DELETE", f.path, "").Is(204)
	f.produce(add("other", 10))
	shared.Get(t, f.path).FailsAs(404, "unknown_source")
	shared.Do(t, "DELETE", f.path, "").FailsAs(404, "unknown_source")
	awaitEmptyGroup(t, broker, group)
	f.counts("other", 7)
	f.put().Is(201)
	f.counts("other", 17)
}

func TestRedeliveryHasNoSecondEffect(t *testing.T) {
	needKafka(t)
	f := newFeeder(t, newTopic(t, 1, nil))
	f.produce(add("a", 1), add("a", 1), kgo.KeyStringRecord("a", "no JSON"))
	f.put().Is(201)
	reaches(t, shared, f.path, caughtUp)
	group := groupOf(t, shared, f.path)
	shared.Do(t, "DELETE", f.path, "").Is(204)
	awaitEmptyGroup(t, broker, group)

	var start kadm.Offsets
	start.AddOffset(f.topic, 0, 0, -1)
	Check(t, kadm.NewClient(f.client).CommitAllOffsets(t.Context(), group, start))
	f.produce(add("a", 100))
	f.put().Is(201)
	f.counts("a", 102)
	Equal(t, "dead letters", len(f.deadLetters(f.Name)), 1)

	f.kafka["group"] = Unique("again")
	f.put().Is(200)
	f.counts("a", 204)
	chosen := ToJSON(Object{"kafka": f.kafka})
	delete(f.kafka, "group")
	f.put().Is(200).Has(chosen)
}

func TestEachDeploymentHasItsOwnGroupForGood(t *testing.T) {
	needKafka(t)
	f, staging := newFeeder(t, newTopic(t, 1, nil)), StartHost(t, counter)
	f.settings["type"] = counter.Name
	key := Unique("both")
	f.produce(add(key, 1))
	for _, h := range []*Host{shared, staging} {
		h.Do(t, "PUT", f.path, ToJSON(f.settings)).Is(201)
		h.TypeOf(t, counter).Actor(key).Reaches("", `{"state":{"value":1}}`)
	}
	group := groupOf(t, staging, f.path)
	Mentions(t, group, "wasmactor-"+f.name+"-")
	staging.Do(t, "DELETE", f.path, "").Is(204)
	staging.Crash(t)
	staging.Insist(t, "PUT", f.path, ToJSON(f.settings)).Is(201)
	Equal(t, "the group of the source made again", groupOf(t, staging, f.path), group)
}

func TestRecordsThatKafkaDeletedFirstShowInTheStatusAndTheLog(t *testing.T) {
	needKafka(t)
	f := newFeeder(t, newTopic(t, 1, nil))
	f.produce(add("a", 1))
	f.put().Is(201)
	reaches(t, shared, f.path, caughtUp)
	group := groupOf(t, shared, f.path)
	shared.Do(t, "DELETE", f.path, "").Is(204)
	awaitEmptyGroup(t, broker, group)

	f.produce(add("a", 10), add("a", 10), add("a", 100))
	var before kadm.Offsets
	before.AddOffset(f.topic, 0, 3, -1)
	_, err := kadm.NewClient(f.client).DeleteRecords(t.Context(), before)
	Check(t, err)
	f.put().Is(201)
	f.counts("a", 101)
	reaches(t, shared, f.path, `{"status":"running","lag":0,"missed":2}`)
	Mentions(t, shared.Output.String(), f.topic+" partition=0 first_offset=1 last_offset=2")
}

type deadLetter struct {
	MessageID   string `json:"message_id"`
	ID, Command string
	Body        any
	Error       struct{ Code, Detail string }
}

func (f *feeder) deadLetters(typeName string) []deadLetter {
	return List[deadLetter](f.t, shared, "/v1/dead-letters", 100, Param("type", typeName))
}

func TestRecordsThatDoNotFitAreDeadLetters(t *testing.T) {
	needKafka(t)
	f := newFeeder(t, newTopic(t, 1, map[string]string{"max.message.bytes": "4194304"}))
	one := []byte(`{"by":1}`)
	misfits := []struct {
		key, value []byte
		cause      string
	}{
		{[]byte("a"), nil, "no value"},
		{[]byte("a"), []byte{}, "no value"},
		{[]byte("a"), []byte("by=1"), "JSON"},
		{[]byte("a"), []byte{0, 0xff, 0xfe}, "base64"},
		{[]byte("a"), []byte(`{"by":"one"}`), "by"},
		{[]byte("a"), []byte(`{"by":1,"pad":"` + strings.Repeat("x", 1<<20) + `"}`), "1048576"},
		{nil, one, "key"},
		{[]byte{0xff}, one, "UTF-8"},
		{[]byte(strings.Repeat("k", 513)), one, "513 bytes"},
	}
	for _, m := range misfits {
		f.produce(&kgo.Record{Key: m.key, Value: m.value})
	}
	f.produce(add("a", 7))
	f.put().Is(201)
	f.counts("a", 7)
	reaches(t, shared, f.path, caughtUp)

	letters := append(f.deadLetters(f.Name), f.deadLetters("source:"+f.name)...)
	Equal(t, "dead letters", len(letters), len(misfits))
	for offset, m := range misfits {
		origin := fmt.Sprintf("%s, partition 0, offset %d ", f.topic, offset)
		i := slices.IndexFunc(letters, func(l deadLetter) bool { return strings.Contains(l.Error.Detail, origin) })
		Check(t, Unless(i >= 0, "no dead letter is from %s", origin))
		Mentions(t, letters[i].Error.Detail, m.cause)
	}
}

func TestAHeaderNamesTheCommand(t *testing.T) {
	needKafka(t)
	f := newFeeder(t, newTopic(t, 1, nil))
	f.ActorType = shared.OwnType(t, order, "{}")
	f.settings["type"], f.settings["command"], f.settings["command_header"] = f.Name, "create", "do"
	named := func(command string) *kgo.Record {
		return &kgo.Record{Key: []byte("o"), Value: []byte("{}"), Headers: []kgo.RecordHeader{{Key: "do", Value: []byte(command)}}}
	}
	f.produce(kgo.KeyStringRecord("o", `{"customer":"ada","sku":"tea","qty":1,"total_cents":5}`), named("ship"), named("explode"), named("cancel"))
	f.put().Is(201)
	f.Actor("o").Reaches("", `{"seq":2,"state":{"status":"cancelled"}}`)
	codes := map[string]string{}
	for _, letter := range f.deadLetters(f.Name) {
		codes[letter.Command] = letter.Error.Code
	}
	Equal(t, "dead letters", codes, map[string]string{"ship": "private_command", "explode": "unknown_command"})
}

func TestFromNowMeansTheFirstPut(t *testing.T) {
	needKafka(t)
	f := newFeeder(t, newTopic(t, 1, nil))
	f.produce(add("a", 100))
	f.kafka["from"] = "now"
	f.put().Is(201)
	reaches(t, shared, f.path, caughtUp)
	f.produce(add("a", 1))
	f.settings["command_header"] = "changed"
	f.put().Is(200)
	f.counts("a", 1)
}

func TestASourcesStatusNamesTheCause(t *testing.T) {
	needKafka(t)
	f, secure := newFeeder(t, Unique("later")), broker.Security
	failing := func(words ...string) {
		t.Helper()
		r := f.put().Has(`{"status":"failing","lag":null}`)
		Mentions(t, Decode[struct{ Error string }](r).Error, words...)
	}
	nobody := loopback.FreeAddr()
	f.kafka["brokers"] = []string{nobody}
	failing(nobody, "connection refused")

	user := Object{"mechanism": "SCRAM-SHA-256", "username": secure.Username, "password": secure.Password + "-wrong"}
	f.kafka["brokers"], f.kafka["sasl"] = []string{secure.SASLAddr}, user
	f.kafka["tls"] = Object{"ca": secure.CA, "cert": secure.Cert, "key": secure.Key}
	failing("password")
	user["password"] = secure.Password
	failing("there is no Kafka topic", f.topic)

	Check(t, broker.CreateTopic(t.Context(), f.topic, 1, nil))
	f.produce(add("a", 1))
	f.counts("a", 1)
	reaches(t, shared, f.path, caughtUp)
	for _, text := range []string{f.put().Body, shared.Get(t, f.path).Body, shared.Get(t, "/v1/sources").Body, shared.Output.String()} {
		Check(t, Unless(!strings.Contains(text, secure.Password) && !strings.Contains(text, "PRIVATE KEY"), "a secret shows in %s", text))
	}
}

// Only the consumer finds this out: Kafka lets anybody read the group's offsets.
func TestAGroupThatWillNotHaveUsShowsInTheStatus(t *testing.T) {
	needKafka(t)
	f := newFeeder(t, newTopic(t, 1, nil))
	f.kafka["group"] = f.name
	f.produce(add("a", 1))
	rival := clientOf(t, broker, kgo.ConsumerGroup(f.name), kgo.GroupProtocol("connect"), kgo.ConsumeTopics(f.topic), kgo.DisableAutoCommit())
	Check(t, rival.PollFetches(t.Context()).Err())
	f.put().Is(201)
	reaches(t, shared, f.path, `{"status":"failing","lag":1}`)
	Mentions(t, shared.Get(t, f.path).Body, "INCONSISTENT_GROUP_PROTOCOL")
	rival.Close()
	f.counts("a", 1)
	reaches(t, shared, f.path, caughtUp)
}

func TestBadSourcesAreRefused(t *testing.T) {
	needKafka(t)
	f := newFeeder(t, newTopic(t, 1, nil))
	f.kafka["group"] = "taken"
	f.put().Is(201)
	with := func(kafka, rest string) string {
		return fmt.Sprintf(`{"kafka":{"brokers":[%q],%s},%s}`, broker.Addr, kafka, rest)
	}
	const topic, target = `"topic":"t"`, `"type":"counter","command":"add"`
	for _, c := range []struct {
		body   string
		status int
		cause  string
	}{
		{``, 400, `"type"`},
		{`{` + target + `}`, 400, "at least one broker"},
		{with(topic, `"type":"counter"`), 400, "command_header"},
		{with(topic, target+`,"starts":{}`), 400, "starts"},
		{with(topic+`,"topics":["u"]`, target), 400, "either"},
		{with(`"topics":["a b"]`, target), 400, "topic's name"},
		{with(topic+`,"from":"yesterday"`, target), 400, "yesterday"},
		{with(topic+`,"from":"2999-01-01T00:00:00Z"`, target), 400, "past time"},
		{with(topic+`,"from":"now"`, target), 400, `there is no Kafka topic "t"`},
		{with(topic+`,"tls":true`, target), 400, "tls"},
		{with(topic, `"type":"countre","command":"add"`), 404, "counter"},
		{with(topic, `"type":"counter","command":"sub"`), 404, "add"},
		{with(topic, `"type":"order","command":"ship"`), 403, "private"},
		{with(`"group":"taken","topic":"`+f.topic+`"`, target), 409, f.name},
	} {
		shared.Do(t, "PUT", "/v1/sources/bad", c.body).Fails(c.status, c.cause)
	}
	shared.Do(t, "PUT", "/v1/sources/a%2Fb", with(topic, target)).FailsAs(400, "invalid_name")
	shared.Get(t, "/v1/sources/bad").Fails(404)
	shared.Get(t, "/v1/sources", Anonymous).Fails(401)
}
