package pipeline

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	example "github.com/wasmactor/wasmactor/examples/pipeline"
	"github.com/wasmactor/wasmactor/internal/services/kafka"
	"github.com/wasmactor/wasmactor/internal/services/postgres"
)

const (
	stockEvents = "stock-events"
	// The log has no key, so an entry that was applied twice would be there twice.
	logSchema = `create table log (position bigint generated always as identity, id text, type text, key text, seq bigint, name text, data jsonb)`
	logInsert = `insert into log (id, type, key, seq, name, data) values (@id, @type, @key, @seq, @name, @data)`
)

// rig is the example under load, on servers of its own, with both types' events going to each of three sinks.
type rig struct {
	t        *testing.T
	hosts    []*Host
	broker   *kafka.Broker
	database *postgres.Server
	paths    []string // Of the sources and subscriptions.

	inKafka, atWebhook arrivals
	load               *load
}

func newRig(t *testing.T, hosts ...*Host) *rig {
	r := &rig{t: t, hosts: hosts, database: startPostgres(t)}
	var err error
	r.broker, err = kafka.Start(t.Context(), kafka.Config{Dir: t.TempDir()})
	Check(t, err)
	t.Cleanup(r.broker.Kill)
	for _, topic := range append([]string{example.Output, stockEvents}, example.Inputs...) {
		Check(t, r.broker.CreateTopic(t.Context(), topic, 3, nil))
	}
	_, err = query[int](r, example.Schema)
	Check(t, err)
	_, err = query[int](r, logSchema)
	Check(t, err)

	r.setUp(r.startWebhook())
	r.readKafka()
	r.load = startLoad(t, r.broker, r.atWebhook.shipped)
	r.after("the start", func() {})
	return r
}

func startPostgres(t *testing.T) *postgres.Server {
	t.Helper()
	database, err := postgres.Start(t.Context(), postgres.Config{})
	if errors.Is(err, postgres.ErrNotInstalled) {
		t.Skip(err)
	}
	Check(t, err)
	t.Cleanup(func() { database.Close() })
	return database
}

func (r *rig) live() *Host {
	return r.hosts[slices.IndexFunc(r.hosts, func(h *Host) bool { return h.URL.Load() != nil })]
}

func (r *rig) setUp(webhook string) {
	settings := example.Settings(r.broker.Addr, r.database.URL())
	subscribe := func(typeName, kind string, sink Object) {
		settings["/v1/subscriptions/"+typeName+"-"+kind] = ToJSON(Object{"source": Object{"type": typeName}, "sink": Object{kind: sink}})
	}
	subscribe(stock.Name, "kafka", Object{"brokers": []string{r.broker.Addr}, "topic": stockEvents})
	for _, typeName := range []string{order.Name, stock.Name} {
		subscribe(typeName, "webhook", Object{"url": webhook})
		subscribe(typeName, "postgres", Object{"url": r.database.URL(), "statements": Object{"*": logInsert}})
	}
	for path, body := range settings {
		r.live().Insist(r.t, "PUT", path, body).Has("{}")
		r.paths = append(r.paths, path)
	}
}

// startWebhook's server is unavailable now and then.
func (r *rig) startWebhook() (url string) {
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var batch struct{ Items []event }
		if calls.Add(1)%500 == 0 || json.NewDecoder(request.Body).Decode(&batch) != nil { // A killed host leaves half a request.
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		r.atWebhook.add(batch.Items...)
	}))
	r.t.Cleanup(server.Close)
	return server.URL
}

func (r *rig) readKafka() {
	client := clientOf(r.t, r.broker, append(eager, kgo.ConsumeTopics(example.Output, stockEvents))...)
	var reading sync.WaitGroup
	r.t.Cleanup(reading.Wait)
	reading.Go(func() {
		for ctx := r.t.Context(); ctx.Err() == nil; {
			client.PollFetches(ctx).EachRecord(func(record *kgo.Record) {
				var e event
				if err := json.Unmarshal(record.Value, &e); err != nil || e.Key != string(record.Key) {
					r.t.Errorf("Kafka has %s under the key %q: %v", record.Value, record.Key, err)
				}
				r.inKafka.add(e)
			})
		}
	})
}

// eager clients are soon back after an outage.
var eager = []kgo.Opt{kgo.MetadataMinAge(200 * time.Millisecond), kgo.RetryBackoffFn(func(int) time.Duration { return 200 * time.Millisecond })}

// query returns the one column of each row, over a connection that no kill has broken.
func query[T any](r *rig, sql string) ([]T, error) {
	conn, err := pgx.Connect(r.t.Context(), r.database.URL())
	if err != nil {
		return nil, err
	}
	defer conn.Close(r.t.Context())
	rows, _ := conn.Query(r.t.Context(), sql) // The rows have its error.
	return pgx.CollectRows(rows, pgx.RowTo[T])
}

func (r *rig) shippedInPostgres() int {
	count, err := query[int](r, "select count(*) from orders where status = 'shipped'")
	Check(r.t, err)
	return count[0]
}

// after causes a fault, and returns once orders that were written after it have reached every sink. So the next finds all at work.
func (r *rig) after(what string, fault func()) {
	r.t.Helper()
	began := time.Now()
	fault()
	want := r.load.orders() + someOrders
	r.awaitShipped("Kafka, after "+what, r.inKafka.shipped, want)
	r.awaitShipped("the webhook, after "+what, r.atWebhook.shipped, want)
	r.awaitShipped("PostgreSQL, after "+what, r.shippedInPostgres, want)
	r.t.Logf("%s took %s, with %d orders so far", what, time.Since(began).Round(time.Millisecond), r.load.orders())
}

func (r *rig) awaitMore(where string, shipped func() int) {
	r.t.Helper()
	r.awaitShipped(where, shipped, shipped()+someOrders)
}

func (r *rig) awaitShipped(where string, shipped func() int, want int) {
	r.t.Helper()
	for deadline := time.Now().Add(Patience); shipped() < want; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			for _, path := range append(r.paths, "/v1/dead-letters", "/v1/cluster") {
				r.t.Log(r.live().Get(r.t, path))
			}
			r.t.Fatalf("%s: %d orders have shipped, want %d", where, shipped(), want)
		}
	}
}
