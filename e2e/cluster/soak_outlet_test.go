package cluster

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fasthttp/websocket"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/history"
)

// An outlet is a subscription that lasts the whole run. The topic's messages go
// to the listeners, whose events have the same keys and data, so either feed will do.
type outlet struct {
	name    string
	promise history.Delivery
	ledger  atomic.Pointer[ledger] // The round's.
}

// A ledger is what has arrived by one way out, in one round.
type ledger struct {
	name    string
	promise history.Delivery
	only    *lane             // If it is not for all that publish.
	fetch   func(*lane) []int // If arrivals are not brought to it.

	mu      sync.Mutex
	arrived map[string][]int
}

// published is an entry, as every way out shows it.
type published struct {
	Data    struct{ Value history.Entry }
	Receipt string
}

func (l *ledger) add(entries ...published) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range entries {
		l.arrived[e.Data.Value.From] = append(l.arrived[e.Data.Value.From], e.Data.Value.N)
	}
}

// addJSON takes what it cannot read for nothing, which then shows as a loss.
func (l *ledger) addJSON(text []byte) {
	var e published
	if json.Unmarshal(text, &e) == nil {
		l.add(e)
	}
}

func (l *ledger) of(from *lane) []int {
	if l.fetch != nil {
		return l.fetch(from)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.arrived[from.id])
}

func (s *soak) setUpOutlets() {
	messages, events := Object{"topic": topic}, Object{"type": listener}
	once, repeats := history.Delivery{}, history.Delivery{Repeats: true}
	add := func(kind string, source, settings Object, promise history.Delivery) *outlet {
		o := &outlet{name: kind, promise: promise}
		s.outlets = append(s.outlets, o)
		s.subscribe(kind, source, Object{kind: settings})
		return o
	}
	add("actor", messages, Object{"type": listener, "command": "append"}, once)
	add("pull", messages, Object{"lease": "3s"}, repeats)
	s.routes.Handle("/hook", add("webhook", events, Object{"url": s.web.URL + "/hook"}, repeats))

	toBus := add("nats", messages, Object{"url": s.bus.ClientURL(), "subject": "entries.{key}", "jetstream": true}, once)
	consumer, err := s.stream.OrderedConsumer(s.t.Context(), jetstream.OrderedConsumerConfig{})
	Check(s.t, err)
	consuming, err := consumer.Consume(func(m jetstream.Msg) { toBus.ledger.Load().addJSON(m.Data()) })
	Check(s.t, err)
	s.t.Cleanup(consuming.Stop)

	if s.database != nil {
		add("postgres", events, Object{"url": s.database.URL(), "statements": Object{"*": "insert into log (data) values (@data)"}}, once)
	}
	if s.kafka != nil {
		toKafka := add("kafka", events, Object{"brokers": []string{s.broker.Addr}, "topic": kafkaOut}, repeats)
		go func(ctx context.Context) {
			for ctx.Err() == nil {
				s.kafka.PollFetches(ctx).EachRecord(func(r *kgo.Record) { toKafka.ledger.Load().addJSON(r.Value) })
			}
		}(s.t.Context())
	}
}

// subscribe gives the longest ladder, since each lease that a fault ends takes a step.
func (s *soak) subscribe(name string, source, sink Object) {
	s.t.Helper()
	s.must("PUT", "/v1/subscriptions/"+name, ToJSON(Object{"source": source, "sink": sink, "retry_after": slices.Repeat([]string{"10ms"}, 100)}))
}

// ServeHTTP is the webhook.
func (o *outlet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var batch struct{ Items []published }
	if json.NewDecoder(r.Body).Decode(&batch) != nil { // A killed host leaves half a request.
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	o.ledger.Load().add(batch.Items...)
}

func (f *features) newLedger(name string, promise history.Delivery) *ledger {
	l := &ledger{name: name, promise: promise, arrived: map[string][]int{}}
	f.ledgers = append(f.ledgers, l)
	return l
}

func (f *features) startReaders() {
	s := f.soak
	for _, o := range s.outlets {
		l := f.newLedger(o.name, o.promise)
		switch o.ledger.Store(l); o.name {
		case "actor":
			l.fetch = func(from *lane) []int { return f.numbersAt("/v1/actors/" + listener + "/" + from.id) }
		case "postgres":
			s.query(s.t, "delete from log")
			l.fetch = f.rows
		case "pull":
			for _, m := range f.hosts {
				f.read(m, func(c *client) { c.pull(l) })
			}
		}
	}
	publishers := slices.DeleteFunc(slices.Clone(f.lanes), func(l *lane) bool { return !l.flow.publishes })
	for _, protocol := range []struct {
		name   string
		follow follower
	}{{"SSE", followEvents}, {"WebSocket", followSocket}} {
		one := publishers[s.r.IntN(len(publishers))]
		f.watch(protocol.name+" of an actor", "/v1/actors/"+listener+"/"+one.id, protocol.follow).only = one
		f.watch(protocol.name+" of a type", "/v1/types/"+listener, protocol.follow)
		f.watch(protocol.name+" of a topic", "/v1/topics/"+topic, protocol.follow)
	}
}

func (f *features) rows(from *lane) (numbers []int) {
	for _, text := range f.soak.query(f.c.t, "select data->'value'->'n' from log where data->'value'->>'from' = '"+from.id+"' order by position") {
		var n int
		Check(f.c.t, json.Unmarshal(text, &n))
		numbers = append(numbers, n)
	}
	return numbers
}

// read repeats a step until the readers are stopped.
func (f *features) read(home *member, step func(*client)) {
	c := &client{f.load, home, Fork(f.soak.r)}
	f.readers.Go(func() {
		for f.reading.Err() == nil {
			step(c)
			time.Sleep(writePause)
		}
	})
}

// pull now and then refuses what it gets, or lets its lease end.
func (c *client) pull(into *ledger) {
	const path = "/v1/subscriptions/pull/"
	time.Sleep(readPause)
	o := c.try(c.home, plain("POST", path+"pull?max=50&wait=300ms", ""), 1)
	if c.expect(o, 200); o.Status != 200 {
		return
	}
	var pulled struct{ Items []published }
	c.parse(o, &pulled)
	var receipts []string
	for _, e := range pulled.Items {
		receipts = append(receipts, e.Receipt)
	}
	verdict := "ack"
	switch draw := c.r.IntN(40); {
	case len(receipts) == 0 || draw == 0:
		return
	case draw < 4:
		verdict = "nack"
	default:
		into.add(pulled.Items...)
	}
	c.expect(c.try(c.home, plain("POST", path+verdict, ToJSON(Object{"receipts": receipts})), 1), 204)
}

// frame is what a watch sends: a position, with an entry or without, or an answer.
type frame struct {
	Position string
	Entry    json.RawMessage
	Status   int
	Body     json.RawMessage
}

// A follower takes a watch's frames until the connection or the context ends.
type follower func(ctx context.Context, via *member, path, after string, take func(frame)) error

// watch returns once it has a position. It goes on from there at another host every few seconds.
func (f *features) watch(name, path string, follow follower) *ledger {
	f.c.t.Helper()
	l, position := f.newLedger(name, history.Delivery{}), "now"
	var trouble atomic.Pointer[error]
	trouble.Store(new(errors.New("it has sent nothing")))
	f.read(nil, func(c *client) {
		ctx, cancel := context.WithTimeout(f.reading, time.Duration(1+c.r.IntN(8))*time.Second)
		defer cancel()
		err := follow(ctx, c.hosts[c.r.IntN(len(c.hosts))], path+"/watch", position, func(got frame) {
			if got.Position != "" {
				position = got.Position
				trouble.Store(new(error))
			}
			if got.Entry != nil {
				l.addJSON(got.Entry)
			}
		})
		if position == "now" {
			trouble.Store(&err)
		}
	})
	f.c.eventually(name+" to begin", func() error { return *trouble.Load() })
	return l
}

func followEvents(ctx context.Context, via *member, path, after string, take func(frame)) error {
	request, err := http.NewRequestWithContext(ctx, "GET", "http://"+via.Listen+path+"?after="+url.QueryEscape(after), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+via.Token)
	response, err := via.Client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var got frame
	for lines := bufio.NewReader(response.Body); ; {
		line, err := lines.ReadString('\n')
		switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); {
		case err != nil || field == "event":
			return fmt.Errorf("%s, and then %q: %w", response.Status, line, err)
		case field == "id":
			got.Position = value
		case field == "data":
			got.Entry = []byte(value)
		case field == "":
			take(got)
			got = frame{}
		}
	}
}

func followSocket(ctx context.Context, via *member, path, after string, take func(frame)) error {
	socket, err := via.openSocket(ctx, path, after)
	for err == nil {
		var got frame
		if err = socket.ReadJSON(&got); err == nil {
			take(got)
		}
	}
	return err
}

// openSocket returns one that closes when the context ends.
func (m *member) openSocket(ctx context.Context, path, after string) (*websocket.Conn, error) {
	dialer := websocket.Dialer{NetDialContext: m.node.Dial}
	socket, _, err := dialer.DialContext(ctx, "ws://"+m.Listen+path+"?after="+url.QueryEscape(after), http.Header{"Authorization": {"Bearer " + m.Token}})
	if err == nil {
		context.AfterFunc(ctx, func() { socket.Close() })
	}
	return socket, err
}
