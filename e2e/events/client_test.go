package events

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// source is a topic or a type.
type source struct {
	t          *testing.T
	host       *Host
	kind, name string
}

type topic struct{ source }

func newTopic(t *testing.T, h *Host) topic { return topic{source{t, h, "topic", Unique("topic")}} }

func eventsOf(t *testing.T, k ActorType) source { return source{t, k.Host, "type", k.Name} }

func (o topic) path() string { return "/v1/topics/" + o.name }

func (o topic) post(key, body string, options ...Option) Response {
	if key != "" {
		options = append(options, Param("key", key))
	}
	return o.host.Do(o.t, "POST", o.path(), body, options...)
}

func (o topic) publish(key string, data any, options ...Option) Message {
	o.t.Helper()
	return o.host.Type(o.t, "").Message(Decode[Letter](o.post(key, ToJSON(data), options...).Is(202)).MessageID)
}

func (o topic) batch(text string, options ...Option) Response {
	return o.host.Do(o.t, "POST", o.path()+"/batch", text, options...)
}

// rounds is a batch that gives each of so many keys the numbers in [from, to).
func rounds(keys, from, to int) string {
	var text strings.Builder
	for n := from; n < to; n++ {
		for k := range keys {
			fmt.Fprintf(&text, `{"key":"k%d","data":{"value":%d}}`+"\n", k, n)
		}
	}
	return text.String()
}

func (o topic) fill(keys, from, to int) {
	o.t.Helper()
	o.host.Insist(o.t, "POST", o.path()+"/batch", rounds(keys, from, to), Key(fmt.Sprint("from ", from))).Is(202).Has(Count(keys * (to - from)))
}

// feed publishes rounds through the hosts until it is stopped, and then says how many.
func (o topic) feed(keys int, hosts ...*Host) (stop func() int) {
	t, stopped, total := o.t, make(chan struct{}), make(chan int, 1)
	go func() {
		for n, turn := 0, 0; t.Context().Err() == nil; turn++ {
			r := hosts[turn%len(hosts)].Try("POST", o.path()+"/batch", rounds(keys, n, n+1), Key(fmt.Sprint(n)))
			if r.Status == 202 {
				n++
				select {
				case <-stopped:
					total <- n
					return
				default:
				}
			} else if !Unsettled(r.Status) {
				t.Error(r)
				total <- n
				return
			}
			time.Sleep(20 * time.Millisecond)
		}
	}()
	return func() int { close(stopped); return <-total }
}

func (o topic) set(settings string) Response { return o.host.Do(o.t, "PATCH", o.path(), settings) }

func (o topic) get() Response { return o.host.Insist(o.t, "GET", o.path(), "") }

func (o topic) holds(messages int) { o.t.Helper(); o.get().Has(ToJSON(Object{"messages": messages})) }

func (o topic) comesTo(messages int) {
	o.t.Helper()
	Eventually(o.t, func() error { return o.get().Lacks(ToJSON(Object{"messages": messages})) })
}

// awaitRetention returns once retention has had a go at every topic in the partitions that some keys are in.
func awaitRetention(t *testing.T, h *Host) {
	t.Helper()
	o := newTopic(t, h)
	o.set(`{"max_bytes":1}`).Is(200)
	o.fill(64, 0, 1)
	o.comesTo(0)
}

type subscription struct {
	source
	name string
}

// subscribe makes one to pull from, unless the fields say otherwise.
func (o source) subscribe(fields string) subscription {
	o.t.Helper()
	s := subscription{o, Unique("sub")}
	s.put(fields).Is(201)
	return s
}

func (s subscription) path() string { return "/v1/subscriptions/" + s.name }

func (s subscription) put(fields string) Response {
	body := Object{"source": Object{s.kind: s.source.name}, "sink": Object{"pull": Object{}}}
	Check(s.t, json.Unmarshal([]byte(fields), &body))
	return s.host.Insist(s.t, "PUT", s.path(), ToJSON(body))
}

func (s subscription) do(action, body string, options ...Option) Response {
	return s.host.Insist(s.t, "POST", s.path()+"/"+action, body, options...)
}

func (s subscription) get() Response { return s.host.Insist(s.t, "GET", s.path(), "") }

func (s subscription) lags(n int) { s.t.Helper(); s.get().Has(ToJSON(Object{"lag": n})) }

func (s subscription) catchesUp() {
	s.t.Helper()
	Eventually(s.t, func() error { return s.get().Lacks(`{"lag":0}`) })
}

func (s subscription) rewind(to string) {
	s.t.Helper()
	s.do("rewind", ToJSON(Object{"to": to})).Is(204)
}

func (s subscription) remove() { s.t.Helper(); s.host.Do(s.t, "DELETE", s.path(), "").Is(204) }

func (s subscription) letters() ActorType { return s.host.Type(s.t, "subscription:"+s.name) }

// awaitLetters waits for exactly so many dead letters.
func awaitLetters(t *testing.T, k ActorType, n int) (letters []Letter) {
	t.Helper()
	Eventually(t, func() error {
		letters = k.DeadLetters()
		return Unless(len(letters) == n, "the dead letters are %v, want %d", letters, n)
	})
	return letters
}

type item struct {
	ID, Type, Key, Name, Receipt string
	Seq                          int
	Data                         json.RawMessage
	Time                         time.Time
}

// value is that of an item from [rounds], or of a probe's event.
func (i item) value() int {
	var data struct{ Value int }
	_ = json.Unmarshal(i.Data, &data) // Other data fails the comparison.
	return data.Value
}

func most(n int) Option { return Param("max", fmt.Sprint(n)) }

func lease(d string) Option { return Param("lease", d) }

func itemsOf(r Response) []item { return Decode[struct{ Items []item }](r.Is(200)).Items }

// pull takes what is there now.
func (s subscription) pull(options ...Option) []item {
	s.t.Helper()
	return itemsOf(s.do("pull", "", options...))
}

// await is one long poll, which must be woken. It is shorter than the host's own wait, after which that would look again anyway.
func (s subscription) await(options ...Option) []item {
	s.t.Helper()
	return s.pull(append(options, Param("wait", "14s"))...)
}

// awaitLater starts a long poll, and gives it time to reach its wait.
func (s subscription) awaitLater(options ...Option) func() Response {
	answer := make(chan Response, 1)
	go func() { answer <- s.do("pull", "", append(options, Param("wait", "14s"))...) }()
	time.Sleep(100 * time.Millisecond)
	return func() Response { return <-answer }
}

func receipts(items []item) Object {
	all := []string{}
	for _, i := range items {
		all = append(all, i.Receipt)
	}
	return Object{"receipts": all}
}

func (s subscription) ack(items ...item) { s.t.Helper(); s.do("ack", ToJSON(receipts(items))).Is(204) }

func (s subscription) nack(items ...item) {
	s.t.Helper()
	s.do("nack", ToJSON(With(receipts(items), "error", "out of paper"))).Is(204)
}

func (s subscription) extend(by string, items ...item) Response {
	return s.do("extend", ToJSON(With(receipts(items), "lease", by)))
}

// drain takes and acknowledges so many, and expects no more.
func (s subscription) drain(n int) (all []item) {
	s.t.Helper()
	Eventually(s.t, func() error {
		for len(all) < n {
			some := s.pull(most(10_000), Param("wait", "100ms"))
			if len(some) == 0 {
				return fmt.Errorf("%d entries came, want %d; %s", len(all), n, s.get())
			}
			s.ack(some...)
			all = append(all, some...)
		}
		return nil
	})
	Equal(s.t, "entries", len(all)+len(s.pull()), n)
	s.lags(0)
	return all
}

// are expects items by their text, such as `a=1 b="x"`, which has only the data of one with no key.
func are(t *testing.T, items []item, want string) []item {
	t.Helper()
	var got []string
	for _, i := range items {
		got = append(got, strings.TrimPrefix(i.Key+"="+string(i.Data), "="))
	}
	Equal(t, "the entries", strings.Join(got, " "), want)
	return items
}

// inOrder expects that each of so many keys has the values in [from, to), once and in order.
func inOrder(t *testing.T, items []item, keys, from, to int) {
	t.Helper()
	got, ids := map[string][]int{}, map[string]bool{}
	for _, i := range items {
		got[i.Key], ids[i.ID] = append(got[i.Key], i.value()), true
	}
	var want []int
	for n := from; n < to; n++ {
		want = append(want, n)
	}
	for k := range keys {
		Equal(t, fmt.Sprint("the values of k", k), got[fmt.Sprint("k", k)], want)
	}
	Equal(t, "entries and ids", []int{len(items), len(ids)}, slices.Repeat([]int{keys * len(want)}, 2))
}

// appendRounds is [topic.fill] for probes.
func appendRounds(t *testing.T, k ActorType, keys, from, to int) {
	t.Helper()
	var batch []Object
	for n := from; n < to; n++ {
		for key := range keys {
			batch = append(batch, With(k.Actor(fmt.Sprint("k", key)).Mail("append", Value(n)), "idempotency_key", fmt.Sprint(n)))
		}
	}
	Equal(t, "statuses", Statuses(k.Host.InsistOnBatch(t, batch)), slices.Repeat([]int{200}, len(batch)))
}

// found lists the ids that a query string finds, and expects the count to agree.
func found(t *testing.T, k ActorType, query string, pageSize int) (ids []string) {
	t.Helper()
	count := k.Host.Insist(t, "GET", "/v1/types/"+k.Name+"/count?"+query, "").Is(200)
	for _, a := range List[struct{ ID string }](t, k.Host, "/v1/actors/"+k.Name+"?"+query, pageSize) {
		ids = append(ids, a.ID)
	}
	count.Replies(Count(len(ids)))
	return ids
}

func finds(t *testing.T, k ActorType, query string, ids ...string) {
	t.Helper()
	Equal(t, query, found(t, k, query, 2), ids)
}

// splitHost has three partitions.
func splitHost(t *testing.T, modules ...*Module) *Host {
	t.Helper()
	h := StartHost(t, modules...)
	h.Split(t, 1)
	h.Split(t, 2)
	return h
}
