package events

import (
	"fmt"
	"net/url"
	"slices"
	"sync"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func add(a Actor, by int) Response { return a.Ask("add", ToJSON(Object{"by": by})) }

// counters makes so many, each at its number modulo 3, plus one. It returns the ids of those at 1.
func counters(t *testing.T, k ActorType, n int) (ones []string) {
	t.Helper()
	var batch []Object
	for i := range n {
		id := fmt.Sprintf("c%05d", i)
		if batch = append(batch, With(k.Actor(id).Mail("add", ToJSON(Object{"by": i%3 + 1})), "idempotency_key", "first")); i%3 == 0 {
			ones = append(ones, id)
		}
	}
	Equal(t, "statuses", Statuses(k.Host.InsistOnBatch(t, batch)), slices.Repeat([]int{200}, n))
	return ones
}

func TestASearchSeesEveryTurnBeforeIt(t *testing.T) {
	Parallel(t)
	k := splitHost(t).OwnType(t, counter, `{"indexes":["value"]}`)
	finds(t, k, "where.value=0")
	var callers sync.WaitGroup
	for n := 1; n <= 4; n++ {
		callers.Go(func() {
			t.Run(fmt.Sprint(n), func(t *testing.T) {
				a := k.Host.Type(t, k.Name).Fresh()
				add(a, 1000*n).Is(200)
				for value := 1000*n + 1; value < 1000*n+25; value++ {
					add(a, 1).Is(200)
					finds(t, k, fmt.Sprint("where.value=", value), a.ID)
					finds(t, k, fmt.Sprint("where.value=", value-1))
				}
			})
		})
	}
	callers.Wait()
}

func TestActorsAreFoundByNestedFieldsArraysAndSeveralAtOnce(t *testing.T) {
	Parallel(t)
	k := shared.OwnType(t, probe, `{"indexes":["log.customer","log.status","log.address.city","log.tags","log.n"]}`)
	const odd = "a&b=c +%/ü\x00"
	for id, value := range map[string]string{
		"a": `{"customer":"c1","status":"paid","address":{"city":"Köln"},"tags":["x","y","x"],"n":5}`,
		"b": `{"customer":"c1","status":"new","address":[{"city":"Oslo"},{"city":"Köln"}],"tags":["y"],"n":5.0}`,
		"c": `{"customer":"c2","status":"paid","address":"Köln","tags":[],"n":9007199254740993}`,
		"d": `{"customer":"","status":null,"tags":true,"n":-1.5}`,
		"e": ToJSON(Object{"customer": odd, "status": Object{"status": "paid"}}),
	} {
		k.Actor(id).Ask("append", `{"value":`+value+`}`).Is(200)
	}
	k.Actor("no events").Ask("echo", Value(1), Key("k")).Is(200)
	for query, ids := range map[string][]string{
		"where.log.customer=c1":                       {"a", "b"},
		"where.log.customer=c":                        nil,
		"where.log.customer=C1":                       nil,
		"where.log.customer=":                         {"d"},
		"where.log.customer=" + url.QueryEscape(odd):  {"e"},
		"where.log.status=paid":                       {"a", "c"},
		"where.log.status=c1":                         nil,
		"where.log.status=null":                       {"d"},
		"where.log.customer=c1&where.log.status=paid": {"a"},
		"where.log.customer=c2&where.log.status=new":  nil,
		"where.log.address.city=K%C3%B6ln":            {"a", "b"},
		"where.log.tags=y":                            {"a", "b"},
		"where.log.tags=y&where.log.tags=x":           {"a"},
		"where.log.tags=true":                         {"d"},
		"where.log.n=5":                               {"a", "b"},
		"where.log.n=-1.5":                            {"d"},
		"where.log.n=9007199254740993":                {"c"},
		"where.log.n=9007199254740992":                nil,
	} {
		finds(t, k, query, ids...)
	}
	shared.Get(t, "/v1/types/"+k.Name+"/count").Replies(Count(5))
	k.Actor("a").Ask("stop", "").Is(200)
	k.Actor("a").Reaches("/mailbox", `{"status":"stopped"}`)
	k.Set(`{"indexes":["log.customer","log.address"]}`)
	finds(t, k, "where.log.address=K%C3%B6ln", "c")
	finds(t, k, "where.log.customer=c1", "a", "b")
}

func TestANumberIsFoundAsItsStateShowsIt(t *testing.T) {
	Parallel(t)
	k := shared.OwnType(t, probe, `{"indexes":["log"]}`)
	for _, number := range []string{"19.90", "5.0", "1e-07", "1e+21"} {
		k.Actor(number).Ask("append", `{"value":`+number+`}`).Is(200)
		Mentions(t, k.Actor(number).Get("").Body, "["+number+"]")
		finds(t, k, "where.log="+url.QueryEscape(number), number)
	}
}

func TestALongArrayIsFoundByItsLastElement(t *testing.T) {
	Parallel(t)
	k := shared.OwnType(t, probe, `{"indexes":["log"]}`)
	k.Actor("a").Append(append(slices.Repeat([]any{"same"}, 2000), Numbers(1000)...))
	finds(t, k, "where.log=999", "a")
}

func TestANewIndexIsFilledWhileItsActorsChangeAndItsPartitionSplits(t *testing.T) {
	Parallel(t)
	h := StartHost(t, counter)
	k := h.TypeOf(t, counter)
	ones := counters(t, k, 7500) // More at each value than one step of a search looks at.
	h.Get(t, "/v1/actors/counter?where.value=1").FailsAs(400, "not_indexed")
	k.Set(`{"indexes":["value"]}`)
	if r := h.Get(t, "/v1/types/counter/count?where.value=1"); r.Status != 200 {
		r.FailsAs(503, "index_filling")
	} else {
		r.Replies(Count(len(ones)))
	}
	Equal(t, "ids", found(t, k, "where.value=1", 1000), ones)

	k.Set(`{"indexes":["other"]}`)
	h.Get(t, "/v1/actors/counter?where.value=1").FailsAs(400, "not_indexed")
	finds(t, k, "where.other=1")
	add(k.Actor(ones[0]), 10).Is(200)
	k.Set(`{"indexes":["other","value"]}`)
	h.Get(t, "/v1/actors/counter?where.other=1") // Which starts the filling.
	for _, id := range ones[1:20] {
		add(k.Actor(id), 10).Is(200)
	}
	h.Split(t, 1)
	finds(t, k, "where.value=11", ones[:20]...)
	Equal(t, "ids", found(t, k, "where.value=1&where.value=1", 700), ones[20:])
	h.Get(t, "/v1/types/counter/count").Replies(Count(7500))
}

func TestAnIndexThatComesBackHasMissedNothing(t *testing.T) {
	Parallel(t)
	k := shared.OwnType(t, counter, `{}`)
	for value := 1; value <= 3; value++ {
		add(k.Actor("a"), 1).Is(200)
		k.Set(`{"indexes":["value"]}`)
		finds(t, k, fmt.Sprint("where.value=", value), "a")
		finds(t, k, fmt.Sprint("where.value=", value-1))
		if k.Set(`{"indexes":[]}`); value == 2 {
			awaitRetention(t, shared) // Time enough for its rows to go.
		}
		shared.Get(t, "/v1/types/"+k.Name+"/count?where.value=1").FailsAs(400, "not_indexed")
	}
}

func TestAnIndexFollowsARedeploy(t *testing.T) {
	Parallel(t)
	k := shared.OwnType(t, counter, `{"indexes":["value"]}`)
	add(k.Actor("a"), 1).Is(200)
	add(k.Actor("b"), 2).Is(200)
	finds(t, k, "where.value=2", "b")
	k.Deploy(doubler.Wasm)
	k.Actor("a").Get("").Has(`{"state":{"value":2}}`)
	Eventually(t, func() error {
		return shared.Get(t, "/v1/actors/"+k.Name+"?where.value=2").Lacks(`{"items":[{"id":"a"}]}`)
	})
	finds(t, k, "where.value=4", "b")
	finds(t, k, "where.value=1")
}

func TestAnActorThatCouldNotBeReadIsFoundOnceItCan(t *testing.T) {
	Parallel(t)
	k := shared.OwnType(t, probe, `{}`)
	a := k.Actor("a")
	a.Append(append(Numbers(900), slices.Repeat([]any{Object{"padding": true}}, 30_000)...))
	k.Set(`{"fuel":1000000,"indexes":["log"]}`)
	a.Get("").Is(500)
	shared.Get(t, "/v1/types/"+k.Name+"/count?where.log=1")
	k.Set(`{"fuel":10000000000}`)
	a.Get("").Is(200)
	Eventually(t, func() error { return shared.Get(t, "/v1/types/"+k.Name+"/count?where.log=1").Lacks(Count(1)) })
}
