package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"
)

func TestAPreparedTellIsHeldUntilCommitted(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	m := a.tell("append", value("prepared"), prepare, key("k"))
	equal(t, "a repeat's message", a.tell("append", value("prepared"), prepare, key("k")).id, m.id)
	a.ask("append", value("not held up")).replies(count(1))
	m.is("prepared")
	m.commit().is(204)
	m.commit().is(204)
	a.ask("append", value("after")).replies(count(3))
	m.commit().is(204)
	m.cancel().fails(409)
	a.logs("not held up", "prepared", "after")
}

func TestACancelledTellCannotBeCommitted(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	m := a.tell("append", value("prepared"), prepare)
	m.cancel().is(204)
	m.commit().fails(409)
	m.is("cancelled")
	a.ask("append", value(1)).replies(count(1))
}

func TestCommittingKeepsTheDelay(t *testing.T) {
	parallel(t)
	m := shared.typeOf(t, probe).fresh().tell("append", value(1), prepare, param("delay", "1h"))
	m.commit().is(204)
	m.is("scheduled")
}

// endpoint answers check-backs from a script, whose last answer repeats. An empty answer is a 500.
type endpoint struct {
	name  string
	mu    sync.Mutex
	asked []string
}

func newEndpoint(t *testing.T, h *host, script ...string) *endpoint {
	t.Helper()
	e := &endpoint{name: unique("shop")}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		question, _ := io.ReadAll(r.Body)
		e.mu.Lock()
		defer e.mu.Unlock()
		answer := script[min(len(e.asked), len(script)-1)]
		if e.asked = append(e.asked, string(question)); answer == "" {
			w.WriteHeader(http.StatusInternalServerError)
			answer = `{"decision":"cancel"}` // Which must not be believed.
		}
		_, _ = io.WriteString(w, answer)
	}))
	t.Cleanup(server.Close)
	h.do(t, "PUT", "/v1/endpoints/"+e.name, toJSON(object{"url": server.URL})).is(200)
	return e
}

func (e *endpoint) questions() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.asked
}

func (e *endpoint) checks() option { return param("check", "endpoint:"+e.name) }

func TestAnEndpointIsAskedUntilItDecides(t *testing.T) {
	parallel(t)
	a, start := shared.typeOf(t, probe).fresh(), time.Now()
	commits := newEndpoint(t, shared, `{"decision":"unknown"}`, "", `not JSON`, `{"decision":"commit"}`)
	cancels := newEndpoint(t, shared, `{"decision":"cancel"}`)
	committed := a.tell("append", value("committed"), prepare, commits.checks(), param("check_after", "500ms"), key("k"))
	cancelled := a.tell("append", value("cancelled"), prepare, cancels.checks(), param("check_after", "500ms"))
	cancelled.becomes("cancelled")
	a.logs("committed")
	notBefore(t, a.events()[0].Time, start.Add(4*500*time.Millisecond))
	for _, question := range commits.questions() {
		equal(t, "the question", parse(question), parse(toJSON(
			with(with(a.mail("append", value("committed")), "message_id", committed.id), "idempotency_key", "k"))))
	}
}

func TestCheckBacksGoOnAfterAKill(t *testing.T) {
	parallel(t)
	h := startHost(t, probe)
	a := h.typeOf(t, probe).fresh()
	a.tell("append", value(1), prepare, newEndpoint(t, h, `{"decision":"commit"}`).checks(), param("check_after", "1s"))
	h.crash(t)
	a.logs(1)
}

func TestAnUndecidedTellBecomesADeadLetter(t *testing.T) {
	parallel(t)
	a, e := shared.typeOf(t, probe).fresh(), newEndpoint(t, shared, `{"decision":"unknown"}`)
	checked := a.tell("append", value("checked"), prepare, e.checks(), param("check_after", "10ms"))
	unchecked := a.tell("append", value("unchecked"), prepare, param("check_after", "10ms"))
	for _, m := range []message{checked, unchecked} {
		equal(t, "the cause", m.becomes("dead").Error.Code, "undecided")
		m.commit().fails(409)
	}
	eventually(t, func() error { return unless(len(e.questions()) == 15, "%d checks, want 15", len(e.questions())) })
	a.logs()
	checked.redrive().is(202)
	a.logs("checked")
}

func TestOnlyACheckerThatExistsCanBeNamed(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	naming := func(checker string) response {
		return a.ask("append", value(1), async, prepare, key("k"), param("check", checker))
	}
	naming("http://127.0.0.1:1/check").fails(400, "endpoint:NAME")
	naming("endpoint:nowhere").fails(404, "nowhere")
	naming("actor:nothing/a/check_back").fails(404, "nothing")
	naming("actor:probe/a/dance").fails(404, "dance")
	naming("actor:probe/a/append").fails(400, "append")
	a.get("/keys/k").fails(404)
}
