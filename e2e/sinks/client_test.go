package sinks

import (
	"encoding/json"
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var natsLine = regexp.MustCompile(`NATS clients connect to (\S+)`)

func portOf(h *Host) string { return natsLine.FindStringSubmatch(h.Output.String())[1] }

func withPort(h *Host) { h.Args = append(h.Args, "--nats-listen", "127.0.0.1:0") }

func startWithPort(t *testing.T, modules ...*Module) *Host {
	h := NewHost(t)
	withPort(h)
	h.Start(t)
	for _, m := range modules {
		h.Deploy(t, m.Name, m.Wasm)
	}
	return h
}

type client struct {
	*nats.Conn
	t *testing.T
}

func dial(t *testing.T, url, token string) client {
	t.Helper()
	conn, err := nats.Connect(url, nats.Token(token), nats.Timeout(Patience), nats.NoReconnect(),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	Check(t, err)
	t.Cleanup(conn.Close)
	return client{conn, t}
}

func (c client) listen(subject string) *nats.Subscription {
	sub, err := c.SubscribeSync(subject)
	Check(c.t, err)
	Check(c.t, c.FlushTimeout(Patience))
	return sub
}

// send returns a function that waits for the reply. Headers are pairs of name and value.
func (c client) send(subject, body string, headers ...string) func() reply {
	m := nats.NewMsg(subject)
	m.Data, m.Reply = []byte(body), nats.NewInbox()
	for i := 0; i < len(headers); i += 2 {
		m.Header.Set(headers[i], headers[i+1])
	}
	answers := make(chan *nats.Msg, 1) // It keeps a reply when the connection closes.
	sub, err := c.ChanSubscribe(m.Reply, answers)
	Check(c.t, err)
	Check(c.t, sub.AutoUnsubscribe(1))
	Check(c.t, c.PublishMsg(m))
	return func() reply {
		c.t.Helper()
		select {
		case answer := <-answers:
			return reply{answer, c.t}
		case <-time.After(Patience):
			c.t.Fatalf("%s got no reply", subject)
			return reply{}
		}
	}
}

func (c client) request(subject, body string, headers ...string) reply {
	c.t.Helper()
	return c.send(subject, body, headers...)()
}

type reply struct {
	*nats.Msg
	t *testing.T
}

func (r reply) status() string { return r.Header.Get("Nats-Service-Error-Code") }

func (r reply) is(want string) {
	r.t.Helper()
	if !SameJSON(string(r.Data), want) || r.status() != "" {
		r.t.Fatalf("got %v %.500s, want %.500s", r.Header, r.Data, want)
	}
}

// accepted returns a tell's message id.
func (r reply) accepted() string {
	r.t.Helper()
	r.is(ToJSON(Object{"message_id": r.Header.Get("Message-Id")}))
	return r.Header.Get("Message-Id")
}

func (r reply) fails(status int, code string) (p Problem) {
	r.t.Helper()
	if err := json.Unmarshal(r.Data, &p); err != nil || p.Status != status || p.Code != code || p.Detail == "" || r.status() != fmt.Sprint(status) {
		r.t.Fatalf("got %v %.500s, want %d %s", r.Header, r.Data, status, code)
	}
	return p
}
