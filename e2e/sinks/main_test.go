package sinks

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// secret is every sink's credential, which no answer and no log may have.
const secret = "hush-hush-4711"

var (
	probe   = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}
	counter = &Module{Name: "counter", Dir: "examples/counter"}
	order   = &Module{Name: "order", Dir: "examples/order-wasm"}

	// shared has no port for NATS clients.
	shared *Host
)

func TestMain(m *testing.M) { Main(m, Share(&shared, probe, counter, order)) }

// subscription is on a topic of the same name.
type subscription struct {
	t    *testing.T
	host *Host
	name string
}

func subscribe(t *testing.T, h *Host, kind string, settings Object) subscription {
	t.Helper()
	s := subscription{t, h, Unique(kind)}
	body := Object{"source": Object{"topic": s.name}, "retry_after": []string{"10ms"}, "sink": Object{kind: settings}}
	s.discreet(h.Insist(t, "PUT", "/v1/subscriptions/"+s.name, ToJSON(body)).Is(201).Body)
	t.Cleanup(func() {
		h.Try("DELETE", "/v1/subscriptions/"+s.name, "")
		s.discreet(h.Output.String())
	})
	return s
}

func (s subscription) discreet(text string) {
	s.t.Helper()
	if strings.Contains(text, secret) {
		s.t.Errorf("the secret is in: %s", text)
	}
}

func (s subscription) publish(key string, values ...any) {
	s.t.Helper()
	var lines []Object
	for _, v := range values {
		lines = append(lines, Object{"key": key, "data": v})
	}
	s.host.Insist(s.t, "POST", "/v1/topics/"+s.name+"/batch", Lines(lines...), Key(Unique("k"))).Is(202)
}

// reaches waits until the subscription has the fields, and an error with the words.
func (s subscription) reaches(fields string, words ...string) {
	s.t.Helper()
	Eventually(s.t, func() error {
		r := s.host.Get(s.t, "/v1/subscriptions/"+s.name)
		s.discreet(r.Body)
		err := r.Lacks(fields)
		for _, word := range words {
			err = errors.Join(err, Unless(strings.Contains(r.Body, word), "%s\nwant %q", r, word))
		}
		return err
	})
}

func (s subscription) catchesUp() { s.t.Helper(); s.reaches(`{"lag":0,"status":"running"}`) }

// fails waits for an outage to show, and expects that it has set nothing aside.
func (s subscription) fails(lag int, words ...string) {
	s.t.Helper()
	s.reaches(fmt.Sprintf(`{"lag":%d,"status":"failing"}`, lag), words...)
	Equal(s.t, "dead letters", len(s.letters().DeadLetters()), 0)
}

func (s subscription) letters() ActorType { return s.host.Type(s.t, "subscription:"+s.name) }

// setsAside waits for the only dead letter.
func (s subscription) setsAside(key string, words ...string) Message {
	s.t.Helper()
	var letters []Letter
	Eventually(s.t, func() error {
		letters = s.letters().DeadLetters()
		return Unless(len(letters) == 1, "the dead letters are %v, want one", letters)
	})
	Equal(s.t, "its key", letters[0].ID, key)
	Mentions(s.t, letters[0].Error.Detail, words...)
	s.discreet(letters[0].Error.Detail)
	return s.letters().Message(letters[0].MessageID)
}

type item struct {
	ID, Key, Name string
	Data          json.RawMessage
}
