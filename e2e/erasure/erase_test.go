package erasure

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestAnErasedActorLeavesNothingToReadAndStartsAfresh(t *testing.T) {
	Parallel(t)
	k := shared.OwnType(t, probe, `{"indexes":["log"]}`)
	a, neighbour := k.Fresh(), k.Fresh()
	neighbour.Append("kept")
	a.Ask("append", Value("secret"), Key("first")).Replies(Count(1))
	a.Remind("later", time.Hour, "secret")
	held := a.AskLater("hold", `{}`)
	mail := []Message{
		a.Tell("append", Value("secret"), Param("delay", "1h")),
		a.Tell("append", Value("secret"), Param("prepare", "true")),
		a.Tell("stash_until", `{"count":99,"value":"secret"}`),
		a.Tell("reject", `{}`),
	}
	mail[3].Becomes("dead")
	a.Explains("idle", "put off its reply")
	mail = append(mail, a.Tell("crash", `{}`), a.Tell("append", Value("secret")))
	a.Explains("retrying")
	search := "/v1/types/" + k.Name + "/count?where.log=secret"
	shared.Insist(t, "GET", search, "").Replies(Count(1))

	erase(t, a)
	held().FailsAs(409, "erased")
	for _, rest := range []string{"", "/events", "/keys/first", "?seq=1", "/export"} {
		a.Get(rest).Is(404)
	}
	for _, m := range mail {
		m.Get().Is(404)
	}
	a.Get("/mailbox").Has(`{"status":"idle","depth":0}`)
	Equal(t, "timers and dead letters", len(a.Timers())+len(k.DeadLetters()), 0)
	Equal(t, "actors", List[struct{ ID string }](t, shared, "/v1/actors/"+k.Name, 10), []struct{ ID string }{{neighbour.ID}})
	shared.Insist(t, "GET", search, "").Replies(Count(0))

	a.Ask("append", Value("new"), Key("first")).Replies(Count(1))
	a.Get("").Has(`{"seq":1}`)
	a.Logs("new")
	neighbour.Logs("kept")
}

func TestErasingNeedsOnlyAKnownType(t *testing.T) {
	Parallel(t)
	erase(t, shared.TypeOf(t, probe).Fresh())
	shared.Do(t, "DELETE", "/v1/actors/nobody/1", "").FailsAs(404, "unknown_type")
}

func TestAnErasedActorsEntriesLeaveItsFeed(t *testing.T) {
	Parallel(t)
	k := shared.OwnType(t, probe, `{}`)
	a, b := k.Fresh(), k.Fresh()
	behind, leasing, failing := subscribe(t, k), subscribe(t, k), subscribe(t, k)
	a.Append("secret")
	a.Append("secret")
	b.Append("kept")
	leased := leasing.take(1, "")
	for range 3 {
		failing.take(1, "nack")
	}
	failing.awaitLetters(3)
	failing.do("DELETE", "", "").Is(204) // Its dead letters stay.
	watched := watch(t, a)
	Mentions(t, watched()+watched(), `"seq":1`, `"seq":2`)

	erase(t, a)
	letters := failing.letters()
	Equal(t, "dead letters", fmt.Sprint(len(letters), letters[0].ID), fmt.Sprint(1, b.ID))
	behind.lags(1)
	a.Append("new")
	Mentions(t, watched(), `"seq":1`, "new")
	leasing.settle("nack", leased)
	for _, s := range []subscription{behind, leasing, subscribe(t, k)} {
		items := s.take(2, "ack")
		Equal(t, "entries", fmt.Sprintf("%s %s %d", items[0].Data, items[1].Data, items[1].Seq), Value("kept")+" "+Value("new")+" 1")
		Equal(t, "the new event has the id of an old one", items[1].ID == leased[0].ID, false)
		s.lags(0)
		Equal(t, "dead letters", len(s.letters()), 0)
	}
}

// watch returns a reader of an actor's next event.
func watch(t *testing.T, a Actor) func() string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), "GET", *a.Host.URL.Load()+a.Path("/watch"), nil)
	Check(t, err)
	request.Header.Set("Authorization", "Bearer "+a.Host.Token)
	response, err := (&http.Client{Timeout: Patience}).Do(request)
	Check(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func() string {
		for lines.Scan() {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				return data
			}
		}
		t.Fatalf("the watch ended: %v", lines.Err())
		return ""
	}
}

func TestOtherActorsHearOfAnErasure(t *testing.T) {
	Parallel(t)
	k := shared.TypeOf(t, probe)
	parent, watcher, asker := k.Fresh(), k.Fresh(), k.Fresh()
	a := parent.Spawn()
	child := a.Spawn()
	watcher.Ask("watch", ToJSON(Object{"type": k.Name, "id": a.ID})).Is(200)
	asker.Ask("call", ToJSON(With(a.Mail("hold", `{}`), "timeout_ms", 3_600_000))).Is(200)
	a.Explains("idle", "put off its reply")

	erase(t, a)
	asker.Logs(Object{"error": "erased"})
	watcher.AwaitEntries(1)
	Equal(t, "the child's parent", Decode[Object](child.Get("/mailbox").Is(200))["parent"], nil)
	parent.Ask("stop", `{}`).Is(200)
	a.Append("nobody's child")
	child.Append("still running")
}

// The grave is still being swept when the host is killed, or else the restart replays that.
func TestAnActorWithMuchMailIsErasedAtOnceAndStaysSoAfterAKill(t *testing.T) {
	Parallel(t)
	h := StartHost(t, purse)
	a := h.TypeOf(t, purse).Fresh()
	var batch []Object
	for n := range 10_000 {
		batch = append(batch, With(a.Mail("pay", `{"euros":1}`), "idempotency_key", fmt.Sprint(n)))
	}
	h.InsistOnBatch(t, batch)
	a.Get("").Has(`{"seq":10000}`)
	erase(t, a)
	a.Ask("pay", `{"euros":7}`, Key("9999")).Is(200)
	h.Crash(t)
	for n := 0; n < 9999; n += 500 {
		a.Get(fmt.Sprint("/keys/", n)).Is(404)
	}
	a.Get("/keys/9999").Has(`{"status":"done"}`)
	a.Get("").Has(`{"seq":1}`)
	Equal(t, "euros", StateOf[struct{ Euros int }](a).Euros, 7)
}

func TestErasureAndTrimmingOutlastASplitAndALostHost(t *testing.T) {
	Parallel(t)
	c := NewCluster(t).Start(t, purse)
	k := c[0].TypeOf(t, purse)
	k.Set(`{"keep_events":2}`)
	s := subscribe(t, k)
	var actors []Actor
	for range 12 {
		actors = append(actors, k.Fresh())
		pay(t, actors[len(actors)-1], 1)
	}
	s.take(12, "nack")
	s.awaitLetters(12)
	c[0].Split(t, 3)
	for i, a := range actors[:6] {
		erase(t, c[i%3].TypeOf(t, purse).Actor(a.ID))
		Equal(t, "dead letters", len(s.letters()), 11-i)
	}
	for _, a := range actors[6:] {
		pay(t, a, 9)
	}
	s.take(6*9, "ack")
	for _, a := range actors[6:] {
		awaitTrim(t, a)
	}
	c[2].Kill(t)
	for i, a := range actors {
		if r := c[0].Insist(t, "GET", a.Path(""), ""); i < 6 {
			r.Is(404)
		} else {
			Equal(t, "euros", Decode[struct{ State struct{ Euros int } }](r.Is(200)).State.Euros, 10)
		}
	}
}
