package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestAPreparedTellIsHeldUntilCommitted(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	m := a.Tell("append", Value("prepared"), Prepare, Key("k"))
	Equal(t, "a repeat's message", a.Tell("append", Value("prepared"), Prepare, Key("k")).ID, m.ID)
	a.Ask("append", Value("not held up")).Replies(Count(1))
	m.Is("prepared")
	m.Commit().Is(204)
	m.Commit().Is(204)
	a.Ask("append", Value("after")).Replies(Count(3))
	m.Commit().Is(204)
	m.Cancel().Fails(409)
	a.Logs("not held up", "prepared", "after")
}

func TestACancelledTellCannotBeCommitted(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	m := a.Tell("append", Value("prepared"), Prepare)
	m.Cancel().Is(204)
	m.Commit().Fails(409)
	m.Is("cancelled")
	a.Ask("append", Value(1)).Replies(Count(1))
}

func TestCommittingKeepsTheDelay(t *testing.T) {
	Parallel(t)
	m := shared.TypeOf(t, probe).Fresh().Tell("append", Value(1), Prepare, Param("delay", "1h"))
	m.Commit().Is(204)
	m.Is("scheduled")
}

// endpoint answers check-backs from a script, whose last answer repeats. An empty answer is a 500.
type endpoint struct {
	name  string
	mu    sync.Mutex
	asked []string
}

func newEndpoint(t *testing.T, h *Host, script ...string) *endpoint {
	t.Helper()
	e := &endpoint{name: Unique("shop")}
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
	h.Do(t, "PUT", "/v1/endpoints/"+e.name, ToJSON(Object{"url": server.URL})).Is(200)
	return e
}

func (e *endpoint) questions() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.asked
}

func (e *endpoint) checks() Option { return Param("check", "endpoint:"+e.name) }

func TestAnEndpointIsAskedUntilItDecides(t *testing.T) {
	Parallel(t)
	a, start := shared.TypeOf(t, probe).Fresh(), time.Now()
	commits := newEndpoint(t, shared, `{"decision":"unknown"}`, "", `not JSON`, `{"decision":"commit"}`)
	cancels := newEndpoint(t, shared, `{"decision":"cancel"}`)
	committed := a.Tell("append", Value("committed"), Prepare, commits.checks(), Param("check_after", "500ms"), Key("k"))
	cancelled := a.Tell("append", Value("cancelled"), Prepare, cancels.checks(), Param("check_after", "500ms"))
	cancelled.Becomes("cancelled")
	a.Logs("committed")
	NotBefore(t, a.Events()[0].Time, start.Add(4*500*time.Millisecond))
	for _, question := range commits.questions() {
		Equal(t, "the question", Parse(question), Parse(ToJSON(
			With(With(a.Mail("append", Value("committed")), "message_id", committed.ID), "idempotency_key", "k"))))
	}
}

func TestCheckBacksGoOnAfterAKill(t *testing.T) {
	Parallel(t)
	h := StartHost(t, probe)
	a := h.TypeOf(t, probe).Fresh()
	a.Tell("append", Value(1), Prepare, newEndpoint(t, h, `{"decision":"commit"}`).checks(), Param("check_after", "1s"))
	h.Crash(t)
	a.Logs(1)
}

func TestAnUndecidedTellBecomesADeadLetter(t *testing.T) {
	Parallel(t)
	a, e := shared.TypeOf(t, probe).Fresh(), newEndpoint(t, shared, `{"decision":"unknown"}`)
	checked := a.Tell("append", Value("checked"), Prepare, e.checks(), Param("check_after", "10ms"))
	unchecked := a.Tell("append", Value("unchecked"), Prepare, Param("check_after", "10ms"))
	for _, m := range []Message{checked, unchecked} {
		Equal(t, "the cause", m.Becomes("dead").Error.Code, "undecided")
		m.Commit().Fails(409)
	}
	Eventually(t, func() error { return Unless(len(e.questions()) == 15, "%d checks, want 15", len(e.questions())) })
	a.Logs()
	checked.Redrive().Is(202)
	a.Logs("checked")
}

func TestOnlyACheckerThatExistsCanBeNamed(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	naming := func(checker string) Response {
		return a.Ask("append", Value(1), Async, Prepare, Key("k"), Param("check", checker))
	}
	naming("http://127.0.0.1:1/check").Fails(400, "endpoint:NAME")
	naming("endpoint:nowhere").Fails(404, "nowhere")
	naming("actor:nothing/a/check_back").Fails(404, "nothing")
	naming("actor:probe/a/dance").Fails(404, "dance")
	naming("actor:probe/a/append").Fails(400, "append")
	a.Get("/keys/k").Fails(404)
}
