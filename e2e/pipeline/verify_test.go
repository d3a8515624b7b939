package pipeline

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// event is as a sink gets it.
type event struct {
	ID, Type, Key, Name string
	Seq                 int
	Data                json.RawMessage
}

func (e event) actor() string { return e.Type + "/" + e.Key }

// arrivals is what one sink has got, without the repeats, which it counts.
type arrivals struct {
	mu                sync.Mutex
	seen              map[string]bool
	first             []event
	repeats, shippedN int
}

func (a *arrivals) add(events ...event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.seen == nil {
		a.seen = map[string]bool{}
	}
	for _, e := range events {
		if a.seen[e.ID] {
			a.repeats++
			continue
		}
		if a.seen[e.ID], a.first = true, append(a.first, e); e.Name == "shipped" {
			a.shippedN++
		}
	}
}

func (a *arrivals) shipped() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.shippedN
}

func (a *arrivals) events() (_ []event, repeats int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.first), a.repeats
}

// histories is each actor's events.
type histories map[string][]Event

func (h histories) count() (n int) {
	for _, events := range h {
		n += len(events)
	}
	return n
}

// verify ends the load. Each input must have had its effect once, and each sink must have every actor's events in order.
func (r *rig) verify() {
	t := r.t
	r.load.finish()
	orders := r.load.orders()
	r.awaitShipped("the webhook, at the end", r.atWebhook.shipped, orders)
	for _, path := range r.paths {
		reaches(t, r.live(), path, caughtUp)
	}
	r.live().Insist(t, "GET", "/v1/dead-letters", "").Has(`{"items":[]}`)
	want := histories{}
	r.expectOrders(want, orders)
	r.expectStock(want, orders)

	for name, sink := range map[string]*arrivals{"Kafka": &r.inKafka, "the webhook": &r.atWebhook} {
		Eventually(t, func() error {
			got, _ := sink.events()
			return Unless(len(got) >= want.count(), "%s has %d events, want %d", name, len(got), want.count())
		})
		got, repeats := sink.events()
		want.equal(t, name, got)
		t.Logf("%s has the %d events of %d orders, and %d repeats", name, len(got), orders, repeats)
	}
	rows, err := query[event](r, "select to_json(log) from log order by position")
	Check(t, err)
	want.equal(t, "PostgreSQL", rows)
	Equal(t, "shipped orders in the read model", r.shippedInPostgres(), orders)
}

// all is [List] for a cluster, which may refuse a page while a partition moves.
func all[T any](r *rig, path string) (items []T) {
	r.t.Helper()
	for options := []Option{Param("limit", "1000")}; ; {
		page := Decode[struct {
			Items []T
			Next  *string
		}](r.live().Insist(r.t, "GET", path, "", options...).Is(200))
		if items = append(items, page.Items...); page.Next == nil {
			return items
		}
		options = append(options[:1], Param("cursor", *page.Next))
	}
}

// expectOrders knows each history beforehand. A command that came twice would have been rejected, as a dead letter.
func (r *rig) expectOrders(want histories, orders int) {
	for n := range orders {
		want["order/"+orderID(n)] = []Event{
			{Seq: 1, Name: "created", Data: []byte(createOf(n))}, {Seq: 2, Name: "paid", Data: []byte(payOf(n))}, {Seq: 3, Name: "shipped", Data: []byte("{}")},
		}
	}
	actors := all[struct {
		ID         string
		Seq, Depth int
	}](r, "/v1/actors/order")
	Equal(r.t, "orders", len(actors), orders)
	for _, a := range actors {
		Equal(r.t, "the events and mail of "+a.ID, []int{a.Seq, a.Depth}, []int{len(want["order/"+a.ID]), 0})
	}
}

// expectStock takes each history from the host, once it has checked it against the inputs.
func (r *rig) expectStock(want histories, orders int) {
	for product := range products {
		var deliveries, ids []string
		for n := product; n < orders; n += products {
			deliveries, ids = append(deliveries, fmt.Sprint("d", n)), append(ids, orderID(n))
		}
		history, got := all[Event](r, "/v1/actors/stock/"+skuOf(product)+"/events"), map[string][]string{}
		for _, e := range history {
			var about struct{ Delivery, Order string }
			Check(r.t, json.Unmarshal(e.Data, &about))
			got[e.Name] = append(got[e.Name], about.Delivery+about.Order)
		}
		Equal(r.t, "the deliveries of "+skuOf(product), got["received"], deliveries)
		Equal(r.t, "the allocations of "+skuOf(product), got["allocated"], got["requested"])
		Equal(r.t, "the requests for "+skuOf(product), slices.Sorted(slices.Values(got["requested"])), slices.Sorted(slices.Values(ids)))
		want["stock/"+skuOf(product)] = history
	}
}

func (h histories) equal(t *testing.T, sink string, got []event) {
	t.Helper()
	had := map[string]int{}
	for _, e := range got {
		history, n := h[e.actor()], had[e.actor()]
		if n >= len(history) || e.Seq != history[n].Seq || e.Name != history[n].Name || !SameJSON(string(e.Data), string(history[n].Data)) {
			t.Fatalf("%s got event %d of %s, %s %s, after %d of its %d", sink, e.Seq, e.actor(), e.Name, e.Data, n, len(history))
		}
		had[e.actor()]++
	}
	Equal(t, "the events in "+sink, len(got), h.count())
}
