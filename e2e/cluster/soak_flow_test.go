package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/history"
)

const (
	// These types are the probe or the counter, with settings of their own.
	listener, fragile, fleeting, gauge = "listener", "fragile", "fleeting", "gauge"

	topic    = "news"
	natsPort = "127.0.0.1:4222"
	anHour   = 3_600_000 // In milliseconds.
)

// A flow is one feature's way of getting numbered messages to an actor, or to the topic.
type flow struct {
	name      string
	pause     time.Duration
	send      func(*lane) // Returns once all that it has numbered is acknowledged.
	arrivals  func(*features, *lane) []int
	promise   history.Delivery
	ofType    string // By default a probe, in any language.
	publishes bool
}

// A lane is a client that follows one flow, with an actor or a key of its own.
type lane struct {
	*client
	soak       *soak
	flow       flow
	id, ofType string
	sent       int
}

func (s *soak) flows() []flow {
	const often, seldom = time.Second, 4 * time.Second
	anyOrder, logged := history.Delivery{Shuffles: true}, (*features).logged
	flows := []flow{
		{name: "timers", pause: often, send: (*lane).remind, arrivals: logged, promise: anyOrder},
		{name: "delays", pause: often, send: (*lane).delay, arrivals: logged, promise: anyOrder},
		{name: "asks", pause: often, send: (*lane).call, arrivals: logged, promise: anyOrder},
		{name: "fetches", pause: often, send: (*lane).fetch, arrivals: logged, promise: anyOrder},
		{name: "prepared", pause: often, send: (*lane).prepare, arrivals: logged},
		{name: "stash", pause: often, send: (*lane).stash, arrivals: logged},
		{name: "redrive", pause: often, send: (*lane).redrive, arrivals: logged},
		{name: "supervision", pause: seldom, send: (*lane).escalate, arrivals: logged, ofType: fragile},
		{name: "websocket", pause: often, send: (*lane).overASocket, arrivals: logged},
		{name: "nats", pause: seldom, send: (*lane).overNATS, arrivals: logged},
		{name: "index", pause: often, send: (*lane).search, ofType: gauge},
		{name: "publish", pause: often, send: (*lane).publish, publishes: true},
		{name: "publish-batch", pause: often, send: (*lane).publishABatch, publishes: true},
		{name: "publish-in-turn", pause: often, send: (*lane).publishInATurn, publishes: true},
	}
	if s.kafka != nil {
		flows = append(flows, flow{name: "kafka", pause: often, send: (*lane).produce, arrivals: logged, ofType: probe.Name})
	}
	return flows
}

func (s *soak) setUpFlows() {
	for _, k := range []struct {
		name     string
		module   *Module
		settings string
	}{
		{listener, probe, `{}`},
		{fragile, probe, `{"on_failure":"escalate","retry_after":["10ms"]}`},
		{fleeting, probe, `{"expire_after":"1s"}`},
		{gauge, counter, `{"indexes":["value"]}`},
	} {
		s.must("PUT", "/v1/types/"+k.name+"/module", string(k.module.Wasm))
		s.must("PATCH", "/v1/types/"+k.name, k.settings)
	}
	s.must("PUT", "/v1/endpoints/outside", ToJSON(Object{"url": s.web.URL}))
	if s.long {
		s.must("PATCH", "/v1/types/"+purse.Name, ToJSON(Object{"keep_events": keptEvents}))
	}
	if s.kafka != nil {
		s.must("PUT", "/v1/sources/kafka", ToJSON(Object{
			"kafka": Object{"brokers": []string{s.broker.Addr}, "topic": kafkaIn}, "type": probe.Name, "command": "append",
		}))
	}
}

func (f *features) startLanes() {
	s := f.soak
	for _, l := range f.lanes {
		f.spawn(l.home, Fork(s.r), l.flow.pause, func(c *client) {
			l.client = c
			began := time.Now()
			l.flow.send(l)
			c.record(func() { c.succeeded(activity{l.flow.name, nil}, began) })
		})
	}
}

// planLanes gives each host a lane of each flow.
func (f *features) planLanes() {
	s := f.soak
	for _, flow := range s.flows() {
		for _, m := range f.hosts {
			f.lanes = append(f.lanes, &lane{
				client: &client{home: m}, soak: s, flow: flow,
				id: f.id(flow.name + "-" + m.name), ofType: cmp.Or(flow.ofType, s.probes[s.r.IntN(len(s.probes))]),
			})
		}
	}
}

// logged returns the numbers in the log of a lane's actor.
func (f *features) logged(l *lane) []int { return f.numbersAt(l.actor()) }

func (f *features) numbersAt(actor string) (numbers []int) {
	r := f.soak.steady.Insist(f.c.t, "GET", actor, "")
	if r.Status == 404 {
		return nil
	}
	for _, text := range Decode[struct {
		State struct{ Log []json.RawMessage }
	}](r.Is(200)).State.Log {
		var logged struct {
			history.Entry
			Reply history.Entry // Of an ask or a fetch.
		}
		if err := json.Unmarshal(text, &logged); err != nil || logged.From+logged.Reply.From == "" {
			f.c.t.Fatalf("%s has stored %s, which nothing should have sent", actor, text)
		}
		numbers = append(numbers, logged.N+logged.Reply.N)
	}
	return numbers
}

func (l *lane) actor() string { return "/v1/actors/" + l.ofType + "/" + l.id }

func (l *lane) next() history.Entry {
	l.sent++
	return history.Entry{From: l.id, N: l.sent - 1}
}

// do insists on a request, and expects one of the statuses.
func (c *client) do(req request, statuses ...int) outcome {
	o := c.insist(req)
	if c.expect(o, statuses...); Unsettled(o.Status) {
		c.surprise("it was never settled: %s", o)
	}
	return o
}

// until repeats a GET until its answer has the fields.
func (c *client) until(path, fields string) {
	for err := c.insist(plain("GET", path, "")).Lacks(fields); err != nil; err = c.insist(plain("GET", path, "")).Lacks(fields) {
		select {
		case <-c.ctx.Done():
			c.surprise("%v", err)
			return
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (l *lane) ask(command string, body Object) {
	l.do(l.keyed(ask(l.actor()+"/"+command, ToJSON(body))), 200)
}

// tell returns the message's id.
func (l *lane) tell(command string, body Object) string {
	var accepted Letter
	if o := l.do(l.keyed(tell(l.actor()+"/"+command, ToJSON(body))), 202); o.Status == 202 {
		l.parse(o, &accepted)
	}
	return accepted.MessageID
}

// remind also leaves an actor ticking, and starts a timer that must never fire.
func (l *lane) remind() {
	if l.sent == 0 {
		l.do(l.keyed(ask(l.actor()+"-ticker/remind", `{"name":"tick","after_ms":0,"every_ms":1000,"value":0}`)), 200)
	}
	l.ask("remind", Object{"name": "never", "after_ms": anHour, "value": "cancelled"})
	l.ask("remind", Object{"name": strconv.Itoa(l.sent), "after_ms": l.r.IntN(2000), "value": l.next()})
	l.ask("forget", Object{"name": "never"})
}

func (l *lane) delay() {
	l.tell(fmt.Sprintf("append?delay=%dms", 1+l.r.IntN(2000)), Object{"value": l.next()})
}

func (l *lane) call() {
	l.ask("call", Object{
		"type": l.soak.probes[l.r.IntN(len(l.soak.probes))], "id": l.load.id(fmt.Sprint("callee-", l.r.IntN(8))),
		"command": "echo", "body": Object{"value": l.next()}, "timeout_ms": anHour,
	})
}

func (l *lane) fetch() {
	l.ask("fetch", Object{"endpoint": "outside", "method": "POST", "path": "/echo", "body": l.next(), "timeout_ms": anHour})
}

func (l *lane) prepare() {
	if l.r.IntN(3) == 0 {
		l.do(plain("DELETE", "/v1/messages/"+l.tell("append?prepare=true", Object{"value": "cancelled"}), ""), 204)
	}
	l.do(plain("POST", "/v1/messages/"+l.tell("append?prepare=true", Object{"value": l.next()})+"/commit", ""), 204)
}

// stash sends the second of two first.
func (l *lane) stash() {
	first, second := l.next(), l.next()
	l.tell("stash_until", Object{"count": second.N, "value": second})
	l.tell("append", Object{"value": first})
}

// redrive lets a stashed message expire, and brings it back when it can be handled.
func (l *lane) redrive() {
	first, second := l.next(), l.next()
	id := l.tell("stash_until", Object{"count": second.N, "value": second, "expiry_ms": 1})
	l.until("/v1/messages/"+id, `{"status":"dead"}`)
	l.ask("append", Object{"value": first})
	l.do(plain("POST", "/v1/dead-letters/"+id+"/redrive", ""), 202, 404, 409) // An earlier try may have got through.
	l.until(l.actor()+"/queries/count", Count(l.sent))
}

// escalate has a child fail once, and its parent restart it.
func (l *lane) escalate() {
	parent := l.actor() + "-parent"
	if l.sent == 0 {
		l.do(l.keyed(ask(parent+"/spawn", ToJSON(Object{"id": l.id}))), 200)
		l.until(l.actor()+"/mailbox", ToJSON(Object{"parent": Object{"id": l.id + "-parent"}}))
	}
	l.tell("crash_until", Object{"attempt": 1, "value": l.next()})
	l.until(parent+"/queries/count", Count(l.sent))
	l.do(l.keyed(ask(parent+"/direct", ToJSON(Object{"id": l.id, "directive": "restart"}))), 200)
	l.until(l.actor()+"/queries/count", Count(l.sent))
}

// search expects the index to have the turn that was just answered, and not the one before.
func (l *lane) search() {
	l.next()
	l.ask("add", Object{"by": 1})
	for value, want := range map[int]bool{l.sent: true, l.sent - 1: false} {
		var found struct{ Items []struct{ ID string } }
		if o := l.do(plain("GET", fmt.Sprintf("/v1/actors/%s?where.value=%d", gauge, value), ""), 200); o.Status == 200 {
			if l.parse(o, &found); slices.Contains(found.Items, struct{ ID string }{l.id}) != want {
				l.surprise("%s has the value %d, and %s", l.id, l.sent, o)
			}
		}
	}
}

func (l *lane) publish() {
	l.do(l.keyed(plain("POST", "/v1/topics/"+topic+"?key="+url.QueryEscape(l.id), Value(l.next()))), 202)
}

func (l *lane) publishABatch() {
	var lines []Object
	for range 1 + l.r.IntN(8) {
		lines = append(lines, Object{"key": l.id, "data": Object{"value": l.next()}})
	}
	l.do(l.keyed(plain("POST", "/v1/topics/"+topic+"/batch", Lines(lines...))), 202)
}

func (l *lane) publishInATurn() {
	l.ask("publish", Object{"topic": topic, "key": l.id, "value": Object{"value": l.next()}})
}

func (l *lane) produce() {
	var records []*kgo.Record
	for range 1 + l.r.IntN(8) {
		records = append(records, kgo.KeyStringRecord(l.id, Value(l.next())))
	}
	if err := l.soak.kafka.ProduceSync(l.ctx, records...).FirstErr(); err != nil {
		l.surprise("writing to Kafka: %v", err)
	}
}

// atAnyHost repeats a try at one host after another, until its status is settled.
func (c *client) atAnyHost(try func(ctx context.Context, via *member) (status int, answer string)) (status int, answer string) {
	for retries := 0; Unsettled(status) && c.ctx.Err() == nil; retries++ {
		time.Sleep(min(time.Duration(retries), 5) * writePause)
		ctx, cancel := context.WithTimeout(c.ctx, longestWait+time.Duration(min(retries, 20))*longestWait/10)
		status, answer = try(ctx, c.hosts[(slices.Index(c.hosts, c.home)+retries)%len(c.hosts)])
		cancel()
	}
	return status, answer
}

func (l *lane) overASocket() {
	entry := l.next()
	line := Object{"type": l.ofType, "id": l.id, "command": "append", "body": Object{"value": entry}, "idempotency_key": entry.String()}
	status, answer := l.atAnyHost(func(ctx context.Context, via *member) (int, string) {
		socket, err := via.openSocket(ctx, l.actor()+"/watch", "now")
		if err != nil {
			return 0, ""
		}
		var got frame
		for err = socket.WriteJSON(line); err == nil && got.Status == 0; {
			err = socket.ReadJSON(&got)
		}
		return got.Status, string(got.Body)
	})
	if !Unsettled(status) && !SameJSON(answer, Count(l.sent)) {
		l.surprise("%s over a WebSocket got %d %s", entry, status, answer)
	}
}

// overNATS makes a token, uses it, and revokes it.
func (l *lane) overNATS() {
	var token struct{ ID, Token string }
	// One whose answer is lost is left to expire.
	o := l.do(plain("POST", "/v1/tokens", ToJSON(Object{"name": l.id, "role": "call", "ids": []string{l.id}, "expires_in": "5m"})), 201)
	if o.Status != 201 {
		return
	}
	l.parse(o, &token)
	for _, way := range []string{"ask", "tell"} {
		entry := l.next()
		m := nats.NewMsg(way + "." + l.ofType + ".append." + l.id)
		m.Header.Set("Idempotency-Key", entry.String())
		m.Data = []byte(Value(entry))
		status, answer := l.atAnyHost(func(ctx context.Context, via *member) (int, string) { return via.request(ctx, token.Token, m) })
		if !Unsettled(status) && status != 200 {
			l.surprise("%s over NATS got %d %s", entry, status, answer)
		}
	}
	if l.do(plain("DELETE", "/v1/tokens/"+token.ID, ""), 204, 404).Status == 204 {
		whoami := plain("GET", "/v1/whoami", "")
		whoami.options = []Option{Header("Authorization", "Bearer "+token.Token)}
		for _, m := range l.hosts {
			l.expect(l.try(m, whoami, 0), 401)
		}
		l.soak.counts.add("chores", "tokens revoked", 1)
	}
}

// request sends one over a new connection to the NATS port. The status is 0 if there was no answer.
func (m *member) request(ctx context.Context, token string, message *nats.Msg) (status int, answer string) {
	conn, err := nats.Connect(natsPort, nats.Token(token), nats.NoReconnect(), nats.SetCustomDialer(inside{ctx, m}),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err != nil {
		return 0, ""
	}
	defer conn.Close()
	reply, err := conn.RequestMsgWithContext(ctx, message)
	if err != nil {
		return 0, ""
	}
	status, _ = strconv.Atoi(cmp.Or(reply.Header.Get("Nats-Service-Error-Code"), "200"))
	return status, string(reply.Data)
}

// inside dials in a host's namespace.
type inside struct {
	ctx  context.Context
	host *member
}

func (in inside) Dial(network, address string) (net.Conn, error) {
	return in.host.node.Dial(in.ctx, network, address)
}
