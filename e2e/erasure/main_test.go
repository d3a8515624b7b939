package erasure

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	probe = &Module{Name: "probe", Dir: "guest-sdk/conformance/go"}
	// The purse's second version migrates the first's snapshots, and the bare one cannot.
	purse     = &Module{Name: "purse", Dir: "e2e/evolve/testdata/go/v1"}
	nextPurse = &Module{Name: "next-purse", Dir: "e2e/evolve/testdata/go/v2"}
	barePurse = &Module{Name: "bare-purse", Dir: "e2e/evolve/testdata/go/bare"}

	shared *Host
)

func TestMain(m *testing.M) { Main(m, Share(&shared, probe, purse, nextPurse, barePurse)) }

func erase(t *testing.T, a Actor) {
	t.Helper()
	a.Host.Insist(t, "DELETE", a.Path(""), "").Is(204)
}

// pay gives a purse so many events.
func pay(t *testing.T, a Actor, times int) {
	t.Helper()
	var batch []Object
	for range times {
		batch = append(batch, With(a.Mail("pay", `{"euros":1}`), "idempotency_key", Unique("pay")))
	}
	for _, r := range a.Host.InsistOnBatch(t, batch) {
		r.Is(200)
	}
}

// awaitTrim waits until an actor has lost its first event, and returns those that are left.
func awaitTrim(t *testing.T, a Actor) (events []Event) {
	t.Helper()
	Eventually(t, func() error {
		r := a.Get("/events?limit=1000")
		if r.Status == 200 {
			events = Decode[struct{ Items []Event }](r).Items
		}
		return Unless(r.Status == 200 && events[0].Seq > 1, "%s\nwant it trimmed", r)
	})
	return events
}

type subscription struct {
	t    *testing.T
	host *Host
	name string
}

type item struct {
	ID, Key, Receipt string
	Seq              int
	Data             json.RawMessage
}

// subscribe makes one to pull from, which gives an entry up at its first failure.
func subscribe(t *testing.T, k ActorType) subscription {
	t.Helper()
	s := subscription{t, k.Host, Unique("sub")}
	s.do("PUT", "", fmt.Sprintf(`{"source":{"type":%q},"retry_after":[],"sink":{"pull":{}}}`, k.Name)).Is(201)
	return s
}

func (s subscription) do(method, rest, body string) Response {
	return s.host.Insist(s.t, method, "/v1/subscriptions/"+s.name+rest, body)
}

func (s subscription) lags(n int) { s.t.Helper(); s.do("GET", "", "").Has(ToJSON(Object{"lag": n})) }

// take pulls until it has so many, and settles each lease with the verdict unless that is empty.
func (s subscription) take(n int, verdict string) (all []item) {
	s.t.Helper()
	Eventually(s.t, func() error {
		items := Decode[struct{ Items []item }](s.do("POST", fmt.Sprint("/pull?wait=100ms&max=", n-len(all)), "").Is(200)).Items
		if all = append(all, items...); len(items) > 0 && verdict != "" {
			s.settle(verdict, items)
		}
		return Unless(len(all) == n, "%d entries came, want %d", len(all), n)
	})
	return all
}

func (s subscription) settle(verdict string, items []item) {
	s.t.Helper()
	var receipts []string
	for _, i := range items {
		receipts = append(receipts, i.Receipt)
	}
	s.do("POST", "/"+verdict, ToJSON(Object{"receipts": receipts})).Is(204)
}

func (s subscription) letters() []Letter {
	return s.host.Type(s.t, "subscription:"+s.name).DeadLetters()
}

func (s subscription) awaitLetters(n int) {
	s.t.Helper()
	Eventually(s.t, func() error { return Unless(len(s.letters()) == n, "the dead letters are %v, want %d", s.letters(), n) })
}
