package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/internal/services/kafka"
	"github.com/wasmactor/wasmactor/internal/services/postgres"
)

const kafkaIn, kafkaOut = "commands", "entries"

// outside is the servers that a soak's hosts call. Each has the same loopback address in every host's namespace.
type outside struct {
	web       *httptest.Server
	routes    *http.ServeMux
	bus       *server.Server
	stream    jetstream.Stream
	broker    *kafka.Broker // Nil if there is none, as is the database.
	kafka     *kgo.Client
	database  *postgres.Server
	mu        sync.Mutex
	cutOff    bool
	relayed   map[net.Conn]bool
	traceID   []byte // That of the request whose spans are awaited.
	traceSeen bool
}

func startOutside(t *testing.T, hosts []*member, withHeavyOnes bool) *outside {
	o := &outside{routes: http.NewServeMux(), relayed: map[net.Conn]bool{}}
	o.web = httptest.NewServer(o.routes)
	t.Cleanup(o.web.Close)
	o.routes.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			w.Write(body) //nolint:errcheck // The host asks again.
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	o.routes.HandleFunc("/v1/traces", o.collect)
	addresses := []string{o.web.Listener.Addr().String(), o.startBus(t)}
	if withHeavyOnes {
		addresses = append(addresses, o.startKafka(t)...)
		addresses = append(addresses, o.startDatabase(t)...)
	}
	for _, m := range hosts {
		for _, address := range addresses {
			o.relay(t, m, address)
		}
	}
	t.Cleanup(func() { o.setReachable(false) })
	return o
}

func (o *outside) collect(_ http.ResponseWriter, r *http.Request) {
	spans, _ := io.ReadAll(r.Body) // A killed host leaves half a request.
	o.mu.Lock()
	defer o.mu.Unlock()
	o.traceSeen = o.traceSeen || o.traceID != nil && bytes.Contains(spans, o.traceID)
}

func (o *outside) startBus(t *testing.T) (address string) {
	var err error
	o.bus, err = server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true})
	Check(t, err)
	o.bus.Start()
	t.Cleanup(func() { o.bus.Shutdown(); o.bus.WaitForShutdown() })
	Check(t, Unless(o.bus.ReadyForConnections(Patience), "the NATS server did not start"))
	conn, err := nats.Connect("", nats.InProcessServer(o.bus), nats.Timeout(Patience))
	Check(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(Patience))
	Check(t, err)
	o.stream, err = js.CreateStream(t.Context(), jetstream.StreamConfig{
		Name: "entries", Subjects: []string{"entries.>"}, Storage: jetstream.MemoryStorage, Duplicates: 10 * time.Minute,
	})
	Check(t, err)
	return o.bus.Addr().String()
}

func (o *outside) startKafka(t *testing.T) (addresses []string) {
	err := kafka.Missing()
	if err != nil {
		t.Log("without Kafka:", err)
		return nil
	}
	o.broker, err = kafka.Start(t.Context(), kafka.Config{Dir: t.TempDir()})
	Check(t, err)
	t.Cleanup(o.broker.Kill)
	for _, name := range []string{kafkaIn, kafkaOut} {
		Check(t, o.broker.CreateTopic(t.Context(), name, 3, nil))
	}
	o.kafka, err = o.broker.Client(kgo.DefaultProduceTopic(kafkaIn), kgo.ConsumeTopics(kafkaOut))
	Check(t, err)
	t.Cleanup(o.kafka.Close)
	return []string{o.broker.Addr}
}

func (o *outside) startDatabase(t *testing.T) (addresses []string) {
	database, err := postgres.Start(t.Context(), postgres.Config{})
	if errors.Is(err, postgres.ErrNotInstalled) {
		t.Log("without PostgreSQL:", err)
		return nil
	}
	Check(t, err)
	t.Cleanup(func() { database.Close() })
	o.database = database
	// It has no key, so an entry that was applied twice would be there twice.
	o.query(t, "create table log (position bigint generated always as identity, data jsonb)")
	return []string{netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), uint16(database.Port)).String()}
}

// query returns the one column of each row.
func (o *outside) query(t *testing.T, sql string) []json.RawMessage {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), o.database.URL())
	Check(t, err)
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), sql) // The rows have its error.
	column, err := pgx.CollectRows(rows, pgx.RowTo[json.RawMessage])
	Check(t, err)
	return column
}

// relay carries connections from an address in a host's namespace to the same in the test's.
func (o *outside) relay(t *testing.T, m *member, address string) {
	Check(t, Unless(strings.HasPrefix(address, "127.0.0.1:"), "%s is not on loopback", address))
	var ln net.Listener
	Check(t, m.node.Do(func() (err error) { ln, err = net.Listen("tcp", address); return err }))
	t.Cleanup(func() { ln.Close() })
	go func() {
		for {
			inner, err := ln.Accept()
			if err != nil {
				return
			}
			go o.carry(inner, address)
		}
	}()
}

func (o *outside) carry(inner net.Conn, address string) {
	defer inner.Close()
	if !o.track(inner, true) {
		return
	}
	defer o.track(inner, false)
	outer, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(outer, inner) // However it ends, both are closed.
		outer.Close()
	}()
	_, _ = io.Copy(inner, outer)
}

// track reports whether the servers can be reached.
func (o *outside) track(conn net.Conn, open bool) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if delete(o.relayed, conn); open && !o.cutOff {
		o.relayed[conn] = true
	}
	return !o.cutOff
}

func (o *outside) setReachable(reachable bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cutOff = !reachable; o.cutOff {
		for conn := range o.relayed {
			conn.Close()
		}
	}
}
