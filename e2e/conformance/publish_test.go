package conformance

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// A topic is read through a subscription of the same name.
type topic struct {
	t    *testing.T
	host *Host
	name string
}

type item struct {
	Key, Name, Receipt string
	Data               json.RawMessage
	Time               time.Time
}

func newTopic(t *testing.T, h *Host) topic {
	t.Helper()
	name := Unique("news")
	h.Do(t, "PUT", "/v1/subscriptions/"+name, ToJSON(Object{"source": Object{"topic": name}, "sink": Object{"pull": Object{}}})).Is(201)
	return topic{t, h, name}
}

// body is that of the probe's publish.
func (p topic) body(key string, value any) Object {
	return Object{"topic": p.name, "key": key, "value": value}
}

// take pulls and acknowledges items until it has at least n.
func (p topic) take(n int) (items []item) {
	p.t.Helper()
	path := "/v1/subscriptions/" + p.name
	Eventually(p.t, func() error {
		page := Decode[struct{ Items []item }](p.host.Insist(p.t, "POST", path+"/pull?wait=1s&lease=10m", "").Is(200))
		var receipts []string
		for _, it := range page.Items {
			items, receipts = append(items, it), append(receipts, it.Receipt)
		}
		if receipts != nil {
			p.host.Insist(p.t, "POST", path+"/ack", ToJSON(Object{"receipts": receipts})).Is(204)
		}
		return Unless(len(items) >= n, "topic %s gave %d items; want %d", p.name, len(items), n)
	})
	return items
}

// gives expects exactly these values next, in order for each key.
func (p topic) gives(want map[string][]any) []item {
	p.t.Helper()
	n, got := 0, map[string][]json.RawMessage{}
	for _, values := range want {
		n += len(values)
	}
	items := p.take(n)
	for _, it := range items {
		Equal(p.t, "an item's name", it.Name, p.name)
		got[it.Key] = append(got[it.Key], it.Data)
	}
	Equal(p.t, "the values by key", ToJSON(Parse(ToJSON(got))), ToJSON(Parse(ToJSON(want))))
	return items
}

func publishesKeepTheirOrderPerKey(t *testing.T, m *Module) {
	a, news := shared.TypeOf(t, m).Fresh(), newTopic(t, shared)
	want := map[string][]any{"a": Numbers(30), "A": Numbers(30), `é/🙂 "*>.`: Numbers(30)}
	var mail []Object
	for i := range 30 {
		for key := range want {
			mail = append(mail, a.Mail("publish", ToJSON(news.body(key, i))))
		}
	}
	a.Send(mail...)
	news.gives(want)
}

func publishedValuesArriveExactly(t *testing.T, m *Module) {
	a, news := shared.TypeOf(t, m).Fresh(), newTopic(t, shared)
	var values []any
	for _, text := range []string{`null`, `false`, `18446744073709551616`, `1.0`, `"é\n\u0000"`, `{"b":[],"a":{}}`} {
		values = append(values, json.RawMessage(text))
		a.Ask("publish", ToJSON(news.body("k", json.RawMessage(text)))).Replies(Count(0))
	}
	a.Ask("publish", ToJSON(news.body("", "no key"))).Replies(Count(0))
	news.gives(map[string][]any{"k": values, "": {"no key"}})
}

func aPublishCommitsWithItsTurn(t *testing.T, m *Module) {
	a, news := shared.TypeOf(t, m).Fresh(), newTopic(t, shared)
	for range 2 {
		a.Ask("publish", ToJSON(news.body("k", "once")), Key("repeated")).Replies(Count(0))
	}
	a.Ask("publish", ToJSON(news.body(strings.Repeat("k", 513), "failed"))).FailsAs(500, "invalid_effect")
	a.Ask("publish", ToJSON(With(news.body("k", "failed"), "topic", news.name+" >"))).FailsAs(500, "invalid_effect")
	a.Ask("publish", ToJSON(news.body("k", "last"))).Is(200)
	news.gives(map[string][]any{"k": {"once", "last"}})
	shared.Get(t, "/v1/topics/"+news.name).Has(`{"messages":2}`)
}

func aDelayedPublishIsNotEarly(t *testing.T, m *Module) {
	a, news := shared.TypeOf(t, m).Fresh(), newTopic(t, shared)
	due := time.Now().Add(300 * time.Millisecond)
	a.Send(
		a.Mail("publish", ToJSON(With(news.body("k", "next year"), "after_ms", 365*24*time.Hour.Milliseconds()))),
		a.Mail("publish", ToJSON(news.body("k", "prompt"))),
		a.Mail("publish", ToJSON(With(news.body("k", "late"), "after_ms", 300))),
	)
	items := news.gives(map[string][]any{"k": {"prompt", "late"}})
	NotBefore(t, time.Now(), due)
	NotBefore(t, items[1].Time, due)
}

// The host alone keeps this promise, so one probe is enough.
func TestEachTurnPublishesOnceThroughACrash(t *testing.T) {
	const turns = 100
	deploy(t, probes[0])
	h := StartHost(t, probes[0])
	k, news := h.TypeOf(t, probes[0]), newTopic(t, h)
	want, halfway := map[string][]any{}, make(chan struct{}, 4)
	answers := make([][]Response, cap(halfway))
	var callers sync.WaitGroup
	for caller := range answers {
		a := k.Fresh()
		want[a.ID] = Numbers(turns)
		callers.Go(func() {
			for i := range turns {
				if i == turns/2 {
					halfway <- struct{}{}
				}
				answers[caller] = append(answers[caller], a.Insist("publish", ToJSON(news.body(a.ID, i)), Key(fmt.Sprint(i))))
			}
		})
	}
	<-halfway
	h.Crash(t)
	callers.Wait()
	for _, r := range slices.Concat(answers...) {
		r.Is(200)
	}
	news.gives(want)
	h.Get(t, "/v1/topics/"+news.name).Has(ToJSON(Object{"messages": len(answers) * turns}))
}
