package sinks

import (
	"encoding/json"
	"net/netip"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// bus is a NATS server outside, with a stream for orders.>.
type bus struct {
	*server.Server
	t    *testing.T
	dir  string
	port int
}

func newBus(t *testing.T) *bus {
	b := &bus{t: t, dir: t.TempDir(), port: int(netip.MustParseAddrPort(LastingAddress(t)).Port())}
	b.start()
	b.limit(1000)
	t.Cleanup(b.stop)
	return b
}

func (b *bus) start() {
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: b.port, JetStream: true, StoreDir: b.dir, Authorization: secret, NoSigs: true, NoLog: true})
	Check(b.t, err)
	s.Start()
	Check(b.t, Unless(s.ReadyForConnections(Patience), "the NATS server did not start"))
	b.Server = s
}

func (b *bus) stop() { b.Shutdown(); b.WaitForShutdown() }

// limit makes the stream, or changes how large its messages may be.
func (b *bus) limit(size int32) {
	js, err := jetstream.New(dial(b.t, b.ClientURL(), secret).Conn)
	Check(b.t, err)
	_, err = js.CreateOrUpdateStream(b.t.Context(), jetstream.StreamConfig{Name: "orders", Subjects: []string{"orders.>"}, MaxMsgSize: size})
	Check(b.t, err)
}

// stores waits for a subject's first messages, and expects that they have this data.
func (b *bus) stores(subject string, data ...any) {
	b.t.Helper()
	js, err := dial(b.t, b.ClientURL(), secret).JetStream()
	Check(b.t, err)
	sub, err := js.SubscribeSync(subject, nats.OrderedConsumer())
	Check(b.t, err)
	hears(b.t, sub, subject, data...)
}

// hears expects that the next messages are entries with this data.
func hears(t *testing.T, sub *nats.Subscription, subject string, data ...any) {
	t.Helper()
	for _, want := range data {
		m, err := sub.NextMsg(Patience)
		Check(t, err)
		var got item
		if Check(t, json.Unmarshal(m.Data, &got)); m.Subject != subject || !SameJSON(string(got.Data), ToJSON(want)) {
			t.Fatalf("got %s %.300s, want %s with %.300s", m.Subject, m.Data, subject, ToJSON(want))
		}
	}
}

func TestAStreamGetsEveryEntryThroughAnOutage(t *testing.T) {
	Parallel(t)
	b, large := newBus(t), strings.Repeat("x", 1000)
	s := subscribe(t, shared, "nats", Object{"url": b.ClientURL(), "token": secret, "subject": "orders.{key}", "jetstream": true})
	s.publish("a", 1)
	s.catchesUp()
	b.stop()
	s.publish("a", 2, large, 3)
	s.publish("b.c", 4)
	s.fails(4, "NATS server")

	b.start()
	letter := s.setsAside("a", "exceeds")
	b.stores("orders.b%2Ec", 4)
	s.catchesUp()
	b.limit(-1)
	letter.Redrive().Is(202)
	b.stores("orders.a", 1, 2, 3, large)
}

func TestWithNoPortTheSinkWaits(t *testing.T) {
	Parallel(t)
	s := subscribe(t, shared, "nats", Object{"subject": "news"})
	s.publish("a", 1)
	s.fails(1, "--nats-listen")
}
