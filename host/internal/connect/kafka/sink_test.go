package kafka

import (
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/store/entry"
)

// tryOpen goes through the settings' JSON, as a user's do.
func tryOpen(t *testing.T, c sinkConfig) (sink.Sink, error) {
	t.Helper()
	settings, err := json.Marshal(c)
	check(t, err)
	config, err := ParseSink(settings)
	check(t, err)
	s, err := config.Open(t.Context(), sink.Target{})
	if err == nil {
		t.Cleanup(s.Close)
	}
	return s, err
}

func open(t *testing.T, topic, value string) sink.Sink {
	t.Helper()
	s, err := tryOpen(t, sinkConfig{Connection: plainly(), Topic: topic, Value: value})
	check(t, err)
	return s
}

func event(key string, n int) feed.Entry {
	id := entry.KeyedID(abi.Address{Type: "order", ID: key}, strconv.Itoa(n))
	return feed.Entry{ID: id, Key: key, Name: "paid", Data: []byte(strconv.Itoa(n)), Time: 1_700_000_000_000, Type: "order", Seq: uint64(n), Offset: uint64(n)}
}

// events are numbered from one number up to another, over seven keys.
func events(from, to int) (entries []feed.Entry) {
	for n := from; n < to; n++ {
		entries = append(entries, event(fmt.Sprint("k", n%7), n))
	}
	return entries
}

// holds expects exactly these entries' data, each key's in order.
func holds(t *testing.T, topic string, entries []feed.Entry) {
	t.Helper()
	got, want := map[string][]string{}, map[string][]string{}
	for _, r := range contents(t, topic) {
		got[string(r.Key)] = append(got[string(r.Key)], string(r.Value))
	}
	for _, e := range entries {
		want[e.Key] = append(want[e.Key], string(e.Data))
	}
	equal(t, "the topic's records", got, want)
}

func headers(r *kgo.Record) map[string]string {
	all := map[string]string{}
	for _, h := range r.Headers {
		all[h.Key] = string(h.Value)
	}
	return all
}

func refusal(t *testing.T, err error, words ...string) {
	t.Helper()
	if fails(t, err, words...); !errors.As(err, new(sink.Refusal)) {
		t.Fatalf("%v is no refusal", err)
	}
}

func TestARecordHoldsItsEntry(t *testing.T) {
	t.Parallel()
	topic := newTopic(t, 1, nil)
	paid, message := event("a/\"é\"\r\n", 7), feed.Entry{ID: event("", 1).ID, Name: "news", Data: []byte(`{"n": 9007199254740993}`)}
	for _, value := range []string{"entry", "data"} {
		check(t, open(t, topic, value).Deliver(t.Context(), []feed.Entry{paid, message}))
	}
	got, id := contents(t, topic), string(paid.ID.Append(nil))
	equal(t, "the key", string(got[0].Key), paid.Key)
	equal(t, "the entry", string(got[0].Value),
		`{"id":"`+id+`","type":"order","seq":7,"key":"a/\"é\"\r\n","name":"paid","data":7,"time":"2023-11-14T22:13:20.000Z"}`)
	equal(t, "its headers", headers(got[0]), map[string]string{"wasmactor-id": id})
	equal(t, "no key", got[1].Key, nil)
	equal(t, "a bare event's headers", headers(got[2]), map[string]string{"wasmactor-id": id, "wasmactor-name": "paid", "wasmactor-type": "order", "wasmactor-seq": "7"})
	equal(t, "bare data", got[3].Value, message.Data)
	equal(t, "a bare message's headers", headers(got[3]), map[string]string{"wasmactor-id": string(message.ID.Append(nil)), "wasmactor-name": "news"})
}

func TestATooLargeEntryIsRefusedBeforeAnyIsSent(t *testing.T) {
	t.Parallel()
	topic := newTopic(t, 3, map[string]string{"max.message.bytes": "2000"})
	s, entries := open(t, topic, "data"), events(0, 500)
	entries[250].Data = []byte(strings.Repeat("1", 2000))
	refusal(t, s.Deliver(t.Context(), entries), topic, "takes 2000", "max.message.bytes")
	holds(t, topic, nil)

	// The largest that is let through is one that the broker takes.
	fits := entries[250]
	for _, size := encode([]feed.Entry{fits}, true); size > 2000; size-- {
		fits.Data = fits.Data[1:]
	}
	check(t, s.Deliver(t.Context(), []feed.Entry{fits}))

	_, err := kadm.NewClient(newClient(t)).AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "max.message.bytes", Value: new("3000")}}, topic)
	check(t, err)
	eventually(t, func() error { return s.Deliver(t.Context(), entries) })
	holds(t, topic, slices.Insert(entries, 0, fits))
}

func TestWhatKafkaTookOfARefusedDeliveryIsNotRepeated(t *testing.T) {
	t.Parallel()
	topic := newTopic(t, 8, map[string]string{"cleanup.policy": "compact"})
	s, before, after := open(t, topic, "data"), events(0, 100), events(101, 200)
	keyless := []feed.Entry{event("", 100)}
	refusal(t, s.Deliver(t.Context(), slices.Concat(before, keyless, after)), "INVALID_RECORD")
	check(t, s.Deliver(t.Context(), before))
	refusal(t, s.Deliver(t.Context(), keyless), "INVALID_RECORD")
	check(t, s.Deliver(t.Context(), after))
	holds(t, topic, slices.Concat(before, after))
}

func TestASinkOutlastsItsTopic(t *testing.T) {
	t.Parallel()
	topic := newTopic(t, 2, nil)
	s := open(t, topic, "data")
	check(t, s.Deliver(t.Context(), events(0, 10)))
	deleteTopic(t, topic)
	fails(t, s.Deliver(t.Context(), events(10, 20)), "there is no Kafka topic", topic)
	check(t, broker.CreateTopic(t.Context(), topic, 3, nil))
	eventually(t, func() error { return s.Deliver(t.Context(), events(10, 20)) })
	holds(t, topic, events(10, 20))
}

func TestOpeningNamesTheCause(t *testing.T) {
	t.Parallel()
	topic := newTopic(t, 1, nil)
	web := httptest.NewServer(nil)
	t.Cleanup(web.Close)
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { silent.Close() })
	secure := broker.Security
	trusting, user := &TLS{CA: secure.CA}, &SASL{"PLAIN", secure.Username, secure.Password}
	for name, c := range map[string]struct {
		addr, topic string
		tls         *TLS
		sasl        *SASL
		cause       string
	}{
		"no such topic":         {broker.Addr, "missing", nil, nil, `there is no Kafka topic "missing"`},
		"a web server":          {web.Listener.Addr().String(), topic, nil, nil, "cannot reach Kafka at " + web.Listener.Addr().String()},
		"a silent server":       {silent.Addr().String(), topic, nil, nil, "no answer in 5s"},
		"TLS left out":          {secure.SASLAddr, topic, nil, user, `"tls"`},
		"SASL left out":         {secure.SASLAddr, topic, trusting, nil, "SASL"},
		"an unknown authority":  {secure.SASLAddr, topic, &TLS{}, user, "certificate"},
		"another name":          {secure.SASLAddr, topic, &TLS{CA: secure.CA, ServerName: "other.test"}, user, "other.test"},
		"no client certificate": {secure.MutualAddr, topic, trusting, nil, `"tls"`},
		"a wrong password":      {secure.SASLAddr, topic, trusting, &SASL{"PLAIN", secure.Username, "wrong-hunter2"}, "check the username and the password"},
		"a wrong SCRAM proof":   {secure.SASLAddr, topic, trusting, &SASL{"SCRAM-SHA-512", secure.Username, "wrong-hunter2"}, "check the username and the password"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := tryOpen(t, sinkConfig{Connection{[]string{c.addr}, c.tls, c.sasl, nil}, c.topic, "data", 0, nil})
			if fails(t, err, c.cause); strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), secure.Password) {
				t.Fatalf("a password shows in: %v", err)
			}
		})
	}
}

func TestTLSAndSASL(t *testing.T) {
	t.Parallel()
	newTopic(t, 1, nil)
	secure := broker.Security
	onWindows := func(pem string) string { return "\uFEFF" + strings.ReplaceAll(pem, "\n", "\r\n") }
	ways := map[string]Connection{
		"a client certificate": {Brokers: []string{secure.MutualAddr}, TLS: &TLS{CA: onWindows(secure.CA), Cert: onWindows(secure.Cert), Key: onWindows(secure.Key)}},
	}
	ways["a certificate and its key in one file"] = Connection{[]string{secure.MutualAddr}, &TLS{CA: secure.CA, Cert: secure.Key + secure.Cert, Key: secure.Key + secure.Cert}, nil, nil}
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "scram-sha-512"} {
		ways[mechanism] = Connection{[]string{secure.SASLAddr}, &TLS{CA: secure.CA}, &SASL{mechanism, secure.Username, secure.Password}, nil}
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			config := sinkConfig{way, newTopic(t, 1, nil), "data", 0, nil}
			s, err := tryOpen(t, config)
			check(t, err)
			check(t, s.Deliver(t.Context(), events(1, 3)))
			source := sourceOf(t, config.Topic, "")
			source.Connection = way
			consume(t, source, nil).expect("1", "2")

			shown, err := json.Marshal([]any{config.Shown(), source.Shown()})
			if check(t, err); strings.Contains(string(shown), secure.Password) || strings.Contains(string(shown), "PRIVATE") {
				t.Fatalf("a secret shows in %s", shown)
			}
		})
	}
}

func TestTheRightsThatTheDocsNameAreEnough(t *testing.T) {
	t.Parallel()
	source, secure := sourceOf(t, newTopic(t, 1, nil), ""), broker.Security
	source.Connection = Connection{[]string{secure.SASLAddr}, &TLS{CA: secure.CA}, &SASL{"PLAIN", secure.Username, secure.Password}, nil}
	config, admin := sinkConfig{source.Connection, source.Topic, "data", 0, nil}, kadm.NewClient(newClient(t))
	allow := func(user string, operation kadm.ACLOperation, on *kadm.ACLBuilder) {
		made, err := admin.CreateACLs(t.Context(), on.Allow("User:"+user).Operations(operation).ResourcePatternType(kadm.ACLPatternLiteral))
		check(t, err)
		check(t, made[0].Err)
	}
	denied := func(cause string, try func() error) {
		t.Helper()
		eventually(t, func() error {
			if err := try(); err == nil || !strings.Contains(err.Error(), cause) {
				return fmt.Errorf("got %w, want %s", err, cause)
			}
			return nil
		})
	}
	allow("another", kadm.OpAll, kadm.NewACLs().Topics(source.Topic).Groups(source.Group))
	var s sink.Sink
	opening := func() (err error) {
		s, err = tryOpen(t, config)
		return err
	}
	denied("may not use the Kafka topic "+source.Topic, opening)
	allow(secure.Username, kadm.OpWrite, kadm.NewACLs().Topics(source.Topic))
	eventually(t, opening)
	check(t, s.Deliver(t.Context(), events(1, 3)))

	denied("GROUP_AUTHORIZATION_FAILED", func() error {
		_, err := source.Progress(t.Context(), nil)
		return err
	})
	allow(secure.Username, kadm.OpRead, kadm.NewACLs().Topics(source.Topic).Groups(source.Group))
	consume(t, source, nil).expect("1", "2")
	lags(t, source, nil, 0)
}

func TestBadSinkSettings(t *testing.T) {
	const good = `"brokers":["127.0.0.1:9092"],"topic":"t"`
	for settings, cause := range map[string]string{
		`{"topic":"t"}`: "at least one broker",
		`{"brokers":"127.0.0.1:9092","topic":"t"}`:                        "brokers",
		`{"brokers":["127.0.0.1"],"topic":"t"}`:                           "HOST:PORT",
		`{"brokers":["127.0.0.1:1,127.0.0.1:2"],"topic":"t"}`:             "HOST:PORT",
		`{"brokers":["kafka://u:hunter2@127.0.0.1:9092"],"topic":"t"}`:    "no scheme",
		`{"brokers":["127.0.0.1:9092"]}`:                                  "topic's name",
		`{"brokers":["127.0.0.1:9092"],"topic":"a b"}`:                    "topic's name",
		`{` + good + `,"acks":1}`:                                         "acks",
		`{` + good + `,"value":"avro"}`:                                   `"entry" or "data"`,
		`{` + good + `,"tls":{"ca":"ca.pem"}}`:                            "not its path",
		`{` + good + `,"tls":{"key":"hunter2"}}`:                          "tls.cert and tls.key",
		`{` + good + `,"sasl":{"mechanism":"PLAIN","username":"u"}}`:      "password",
		`{` + good + `,"sasl":{"username":"u","password":"hunter2"}}`:     "SCRAM-SHA-512",
		`{` + good + `,"sasl":{"username":"u","password":["hunter2"]}}`:   "password",
		`{` + good + `,"sasl":{"username":"u","password":7777777777777}}`: "password",
	} {
		_, err := ParseSink([]byte(settings))
		if fails(t, err, cause); strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "7777") {
			t.Fatalf("a password shows in: %v", err)
		}
	}
}
