package harness

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

var serial atomic.Int64

// Unique makes a name that no other test on the shared host has.
func Unique(name string) string { return fmt.Sprintf("%s-%d", name, serial.Add(1)) }

// ActorType is a type on a host, as one test uses it.
type ActorType struct {
	t    *testing.T
	Host *Host
	Name string
}

func (h *Host) Type(t *testing.T, name string) ActorType { return ActorType{t, h, name} }
func (h *Host) TypeOf(t *testing.T, m *Module) ActorType { return h.Type(t, m.Name) }

// OwnType deploys a module under a new name, with settings for this test alone.
func (h *Host) OwnType(t *testing.T, m *Module, settings string) ActorType {
	t.Helper()
	k := h.Type(t, Unique(m.Name))
	k.Deploy(m.Wasm)
	k.Set(settings)
	return k
}

func (k ActorType) Deploy(wasm []byte) {
	k.t.Helper()
	k.Host.Deploy(k.t, k.Name, wasm)
}

func (k ActorType) Set(settings string) {
	k.t.Helper()
	k.Host.Do(k.t, "PATCH", "/v1/types/"+k.Name, settings).Has(settings)
}

func (k ActorType) Actor(id string) Actor { return Actor{k, id} }

// Fresh returns an actor that no test has used.
func (k ActorType) Fresh() Actor { return k.Actor(Unique("a")) }

type Actor struct {
	ActorType
	ID string
}

func (a Actor) Path(rest string) string  { return "/v1/actors/" + a.Name + "/" + Escape(a.ID) + rest }
func (a Actor) Get(rest string) Response { return a.Host.Get(a.t, a.Path(rest)) }

func (a Actor) Ask(command, body string, options ...Option) Response {
	return a.Host.Do(a.t, "POST", a.Path("/"+command), body, options...)
}

func (a Actor) Insist(command, body string, options ...Option) Response {
	return a.Host.Insist(a.t, "POST", a.Path("/"+command), body, options...)
}

// AskLater asks without waiting. The function returns the answer.
func (a Actor) AskLater(command, body string, options ...Option) func() Response {
	answer := make(chan Response, 1)
	go func() { answer <- a.Ask(command, body, options...) }()
	return func() Response { return <-answer }
}

func (a Actor) Tell(command, body string, options ...Option) Message {
	a.t.Helper()
	r := a.Ask(command, body, append(options, Async)...).Is(202)
	return a.Message(Decode[Letter](r).MessageID)
}

// Reaches waits until what is at the actor's path has the fields.
func (a Actor) Reaches(rest, fields string) {
	a.t.Helper()
	Eventually(a.t, func() error { return a.Get(rest).Lacks(fields) })
}

func (a Actor) Resume() { a.t.Helper(); a.Ask("mailbox/resume", "").Is(204) }
func (a Actor) Skip()   { a.t.Helper(); a.Ask("mailbox/skip", "").Is(204) }

type Event struct {
	Seq  int
	Name string
	Data json.RawMessage
	Time time.Time
}

func (a Actor) Events() []Event {
	a.t.Helper()
	return List[Event](a.t, a.Host, a.Path("/events"), 1000)
}

func (a Actor) EventNames() (names []string) {
	a.t.Helper()
	for _, e := range a.Events() {
		names = append(names, e.Name)
	}
	return names
}

type Timer struct {
	Name string
	Due  time.Time
}

func (a Actor) Timers() []Timer {
	a.t.Helper()
	return List[Timer](a.t, a.Host, a.Path("/timers"), 2)
}

func StateOf[T any](a Actor) T {
	a.t.Helper()
	return Decode[struct{ State T }](a.Get("").Is(200)).State
}

// Message is a message that a host has accepted.
type Message struct {
	t    *testing.T
	Host *Host
	ID   string
}

// Letter is what a host shows of a message.
type Letter struct {
	MessageID   string `json:"message_id"`
	Status      string
	ID, Command string
	Due         time.Time
	Attempts    int
	Error       struct{ Code, Detail string }
	Caused      []string
}

func (k ActorType) Message(id string) Message { return Message{k.t, k.Host, id} }
func (m Message) Get() Response               { return m.Host.Get(m.t, "/v1/messages/"+m.ID) }
func (m Message) Commit() Response            { return m.Host.Do(m.t, "POST", "/v1/messages/"+m.ID+"/commit", "") }
func (m Message) Cancel() Response            { return m.Host.Do(m.t, "DELETE", "/v1/messages/"+m.ID, "") }
func (m Message) Redrive() Response {
	return m.Host.Do(m.t, "POST", "/v1/dead-letters/"+m.ID+"/redrive", "")
}

func (m Message) Is(status string) Letter {
	m.t.Helper()
	return Decode[Letter](m.Get().Has(ToJSON(Object{"status": status})))
}

func (m Message) Reaches(fields string) Letter {
	m.t.Helper()
	var r Response
	Eventually(m.t, func() error { r = m.Get(); return r.Lacks(fields) })
	return Decode[Letter](r)
}

func (m Message) Becomes(status string) Letter {
	m.t.Helper()
	return m.Reaches(ToJSON(Object{"status": status}))
}

func (k ActorType) DeadLetters(filters ...Option) []Letter {
	k.t.Helper()
	return List[Letter](k.t, k.Host, "/v1/dead-letters", 3, append(filters, Param("type", k.Name))...)
}

// Mail is a command with its address: a line of a batch, or what the probe sends or calls.
func (a Actor) Mail(command, body string) Object {
	return Object{"type": a.Name, "id": a.ID, "command": command, "body": json.RawMessage(body)}
}

func With(o Object, name string, value any) Object {
	o[name] = value
	return o
}

func Lines(batch ...Object) string {
	var text strings.Builder
	for _, line := range batch {
		text.WriteString(ToJSON(line) + "\n")
	}
	return text.String()
}

// Answers splits the answer to a batch.
func (r Response) Answers() (each []Response) {
	for line := range strings.Lines(r.Body) {
		var answer struct {
			Status int
			Body   json.RawMessage
		}
		err := json.Unmarshal([]byte(line), &answer)
		each = append(each, Response{
			t: r.t, request: fmt.Sprintf("line %d of a batch", len(each)+1), Status: answer.Status, Body: string(answer.Body), Err: err,
		})
	}
	return each
}

func (h *Host) Batch(t *testing.T, text string, options ...Option) []Response {
	t.Helper()
	return h.Do(t, "POST", "/v1/batch", text, options...).Is(200).Answers()
}

func Statuses(answers []Response) (each []int) {
	for _, r := range answers {
		each = append(each, r.Status)
	}
	return each
}

// The rest is for probes.

func Value(v any) string { return ToJSON(Object{"value": v}) }
func Count(n int) string { return ToJSON(Object{"count": n}) }

// Flaky is the body of a crash_until that fails so many times.
func Flaky(failures int, v any) string { return ToJSON(Object{"attempt": failures, "value": v}) }

func (a Actor) Append(v any) {
	a.t.Helper()
	a.Ask("append", Value(v)).Is(200)
}

// Send queues all of the mail in one turn, so nothing comes between.
func (a Actor) Send(mail ...Object) {
	a.t.Helper()
	a.Ask("send", ToJSON(Object{"to": mail})).Is(200)
}

func (a Actor) Remind(name string, after time.Duration, v any) {
	a.t.Helper()
	a.Ask("remind", ToJSON(Object{"name": name, "after_ms": after.Milliseconds(), "value": v})).Is(200)
}

// Logs waits until the log is as long as the entries, and expects exactly those.
func (a Actor) Logs(entries ...any) {
	a.t.Helper()
	if len(entries) == 0 {
		a.Get("/queries/count").Replies(Count(0))
		return
	}
	a.AwaitEntries(len(entries))
	Equal(a.t, "the log of "+a.ID, ToJSON(Parse(ToJSON(StateOf[struct{ Log []json.RawMessage }](a).Log))), ToJSON(Parse(ToJSON(entries))))
}

func (a Actor) AwaitEntries(n int) {
	a.t.Helper()
	Eventually(a.t, func() error {
		r := a.Get("/queries/count").Is(200)
		return Unless(Decode[struct{ Count int }](r).Count >= n, "%s\nwant %d entries", r, n)
	})
}

// Numbers returns 0 to n-1.
func Numbers(n int) (each []any) {
	for i := range n {
		each = append(each, i)
	}
	return each
}

func (a Actor) Spawn() Actor {
	a.t.Helper()
	child := a.Actor(Unique(a.ID + "/child"))
	a.Ask("spawn", ToJSON(Object{"id": child.ID})).Is(200)
	return child
}

// Explains expects a mailbox to reach a status, and to say why in words.
func (a Actor) Explains(status string, words ...string) {
	a.t.Helper()
	a.Reaches("/mailbox", ToJSON(Object{"status": status}))
	why := Decode[struct{ Explanation, Advice string }](a.Get("/mailbox"))
	Mentions(a.t, why.Explanation+" "+why.Advice, words...)
}

// InsistOnBatch sends all of a batch again until every line is settled.
func (h *Host) InsistOnBatch(t *testing.T, batch []Object) (answers []Response) {
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		answers = h.Insist(t, "POST", "/v1/batch", Lines(batch...)).Answers()
		if len(answers) == len(batch) && !slices.ContainsFunc(Statuses(answers), Unsettled) {
			break
		}
	}
	return answers
}
