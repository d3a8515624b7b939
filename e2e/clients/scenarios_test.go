package clients

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/host/client"
)

// scene is a client that reaches the shared host through a proxy, and a new actor.
type scene struct {
	*user
	*proxy
	actor Actor
}

func appending(a Actor, value any) call {
	return call{Type: a.Name, ID: a.ID, Name: "append", Body: Object{"value": value}}
}

func on(a Actor, name string) call { return call{Type: a.Name, ID: a.ID, Name: name} }

func TestEveryClientKeepsTheSameRules(t *testing.T) {
	Parallel(t)
	for _, language := range languages {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			d := startDriver(t, language)
			for _, scenarios := range []map[string]func(*testing.T, scene){calls, retries, batches, watches} {
				for name, scenario := range scenarios {
					if language == "browser" && strings.HasPrefix(name, "outside a browser") {
						continue
					}
					t.Run(name, func(t *testing.T) {
						t.Parallel()
						p := newProxy(t)
						scenario(t, scene{d.user(t, shared.Token, p.urls...), p, shared.TypeOf(t, probe).Fresh()})
					})
				}
			}
		})
	}
}

var calls = map[string]func(*testing.T, scene){
	"any id names its own actor": func(t *testing.T, s scene) {
		kind := shared.OwnType(t, probe, `{}`)
		for _, id := range []string{"a/b", ".", "..", "../x", "%2E", "%", `é 世界🙂 ?#&+"\`, "\n"} {
			a := kind.Actor(id)
			s.gets(Count(1), "ask", appending(a, id))
			s.does("batch", call{Lines: []call{appending(a, 2)}})
			a.Logs(id, 2)
			s.gets(ToJSON(Object{"seq": 2, "state": Object{"log": []any{id, 2}}}), "state", on(a, ""))
			s.gets(Count(2), "query", on(a, "count"))
			Equal(t, "the key", s.frames(s.begin("watch", call{Type: a.Name, ID: id, Count: 1}), 1)[0].Entry.Key, id)
		}
	},
	"64-bit integers are exact": func(t *testing.T, s scene) {
		value := []any{int64(math.MaxInt64), int64(math.MinInt64), uint64(math.MaxUint64), 1<<53 + 1, 0.1234567890123456, `"12345678901234567890\`}
		s.does("ask", appending(s.actor, value))
		s.does("batch", call{Lines: []call{appending(s.actor, value)}})
		s.actor.Logs(value, value)
		s.gets(ToJSON(Object{"seq": 2, "state": Object{"log": []any{value, value}}}), "state", on(s.actor, ""))
		data := s.frames(s.begin("watch", call{Type: s.actor.Name, ID: s.actor.ID, Count: 1}), 1)[0].Entry.Data
		Check(t, Unless(SameJSON(string(data), Value(value)), "the watch gave %s", data))
	},
	"a key is made for each call unless it is given": func(t *testing.T, s scene) {
		s.gets(Count(1), "ask", appending(s.actor, 1))
		s.gets(Count(2), "ask", appending(s.actor, 1))
		keyed := appending(s.actor, 3)
		keyed.IdempotencyKey = "clé/世界"
		s.gets(Count(3), "ask", keyed)
		s.gets(Count(3), "ask", keyed)
		s.gets(`[{"value":{"count":3}}]`, "batch", call{Lines: []call{keyed}})
		Equal(t, "the status", as[client.Message](t, s.does("message_by_key", on(s.actor, keyed.IdempotencyKey))).Status, "done")
		keyed.IdempotencyKey = "two\nlines"
		s.fails("0 not_sent", "ask", keyed)
	},
	"a tell may wait": func(t *testing.T, s scene) {
		message := func(c call) call { return call{Name: as[string](t, s.does("tell", c))} }
		look := func(c call) client.Message { return as[client.Message](t, s.does("message", c)) }
		delayed, timed, prepared := appending(s.actor, 1), appending(s.actor, 2), appending(s.actor, 3)
		delayed.Delay, timed.At, prepared.Prepare = 3_600_000, time.Date(2099, 1, 2, 3, 4, 5, 6e6, time.FixedZone("", 7200)), true
		delayed, timed, prepared = message(delayed), message(timed), message(prepared)
		Equal(t, "the delay", look(delayed).Due.Sub(look(delayed).Time).Round(time.Minute), time.Hour)
		Equal(t, "the time", look(timed).Due.UTC().Format(time.RFC3339Nano), "2099-01-02T01:04:05.006Z")
		Equal(t, "the status", look(prepared).Status, "prepared")
		s.plan(cutShort, pass, cutShort)
		s.does("commit", prepared)
		s.does("cancel", delayed)
		Equal(t, "the status", look(delayed).Status, "cancelled")
		s.actor.Logs(3)
	},
	"what is published is pulled until it is acknowledged": func(t *testing.T, s scene) {
		name := Unique("news")
		shared.Do(t, "PUT", "/v1/subscriptions/"+name, ToJSON(Object{"source": Object{"topic": name}, "sink": Object{"pull": Object{}}, "retry_after": []string{"1ms"}})).Is(201)
		s.plan(cutShort)
		s.does("publish", call{Name: name, Key: "k &é", Body: 7})
		pull := func() call {
			entries := as[[]client.Entry](t, s.does("pull", call{Name: name, Wait: 20_000}))
			Check(t, Unless(len(entries) == 1 && entries[0].Key == "k &é" && string(entries[0].Data) == "7", "pulled %s", ToJSON(entries)))
			return call{Name: name, Receipts: []string{entries[0].Receipt}}
		}
		leased := pull()
		s.does("extend", leased)
		s.does("nack", leased)
		leased = pull()
		s.plan(cutShort)
		s.does("ack", leased)
		s.does("ack", call{Name: name})
		s.gets(`[]`, "pull", call{Name: name})
		shared.Get(t, "/v1/subscriptions/"+name).Has(`{"lag":0}`)
	},
	"the token is asked for each try, and the trace is kept": func(t *testing.T, s scene) {
		s.Tokens = []string{"first", "second", "\uFEFF" + shared.Token + "\r\n"}
		traced := appending(s.actor, 1)
		traced.Traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
		s.fails("401 unauthorized", "ask", traced)
		s.plan(refuse(503, "unavailable", 0))
		s.gets(Count(1), "ask", traced)
		for _, r := range s.passages() {
			Equal(t, "the traceparent", r.Header.Get("Traceparent"), traced.Traceparent)
		}
	},
	"outside a browser a certificate is checked against the given CA": func(t *testing.T, s scene) {
		server := s.serve(t, 0, (*httptest.Server).StartTLS)
		s.driver.user(t, shared.Token, server.URL).fails("0 untrusted", "ask", appending(s.actor, 0))
		s.Servers, s.CA = []string{server.URL}, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
		s.plan(cutShort)
		s.gets(Count(1), "ask", appending(s.actor, "é"))
		s.frames(s.begin("watch", call{Type: s.actor.Name, ID: s.actor.ID, Count: 1}), 1)
		s.actor.Logs("é")
	},
}

func arrival(t *testing.T, came <-chan int) (host int) {
	t.Helper()
	select {
	case host = <-came:
	case <-time.After(Patience):
		t.Fatal("the call came to no host")
	}
	return host
}

var retries = map[string]func(*testing.T, scene){
	"a lost answer is fetched from the next host under the same key": func(t *testing.T, s scene) {
		s.plan(cutShort, refuse(503, "unavailable", 0), refuse(504, "outcome_unknown", 0), refuse(429, "overloaded", 0), webPage(502))
		s.gets(Count(1), "ask", appending(s.actor, 1))
		seen := s.passages()
		Equal(t, "the tries", len(seen), 6)
		for i, r := range seen {
			Equal(t, "the host", r.host, i%2)
			Equal(t, "the key", r.Header.Get("Idempotency-Key"), seen[0].Header.Get("Idempotency-Key"))
		}
		s.plan(hangUp)
		s.does("tell", appending(s.actor, 2))
		Equal(t, "the host that last worked", s.passages()[0].host, 1)
		s.gets(Count(3), "ask", appending(s.actor, 3))
		s.actor.Logs(1, 2, 3)
	},
	"a frozen host is left": func(_ *testing.T, s scene) {
		s.TryTimeout = 200
		s.plan(freeze)
		s.gets(Count(1), "ask", appending(s.actor, 1))
		s.plan(freeze)
		s.gets(Count(1), "query", on(s.actor, "count"))
	},
	"a call comes to every host, wherever others move the client meanwhile": func(t *testing.T, s scene) {
		s.Servers = append(s.Servers, s.serve(t, 2, (*httptest.Server).Start).URL)
		s.actor.Append(0)
		slow := appending(s.actor, 1)
		slow.Count = 1
		for _, op := range []string{"ask", "watch"} {
			// While the call waits at each host, so many hosts fail another call.
			for _, c := range []struct{ moves, hosts []int }{{[]int{3, 2}, []int{0, 1, 2}}, {[]int{2}, []int{0, 2}}} {
				s.Name = Unique("client")
				if op == "watch" {
					slow.Name = ""
				}
				came, release := make(chan int, len(c.hosts)), make(chan struct{})
				var faults []fault
				for _, moves := range c.moves {
					faults = append(faults, hold(came, release, unavailable))
					faults = append(append(faults, slices.Repeat([]fault{unavailable}, moves)...), pass)
				}
				s.plan(append(faults, hold(came, release, pass))...)
				ended := s.begin(op, slow)
				var hosts []int
				for i := range c.hosts {
					if hosts = append(hosts, arrival(t, came)); i < len(c.moves) {
						s.does("tell", appending(s.actor, 2))
					}
					release <- struct{}{}
				}
				Equal(t, "the "+op+"'s outcome", summary(s.next(ended)), "ok")
				Equal(t, "the "+op+"'s hosts", hosts, c.hosts)
			}
		}
	},
	"the time-out ends a call that no host answers": func(t *testing.T, s scene) {
		s.Timeout = 300
		s.plan(bySilence, bySilence, bySilence)
		o := s.next(s.begin("ask", appending(s.actor, 1)))
		Check(t, Unless(summary(o) == "0 no_answer, unknown" || o.Error != nil && len(s.passages()) == 0, "got %s", ToJSON(o)))
	},
	"Retry-After is kept": func(t *testing.T, s scene) {
		s.plan(refuse(429, "mailbox_full", time.Second))
		s.does("tell", appending(s.actor, 1))
		NotBefore(t, s.passages()[1].at, s.passages()[0].at.Add(time.Second))
	},
	"a verdict is not repeated": func(t *testing.T, s scene) {
		for command, want := range map[string]string{"reject": "422 probe_rejected", "crash": "500 panic", "append": "400 invalid_body", "apend": "404 unknown_command"} {
			s.plan()
			p := s.fails(want, "ask", on(s.actor, command))
			Equal(t, "the tries", len(s.passages()), 1)
			Check(t, Unless(p.Detail != "", "%s has no detail", want))
		}
		s.plan(webPage(404))
		s.fails("404 unexpected_answer", "state", on(s.actor, ""))
	},
	"an error says whether the outcome is unknown": func(t *testing.T, s scene) {
		tooLong := refuse(429, "overloaded", time.Hour)
		s.plan(tooLong)
		s.fails("429 overloaded", "ask", appending(s.actor, 0))
		s.plan(refuse(504, "timeout", 0), tooLong)
		Equal(t, "the message", s.fails("429 overloaded, unknown", "ask", appending(s.actor, 0)).MessageID, "m-1")
		s.plan(refuse(504, "timeout", 0), tooLong)
		s.fails("429 overloaded", "state", on(s.actor, ""))
		s.plan(cutShort)
		s.fails("422 probe_rejected", "ask", on(s.actor, "reject"))

		repeat := appending(s.actor, 1)
		s.plan(cutShort, refuse(401, "unauthorized", 0))
		repeat.IdempotencyKey = s.fails("401 unauthorized, unknown", "ask", repeat).IdempotencyKey
		s.gets(Count(1), "ask", repeat)
	},
	"outside a browser a host that is down leaves no doubt": func(t *testing.T, s scene) {
		s.Servers[0] = "http://" + LastingAddress(t)
		s.plan(refuse(429, "overloaded", time.Hour))
		s.fails("429 overloaded", "ask", appending(s.actor, 0))
		s.gets(Count(1), "ask", appending(s.actor, 1))
	},
}

func summaries(t *testing.T, results json.RawMessage) (each []string) {
	t.Helper()
	for _, o := range as[[]outcome](t, results) {
		each = append(each, summary(o))
	}
	return each
}

func numbered(a Actor, from, to int) (lines []call) {
	for n := from; n < to; n++ {
		lines = append(lines, appending(a, n))
	}
	return lines
}

var batches = map[string]func(*testing.T, scene){
	"only unsettled lines are sent again": func(t *testing.T, s scene) {
		slow, told := s.actor.Fresh(), appending(s.actor, 1)
		told.Tell = true
		s.plan(refuseLines(ToJSON(slow.ID), 504, "timeout"), cutShort)
		results := s.does("batch", call{Lines: []call{appending(slow, 0), appending(s.actor, 0), on(s.actor, "reject"), appending(slow, 1), told, on(s.actor, "crash")}})
		Equal(t, "the results", summaries(t, results), []string{"ok", "ok", "422 probe_rejected", "ok", "ok", "500 panic"})
		Equal(t, "the reply", as[struct{ Count int }](t, as[[]outcome](t, results)[3].Value).Count, 2)
		s.actor.Message(as[string](t, as[[]outcome](t, results)[4].Value)).Is("done")
		for i, r := range s.passages() {
			Equal(t, "the lines sent", strings.Count(string(r.body), "idempotency_key"), []int{6, 2, 2}[i])
		}
		slow.Logs(0, 1)
		s.actor.Logs(0, 1)
		s.gets(`[]`, "batch", call{})
	},
	"a long batch keeps its order, and a long history comes whole": func(t *testing.T, s scene) {
		const lines = 1100
		s.plan(refuseLines(`"value":999}`, 504, "timeout"), cutShort, pass, hangUp)
		s.does("batch", call{Lines: numbered(s.actor, 0, lines)})
		events := as[[]client.Event](t, s.does("events", on(s.actor, "")))
		Equal(t, "the events", len(events), lines)
		for n, e := range events {
			Check(t, Unless(SameJSON(string(e.Data), Value(n)), "event %d is %s", e.Seq, e.Data))
		}
	},
	"no line overtakes one that is given up": func(t *testing.T, s scene) {
		s.plan(refuseLines(`"value":999}`, 504, "timeout"), refuse(429, "overloaded", time.Hour))
		results := s.does("batch", call{Lines: numbered(s.actor, 0, 1002)})
		Equal(t, "the results", summaries(t, results)[998:], []string{"ok", "429 overloaded, unknown", "0 not_sent", "0 not_sent"})
		Mentions(t, string(s.passages()[1].body), fmt.Sprintf("%q", as[[]outcome](t, results)[999].Error.IdempotencyKey))
		s.actor.Logs(Numbers(999)...)
	},
}

func dataOf(frames []client.Frame) (each []any) {
	for _, f := range frames {
		each = append(each, Parse(string(f.Entry.Data)))
	}
	return each
}

var watches = map[string]func(*testing.T, scene){
	"an actor's watch resumes with no gap or repeat": func(t *testing.T, s scene) {
		s.Tokens = append(s.Tokens, shared.Token)
		s.does("batch", call{Lines: numbered(s.actor, 0, 8)})
		s.plan(refuse(503, "unavailable", 0), interrupt(3, byClosing), interrupt(2, bySilence), webPage(502), interrupt(2, byExpiring), interrupt(1, byClosing))
		watch := s.begin("watch", call{Type: s.actor.Name, ID: s.actor.ID, After: "1", Count: 8, Silence: 300})
		frames := s.frames(watch, 7)
		s.actor.Append(8)
		for i, f := range append(frames, s.frames(watch, 1)...) {
			Check(t, Unless(f.Position == fmt.Sprint(i+2) && SameJSON(string(f.Entry.Data), Value(i+1)), "frame %d is %s", i, ToJSON(f)))
		}
	},
	"a topic's watch from now misses nothing while it is away": func(t *testing.T, s scene) {
		topic := Unique("news")
		publish := func(key, data string) { shared.Do(t, "POST", "/v1/topics/"+topic, data, Param("key", key)).Is(202) }
		publish("k", "0")
		s.plan(func(w http.ResponseWriter, r *passage) {
			relay(w, r, func(line string) bool { return line == "\n" })
			fmt.Fprintln(w) // That ends the first position.
			publish("k", "1")
			publish("other", "2")
			publish("k", "3")
		})
		frames := s.frames(s.begin("watch", call{Name: topic, Key: "k", Count: 2}), 2)
		Equal(t, "the data", ToJSON(dataOf(frames)), "[1,3]")
		Equal(t, "the data", ToJSON(dataOf(s.frames(s.begin("watch", call{Name: topic, After: frames[0].Position, Key: "k", Count: 1}), 1))), "[3]")
	},
	"a watch that is refused ends": func(_ *testing.T, s scene) {
		s.fails("404 unknown_type", "watch", call{Type: "nothing", ID: "a", Count: 1})
		s.plan(webPage(200))
		s.fails("200 unexpected_answer", "watch", call{Type: s.actor.Name, ID: "a", Count: 1})
	},
}
