package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

var serial atomic.Int64

// unique makes a name that no other test on the shared host has.
func unique(name string) string { return fmt.Sprintf("%s-%d", name, serial.Add(1)) }

// actorType is a type on a host, as one test uses it.
type actorType struct {
	t    *testing.T
	h    *host
	name string
}

func (h *host) typeOf(t *testing.T, m *module) actorType { return actorType{t, h, m.name} }

// ownType deploys a module on the shared host under a new name, with settings for this test alone.
func ownType(t *testing.T, m *module, settings string) actorType {
	t.Helper()
	k := actorType{t, shared, unique(m.name)}
	k.deploy(m.wasm)
	k.set(settings)
	return k
}

func (k actorType) deploy(wasm []byte) {
	k.t.Helper()
	k.h.deploy(k.t, k.name, wasm)
}

func (k actorType) set(settings string) {
	k.t.Helper()
	k.h.do(k.t, "PATCH", "/v1/types/"+k.name, settings).has(settings)
}

func (k actorType) actor(id string) actor { return actor{k, id} }

// fresh returns an actor that no test has used.
func (k actorType) fresh() actor { return k.actor(unique("a")) }

type actor struct {
	actorType
	id string
}

func (a actor) path(rest string) string  { return "/v1/actors/" + a.name + "/" + escape(a.id) + rest }
func (a actor) get(rest string) response { return a.h.get(a.t, a.path(rest)) }

func (a actor) ask(command, body string, options ...option) response {
	return a.h.do(a.t, "POST", a.path("/"+command), body, options...)
}

func (a actor) insist(command, body string, options ...option) response {
	return a.h.insist(a.t, "POST", a.path("/"+command), body, options...)
}

// askLater asks without waiting. The function returns the answer.
func (a actor) askLater(command, body string, options ...option) func() response {
	answer := make(chan response, 1)
	go func() { answer <- a.ask(command, body, options...) }()
	return func() response { return <-answer }
}

func (a actor) tell(command, body string, options ...option) message {
	a.t.Helper()
	r := a.ask(command, body, append(options, async)...).is(202)
	return a.message(decode[letter](r).MessageID)
}

// reaches waits until what is at the actor's path has the fields.
func (a actor) reaches(rest, fields string) {
	a.t.Helper()
	eventually(a.t, func() error { return a.get(rest).lacks(fields) })
}

func (a actor) resume() { a.t.Helper(); a.ask("mailbox/resume", "").is(204) }
func (a actor) skip()   { a.t.Helper(); a.ask("mailbox/skip", "").is(204) }

type event struct {
	Seq  int
	Name string
	Data json.RawMessage
	Time time.Time
}

func (a actor) events() []event {
	a.t.Helper()
	return list[event](a.t, a.h, a.path("/events"), 1000)
}

func (a actor) eventNames() (names []string) {
	a.t.Helper()
	for _, e := range a.events() {
		names = append(names, e.Name)
	}
	return names
}

type timer struct {
	Name string
	Due  time.Time
}

func (a actor) timers() []timer {
	a.t.Helper()
	return list[timer](a.t, a.h, a.path("/timers"), 2)
}

func stateOf[T any](a actor) T {
	a.t.Helper()
	return decode[struct{ State T }](a.get("").is(200)).State
}

// message is a message that a host has accepted.
type message struct {
	t  *testing.T
	h  *host
	id string
}

// letter is what a host shows of a message.
type letter struct {
	MessageID   string `json:"message_id"`
	Status      string
	ID, Command string
	Due         time.Time
	Attempts    int
	Error       struct{ Code, Detail string }
	Caused      []string
}

func (k actorType) message(id string) message { return message{k.t, k.h, id} }
func (m message) get() response               { return m.h.get(m.t, "/v1/messages/"+m.id) }
func (m message) commit() response            { return m.h.do(m.t, "POST", "/v1/messages/"+m.id+"/commit", "") }
func (m message) cancel() response            { return m.h.do(m.t, "DELETE", "/v1/messages/"+m.id, "") }
func (m message) redrive() response {
	return m.h.do(m.t, "POST", "/v1/dead-letters/"+m.id+"/redrive", "")
}

func (m message) is(status string) letter {
	m.t.Helper()
	return decode[letter](m.get().has(toJSON(object{"status": status})))
}

func (m message) reaches(fields string) letter {
	m.t.Helper()
	var r response
	eventually(m.t, func() error { r = m.get(); return r.lacks(fields) })
	return decode[letter](r)
}

func (m message) becomes(status string) letter {
	m.t.Helper()
	return m.reaches(toJSON(object{"status": status}))
}

func (k actorType) deadLetters(filters ...option) []letter {
	k.t.Helper()
	return list[letter](k.t, k.h, "/v1/dead-letters", 3, append(filters, param("type", k.name))...)
}

// mail is a command with its address: a line of a batch, or what the probe sends or calls.
func (a actor) mail(command, body string) object {
	return object{"type": a.name, "id": a.id, "command": command, "body": json.RawMessage(body)}
}

func with(o object, name string, value any) object {
	o[name] = value
	return o
}

func lines(batch ...object) string {
	var text strings.Builder
	for _, line := range batch {
		text.WriteString(toJSON(line) + "\n")
	}
	return text.String()
}

// answers splits the answer to a batch.
func (r response) answers() (each []response) {
	for line := range strings.Lines(r.body) {
		var answer struct {
			Status int
			Body   json.RawMessage
		}
		err := json.Unmarshal([]byte(line), &answer)
		each = append(each, response{
			t: r.t, request: fmt.Sprintf("line %d of a batch", len(each)+1), status: answer.Status, body: string(answer.Body), err: err,
		})
	}
	return each
}

func (h *host) batch(t *testing.T, text string, options ...option) []response {
	t.Helper()
	return h.do(t, "POST", "/v1/batch", text, options...).is(200).answers()
}

func statuses(answers []response) (each []int) {
	for _, r := range answers {
		each = append(each, r.status)
	}
	return each
}

// The rest is for probes.

func value(v any) string { return toJSON(object{"value": v}) }
func count(n int) string { return toJSON(object{"count": n}) }

// flaky is the body of a crash_until that fails so many times.
func flaky(failures int, v any) string { return toJSON(object{"attempt": failures, "value": v}) }

func (a actor) append(v any) {
	a.t.Helper()
	a.ask("append", value(v)).is(200)
}

// send queues all of the mail in one turn, so nothing comes between.
func (a actor) send(mail ...object) {
	a.t.Helper()
	a.ask("send", toJSON(object{"to": mail})).is(200)
}

func (a actor) remind(name string, after time.Duration, v any) {
	a.t.Helper()
	a.ask("remind", toJSON(object{"name": name, "after_ms": after.Milliseconds(), "value": v})).is(200)
}

// logs waits until the log is as long as the entries, and expects exactly those.
func (a actor) logs(entries ...any) {
	a.t.Helper()
	if len(entries) == 0 {
		a.get("/queries/count").replies(count(0))
		return
	}
	a.awaitEntries(len(entries))
	equal(a.t, "the log of "+a.id, toJSON(parse(toJSON(stateOf[struct{ Log []json.RawMessage }](a).Log))), toJSON(parse(toJSON(entries))))
}

func (a actor) awaitEntries(n int) {
	a.t.Helper()
	eventually(a.t, func() error {
		r := a.get("/queries/count").is(200)
		return unless(decode[struct{ Count int }](r).Count >= n, "%s\nwant %d entries", r, n)
	})
}

// numbers returns 0 to n-1.
func numbers(n int) (each []any) {
	for i := range n {
		each = append(each, i)
	}
	return each
}
