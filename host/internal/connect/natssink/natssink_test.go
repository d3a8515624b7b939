package natssink_test

import (
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wasmactor/wasmactor/host/internal/connect/natssink"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	. "github.com/wasmactor/wasmactor/host/internal/connect/sink/sinktest"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
)

var (
	kind   = Parser(natssink.ParseSink)
	target = sink.Target{Subscription: "out", Epoch: 1}
)

func start(t *testing.T, opts server.Options) *server.Server {
	opts.Host, opts.NoSigs, opts.NoLog, opts.StoreDir = "127.0.0.1", true, true, t.TempDir()
	if opts.Port == 0 {
		opts.Port = server.RANDOM_PORT
	}
	s, err := server.NewServer(&opts)
	Check(t, err)
	if s.Start(); !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	return s
}

func connect(t *testing.T, s *server.Server, options ...nats.Option) *nats.Conn {
	conn, err := nats.Connect(s.ClientURL(), append(options, nats.Timeout(time.Minute), nats.NoReconnect())...)
	Check(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// listen returns a function that expects the next message to be an entry on a subject.
func listen(t *testing.T, conn *nats.Conn) func(feed.Entry, string) {
	sub, err := conn.SubscribeSync("orders.>")
	Check(t, err)
	Check(t, conn.Flush())
	return func(e feed.Entry, subject string) {
		t.Helper()
		m, err := sub.NextMsg(time.Minute)
		if Check(t, err); m.Subject != subject || string(m.Data) != string(new(feed.Printer).Append(nil, &e, nil)) {
			t.Fatalf("got %s %.200s, want %s with seq %d", m.Subject, m.Data, subject, e.Seq)
		}
	}
}

func TestAKeyIsOneToken(t *testing.T) {
	s := start(t, server.Options{Authorization: Secret})
	hears := listen(t, connect(t, s, nats.Token(Secret)))
	out := kind.Open(t, Settings{"url": s.ClientURL(), "token": Secret, "subject": "orders.{type}.{name}.{key}"}, target)
	for key, token := range map[string]string{
		"a-B_1": "a-B_1", "": "%", "%": "%25", "a.b": "a%2Eb", "*": "%2A", ">": "%3E", "a b\r\n": "a%20b%0D%0A", "é": "%C3%A9", "{name}": "%7Bname%7D",
		strings.Repeat(".", 512): strings.Repeat("%2E", 512),
	} {
		e := Event(key, 1, "1")
		Check(t, out.Deliver(t.Context(), []feed.Entry{e}))
		hears(e, "orders.order.paid."+token)
	}
}

func TestAnOutageOnlyDelaysAndALargeEntryIsRefused(t *testing.T) {
	opts := server.Options{Username: "me", Password: Secret, MaxPayload: 1000}
	s := start(t, opts)
	opts.Port = s.Addr().(*net.TCPAddr).Port
	out := kind.Open(t, Settings{"url": strings.Replace(s.ClientURL(), "//", "//me:"+Secret+"@", 1), "subject": "orders.all"}, target)
	s.Shutdown()
	one := []feed.Entry{Event("a", 1, "1")}
	Fails(t, out.Deliver(t.Context(), one), fmt.Sprint(opts.Port))

	hears := listen(t, connect(t, start(t, opts), nats.UserInfo("me", Secret)))
	Refuses(t, out.Deliver(t.Context(), []feed.Entry{Event("b", 1, "2"), Event("b", 2, strings.Repeat("1", 990))}), "payload")
	Check(t, out.Deliver(t.Context(), one))
	hears(one[0], "orders.all")
}

func TestWrongCredentialsAndPermissionsShow(t *testing.T) {
	s := start(t, server.Options{Users: []*server.User{{
		Username: "me", Password: Secret, Permissions: &server.Permissions{Publish: &server.SubjectPermission{Allow: []string{"other"}}},
	}}})
	settings := Settings{"url": s.ClientURL(), "user": "me", "password": Secret, "subject": "orders.all"}
	out := kind.Open(t, settings, target)
	for range 2 {
		Fails(t, out.Deliver(t.Context(), []feed.Entry{Event("a", 1, "1")}), "Permissions Violation")
	}
	settings["password"] = Secret + "x"
	_, err := kind.Parse(t, settings).Open(t.Context(), target)
	Fails(t, err, "Authorization Violation")
}

func TestAStreamHoldsEachEntryOnceAndInOrder(t *testing.T) {
	s := start(t, server.Options{JetStream: true})
	settings := Settings{"url": s.ClientURL(), "subject": "orders.{key}", "jetstream": true}
	_, err := kind.Parse(t, settings).Open(t.Context(), target)
	Fails(t, err, "no stream", "orders.*")

	js, err := jetstream.New(connect(t, s))
	Check(t, err)
	stream, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "orders", Subjects: []string{"orders.>"}, MaxMsgSize: 1000})
	Check(t, err)
	holds := func(want uint64) {
		t.Helper()
		info, err := stream.Info(t.Context())
		if Check(t, err); info.State.Msgs != want {
			t.Fatalf("the stream has %d messages, want %d", info.State.Msgs, want)
		}
	}
	out := kind.Open(t, settings, target)
	good := []feed.Entry{Event("a", 1, "1"), Event("b", 2, "1"), Event("a", 3, "1")}
	for range 2 {
		Check(t, out.Deliver(t.Context(), good))
	}
	holds(3)
	Refuses(t, out.Deliver(t.Context(), []feed.Entry{Event("a", 4, strings.Repeat("1", 1000)), Event("a", 5, "1")}), "exceeds")
	holds(3) // The later one has not overtaken it.
	Check(t, kind.Open(t, settings, sink.Target{Subscription: "out", Epoch: 2}).Deliver(t.Context(), good))
	holds(6)
	Check(t, js.DeleteStream(t.Context(), "orders"))
	Fails(t, out.Deliver(t.Context(), good), "no response from stream")
}

func TestEveryPortGetsWhatHasNoURL(t *testing.T) {
	hosts := connect(t, start(t, server.Options{MaxPayload: 4 << 20}))
	settings, own := Settings{"subject": "orders.{key}"}, sink.Target{Hosts: hosts}
	_, err := kind.Parse(t, settings).Open(t.Context(), own)
	Fails(t, err, "--nats-listen")

	var ports []func(feed.Entry, string)
	for range 2 {
		port := connect(t, start(t, server.Options{}))
		_, err := natssink.Relay(hosts, func() []*nats.Conn { return []*nats.Conn{port} })
		Check(t, err)
		ports = append(ports, listen(t, port))
	}
	var entries []feed.Entry
	for n := range uint64(9) {
		entries = append(entries, Event("a", n, strings.Repeat("1", 600<<10)))
	}
	Check(t, kind.Open(t, settings, own).Deliver(t.Context(), entries))
	for _, hears := range ports {
		for _, e := range entries {
			hears(e, "orders.a")
		}
	}
}

func TestAKeyBesideTheCAIsNotShown(t *testing.T) {
	s := httptest.NewTLSServer(nil)
	defer s.Close()
	cert := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}))
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: []byte(Secret)}))
	shown := fmt.Sprint(kind.Parse(t, Settings{"subject": "a", "url": "tls://localhost", "ca": "\uFEFF" + cert + key}).Shown())
	if !strings.Contains(shown, cert) || strings.Contains(shown, "PRIVATE") {
		t.Errorf("got %s, want the certificate alone", shown)
	}
}

func TestBadSettings(t *testing.T) {
	const url = `{"subject":"a","url":"nats://localhost",`
	kind.Rejects(t, map[string]string{
		`{}`: "1 to 256", `{"subject":"a.>"}`: `">"`, `{"subject":"a..b"}`: `""`, `{"subject":"a b"}`: "space", `{"subject":"a.{id}"}`: "{key}", `{"subject":"a.{key}.{key}"}`: "once",
		`{"subject":"{key}.a"}`: "cannot start", `{"subject":"$JS.API"}`: "server's own", `{"subject":"tell.a.b.{key}"}`: "for requests", `{"subject":"_INBOX.a"}`: "_INBOX",
		`{"subject":"a","jetstream":true}`: "outside", `{"subject":"a","url":"http://SECRET@localhost"}`: "nats://", url + `"token":"SECRET","user":"me"}`: "one of",
		url + `"creds":"me.creds"}`: "file's name", url + `"ca":"ca.pem"}`: "PEM",
	})
}
