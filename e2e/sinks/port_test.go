package sinks

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestThePort(t *testing.T) {
	Parallel(t)
	h := startWithPort(t, probe, counter)
	for name, test := range map[string]func(*testing.T, *Host, client){
		"needs a token": needsAToken, "asks and tells": asksAndTells, "refuses with problems": refusesWithProblems,
		"keeps order": keepsOrder, "lets an ask wait for a later message": letsAnAskWait, "carries only requests": carriesOnlyRequests,
		"bounds what waits": boundsWhatWaits, "slows a flood": slowsAFlood, "cuts off a deaf client": cutsOffADeafClient,
		"works as the manual shows": theManualsClientWorks,
	} {
		t.Run(name, func(t *testing.T) { test(t, h, dial(t, portOf(h), h.Token)) })
	}
	c := dial(t, portOf(h), h.Token)
	held := c.send("ask.probe.hold.last", "")
	c.request("tell.probe.append.last", Value(1)).accepted()
	h.Terminate(t)
	Equal(t, "the status of an ask that waited at shutdown", held().status(), "504")
}

func needsAToken(t *testing.T, h *Host, _ client) {
	for _, token := range []string{"", h.Token + "x"} {
		if _, err := nats.Connect(portOf(h), nats.Token(token), nats.Timeout(Patience)); !errors.Is(err, nats.ErrAuthorization) {
			t.Fatalf("the token %q gave %v", token, err)
		}
	}
	conn, err := nats.Connect(portOf(h), nats.UserInfo("anybody", h.Token+"\r\n"), nats.Timeout(Patience))
	Check(t, err)
	conn.Close()
}

func asksAndTells(t *testing.T, h *Host, c client) {
	for id, token := range map[string]string{"a.b/é": "a.b/é", ". *>%\r\n": "%2E%20%2A%3E%25%0D%0A", strings.Repeat(" ", 512): strings.Repeat("%20", 512)} {
		for range 2 {
			c.request("ask.counter.add."+token, "\uFEFF{\"by\":2}\r\n", "idempotency-key", "k").is(`{"value":2}`)
		}
		a := h.TypeOf(t, counter).Actor(id)
		a.Ask("add", `{"by":2}`, Key("k")).Replies(`{"value":2}`)
		told := c.request("tell.counter.add."+token, `{"by":1}`, "Nats-Msg-Id", "t").accepted()
		Equal(t, "a repeat's id", c.request("tell.counter.add."+token, `{"by":1}`, "Nats-Msg-Id", "t").accepted(), told)
		a.Ask("add", `{"by":0}`).Replies(`{"value":3}`)
	}
	for header, value := range map[string]string{"Delay": "1h", "At": time.Now().Add(time.Hour).Format(time.RFC3339)} {
		h.TypeOf(t, counter).Message(c.request("tell.counter.add.later", `{"by":1}`, header, value).accepted()).Is("scheduled")
	}
}

func refusesWithProblems(t *testing.T, _ *Host, c client) {
	c.request("ask.probe.append", "").fails(400, "invalid_subject")
	c.request("ask.probe.append.%", "").fails(400, "invalid_subject")
	c.request("ask.probe.append.%FF", "").fails(400, "invalid_id")
	c.request("ask.prob.append.a", "").fails(404, "unknown_type")
	c.request("tell.probe.apend.a", "").fails(404, "unknown_command")
	for body, cause := range map[string]string{"{": "EOF", "\xff\xfe{\x00}\x00": "UTF-16", "\"caf\xe9\"": "UTF-8", `{"value":1,"value":2}`: "duplicate"} {
		Mentions(t, c.request("ask.probe.append.a", body).fails(400, "malformed_json").Detail, cause)
	}
	c.request("ask.probe.append.a", Value(strings.Repeat("x", 1<<20))).fails(413, "too_large")
	c.request("ask.probe.append.a", Value(1), "Delay", "1s").fails(400, "invalid_parameter")
	c.request("ask.probe.append.a", Value(1), "Timeout", "soon").fails(400, "invalid_parameter")
	c.request("ask.probe.reject.a", "").fails(422, "probe_rejected")
	if late := c.request("ask.probe.hold.a", "", "Timeout", "50ms"); late.status() != "504" || !strings.Contains(string(late.Data), "message_id") {
		t.Fatalf("got %s, want 504 with an id", late.Data)
	}
}

func keepsOrder(t *testing.T, h *Host, c client) {
	a := h.TypeOf(t, probe).Fresh()
	var asks []func() reply
	for n := range 500 {
		if n%10 == 9 {
			asks = append(asks, c.send("ask.probe.append."+a.ID, Value(n)))
		} else {
			Check(t, c.Publish("tell.probe.append."+a.ID, []byte(Value(n))))
		}
	}
	for i, answer := range asks {
		answer().is(Count(10 * (i + 1)))
	}
	a.Logs(Numbers(500)...)
}

func letsAnAskWait(_ *testing.T, _ *Host, c client) {
	first, second := c.send("ask.probe.hold.w", ""), c.send("ask.probe.hold.w", "")
	c.request("tell.probe.release.w", Value(7)).accepted()
	first().is("7")
	second().is("7")
}

func carriesOnlyRequests(t *testing.T, h *Host, c client) {
	s := subscribe(t, h, "nats", Object{"subject": "news.{key}"})
	all := dial(t, portOf(h), h.Token).listen(">")
	for _, subject := range []string{"news.a", "$JS.API.INFO", "$SYS.REQ.SERVER.PING", "host.publish", "_INBOX.a"} {
		Check(t, c.Publish(subject, []byte("{}")))
		Check(t, c.FlushTimeout(Patience))
		Mentions(t, fmt.Sprint(c.LastError()), "Permissions Violation", subject)
	}
	Check(t, c.PublishRequest("ask.probe.append.guarded", "news.a", []byte(Value("dropped"))))
	Check(t, c.Publish("tell.probe.append.guarded", []byte(Value("kept"))))
	h.TypeOf(t, probe).Actor("guarded").Logs("kept")
	s.publish("a.b", 1, 2)
	hears(t, all, "news.a%2Eb", 1, 2) // And nothing before them: neither the journal's traffic nor any of the above.

	theirs := dial(t, portOf(h), h.Token).listen("_INBOX.theirs")
	Check(t, c.PublishRequest("ask.probe.append.misdirected", "_INBOX.theirs", []byte(Value(1))))
	m, err := theirs.NextMsg(Patience)
	Check(t, err)
	Equal(t, "a reply in another client's inbox, of which the manual warns", string(m.Data), Count(1))
}

func boundsWhatWaits(t *testing.T, _ *Host, c client) {
	// Padding weighs in the port, and is gone before the journal.
	padded := "{}" + strings.Repeat(" ", 1<<20-2)
	var asks []func() reply
	for range 140 {
		asks = append(asks, c.send("ask.probe.hold.full", padded))
	}
	Mentions(t, asks[len(asks)-1]().fails(429, "overloaded").Detail, "NATS")
	Eventually(t, func() error {
		r := c.request("ask.probe.release.full", Value(1))
		return Unless(r.status() == "", "got %s", r.Data)
	})
	for _, answer := range asks[:len(asks)-1] {
		answer()
	}
	c.request("ask.counter.add.after", `{"by":0}`+padded[10:]).is(Value(0))
}

func slowsAFlood(t *testing.T, _ *Host, c client) {
	const actors, each = 100, 800 // Far more than the port may hold.
	for n := range actors * each {
		Check(t, c.Publish(fmt.Sprint("tell.counter.add.flood", n%actors), []byte(`{"by":1}`)))
	}
	for n := range actors {
		c.request(fmt.Sprint("ask.counter.add.flood", n), `{"by":0}`).is(Value(each))
	}
}

func cutsOffADeafClient(t *testing.T, h *Host, c client) {
	deaf, err := net.Dial("tcp", strings.TrimPrefix(portOf(h), "nats://"))
	Check(t, err)
	defer deaf.Close()
	fmt.Fprintf(deaf, "CONNECT {\"verbose\":false,\"auth_token\":%q}\r\nSUB large 1\r\nPING\r\n", h.Token)
	for lines := bufio.NewScanner(deaf); lines.Scan() && lines.Text() != "PONG"; {
		continue
	}
	sub, s := c.listen("large"), subscribe(t, h, "nats", Object{"subject": "large"})
	for n := range 50 {
		large := fmt.Sprint(n, strings.Repeat("x", 1000<<10))
		s.publish("a", large)
		hears(t, sub, "large", large)
	}
	Eventually(t, func() error {
		_, err := fmt.Fprint(deaf, "PONG\r\n")
		return Unless(err != nil, "the client that does not read is still connected")
	})
}

func TestDevsPortIsForLoopbackAndNeedsNoToken(t *testing.T) {
	Parallel(t)
	h := NewHost(t)
	h.Token, h.Args = "", []string{"dev", "--nats-listen", ":0"}
	h.RefusesToStart(t, "--nats-listen", "loopback")
	h.Args[2] = strings.TrimPrefix(*shared.URL.Load(), "http://")
	h.RefusesToStart(t, "--nats-listen", "in use")
	h.Args[2] = "127.0.0.1:0"
	h.Start(t)
	dial(t, portOf(h), "").request("ask.none.add.a", "").fails(404, "unknown_type")
}

func TestAnyHostsPortServesTheCluster(t *testing.T) {
	Parallel(t)
	hosts := NewCluster(t)
	for _, h := range hosts {
		withPort(h)
	}
	hosts.Start(t, counter)
	for _, h := range hosts { // Then the others know its token.
		h.Insist(t, "GET", "/readyz", "").Is(200)
	}

	var clients []client
	var news []*nats.Subscription
	for i, h := range hosts {
		c := dial(t, portOf(h), hosts[2].Token)
		for id := range 8 {
			Eventually(t, func() error { // Partitions may still be moving.
				r := c.request(fmt.Sprint("ask.counter.add.", id), `{"by":1}`, "Idempotency-Key", fmt.Sprint(i))
				return Unless(SameJSON(string(r.Data), Value(i+1)), "got %s, want %d", r.Data, i+1)
			})
		}
		clients, news = append(clients, c), append(news, c.listen("news.>"))
	}
	s := subscribe(t, hosts[0], "nats", Object{"subject": "news.{key}"})
	s.publish("a", 1)
	for _, sub := range news {
		hears(t, sub, "news.a", 1)
	}

	hosts[2].Token += "-new"
	hosts[2].Crash(t)
	Eventually(t, func() error { return Unless(clients[0].IsClosed(), "a replaced token still holds") })
}
