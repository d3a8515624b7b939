package events

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestAMessageComesAsItWasPublishedAndCanBeLookedUp(t *testing.T) {
	Parallel(t)
	o, before := newTopic(t, shared), time.Now()
	o.get().Replies(ToJSON(Object{"topic": o.name, "messages": 0, "bytes": 0, "max_age": "168h", "max_bytes": nil}))
	const key, data = "a/ü \"<&>\\\n\x00+%", `{"big":12345678901234567890123,"exact":1.10,"text":"\u00e9\n"}`
	id := Decode[Letter](o.post(key, data).Is(202)).MessageID
	shared.Type(t, "").Message(id).Get().Has(ToJSON(Object{"type": "topic:" + o.name, "id": key, "status": "done"}))
	o.get().Has(ToJSON(Object{"messages": 1, "bytes": len(key) + len(data)}))

	got := o.subscribe(`{}`).drain(1)[0]
	NotBefore(t, got.Time, before)
	Equal(t, "the entry", got, item{ID: id, Key: key, Name: o.name, Data: []byte(data), Time: got.Time, Receipt: got.Receipt})
}

func TestAnyJSONIsAMessage(t *testing.T) {
	Parallel(t)
	o, values := newTopic(t, shared), `null false 0 "" [] {}`
	for v := range strings.FieldsSeq(values) {
		o.post("", v).Is(202)
		o.batch(`{"data":` + v + `}`).Is(202)
	}
	are(t, o.subscribe(`{}`).drain(12), `null null false false 0 0 "" "" [] [] {} {}`)
}

func TestEachKeyKeepsItsOrderWhoeverPublishes(t *testing.T) {
	Parallel(t)
	h := splitHost(t, probe)
	o, a := newTopic(t, h), h.TypeOf(t, probe).Actor("writer")
	const keys, each = 9, 30
	var writers sync.WaitGroup
	for k := range keys {
		writers.Go(func() {
			for key, n := fmt.Sprint("k", k), 0; n < each; n++ {
				var r Response
				switch data := (Object{"value": n}); {
				case k%3 == 0:
					r = a.Ask("publish", ToJSON(Object{"topic": o.name, "key": key, "value": data}))
				case n%2 == 0:
					r = o.post(key, ToJSON(data))
				default:
					r = o.batch(Lines(Object{"key": key, "data": data}))
				}
				if r.Status/100 != 2 {
					t.Error(r)
				}
			}
		})
	}
	writers.Wait()
	inOrder(t, o.subscribe(`{}`).drain(keys*each), keys, 0, each)
}

func TestAnIdempotencyKeyIsTheTopics(t *testing.T) {
	Parallel(t)
	for name, h := range map[string]*Host{"one partition": shared, "three": splitHost(t)} {
		t.Run(name, func(t *testing.T) {
			o := newTopic(t, h)
			for n := range 12 { // Enough for the keys to fall in each partition.
				once, key := Key(fmt.Sprint("once ", n)), fmt.Sprint("k", n)
				first := o.publish(key, Object{"value": 0}, once)
				Equal(t, "a repeat's id", o.publish(key, Object{"value": 0}, once).ID, first.ID)
				o.post(key, ` { "value" : 0 } `, once).Is(202)
				o.post(key, Value(1), once).FailsAs(409, "key_reused")
				o.post(key, Value(0), once, Param("delay", "1h")).FailsAs(409, "key_reused")
				o.post("other "+key, Value(0), once).FailsAs(409, "key_reused")
				o.post("", Value(0), once).FailsAs(409, "key_reused")
				o.batch(rounds(1, 0, 1), once).FailsAs(409, "key_reused")
			}
			newTopic(t, h).publish("k0", "another topic's", Key("once 0"))
			inOrder(t, o.subscribe(`{}`).drain(12), 12, 0, 1)
		})
	}
}

func TestARefusedPublishLeavesItsIdempotencyKeyFree(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	o.post("a", `{`, Key("k")).Is(400)
	o.post("a", `1`, Key("k"), Prepare, Param("check", "endpoint:nowhere")).Fails(404, "nowhere")
	o.batch(`{"data":1}`+"\n{", Key("k")).Is(400)
	o.publish("b", 2, Key("k"))
	are(t, o.subscribe(`{}`).drain(1), "b=2")
}

func TestOneOfManyRacingRequestsWinsAnIdempotencyKey(t *testing.T) {
	Parallel(t)
	o, statuses := newTopic(t, splitHost(t)), make([]int, 16)
	var racers sync.WaitGroup
	for n := range statuses {
		racers.Go(func() { statuses[n] = o.post(fmt.Sprint("k", n), "1", Key("once")).Status })
	}
	racers.Wait()
	slices.Sort(statuses)
	Equal(t, "statuses", statuses, append([]int{202}, slices.Repeat([]int{409}, 15)...))
	o.holds(1)
}

func TestARepeatedBatchIsPublishedOnce(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	const keys, each = 100, 200 // More than is stored in one step.
	var senders sync.WaitGroup
	for range 3 {
		senders.Go(func() { o.batch(rounds(keys, 0, each), Key("k")) })
	}
	senders.Wait()
	o.batch(rounds(keys, 0, each), Key("k")).Is(202).Has(Count(keys * each))
	o.batch(rounds(keys, 1, each), Key("k")).FailsAs(409, "key_reused")
	inOrder(t, o.subscribe(`{}`).drain(keys*each), keys, 0, each)
}

func TestEqualLinesAndBatchesWithNoKeyAreAllPublished(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	for range 2 {
		o.batch(strings.Repeat(`{"key":"a","data":1}`+"\n", 3)).Has(Count(3))
	}
	ids := map[string]bool{}
	for _, i := range o.subscribe(`{}`).drain(6) {
		ids[i.ID] = true
	}
	Equal(t, "different ids", len(ids), 6)
}

func TestAnIdempotencyKeyIsFreeAgainAfterItsRetention(t *testing.T) {
	Parallel(t)
	h := NewHost(t)
	h.Args = append(h.Args, "--key-retention", "1s")
	h.Start(t)
	o := newTopic(t, h)
	o.publish("a", 1, Key("single"))
	o.batch(`{"key":"a","data":2}`, Key("batch")).Is(202)
	Eventually(t, func() error { return o.post("a", "3", Key("single")).Lacks(`{}`) })
	Eventually(t, func() error { return o.batch(`{"key":"a","data":4}`, Key("batch")).Lacks(Count(1)) })
	are(t, o.subscribe(`{}`).drain(4), "a=1 a=2 a=3 a=4")
}

func TestADelayedMessageIsPublishedWhenDueUnlessCancelled(t *testing.T) {
	Parallel(t)
	o, due := newTopic(t, shared), time.Now().Add(300*time.Millisecond)
	s := o.subscribe(`{}`)
	far := o.publish("a", "far", Param("delay", "1h"))
	far.Is("scheduled")
	o.holds(0)
	s.lags(0)
	o.publish("a", "now")
	o.publish("a", "at", Param("at", due.Format(time.RFC3339Nano)))
	delayed := o.publish("a", "delayed", Param("delay", "301ms"))
	shared.TypeOf(t, probe).Fresh().Ask("publish", ToJSON(Object{"topic": o.name, "key": "a", "value": "actor's", "after_ms": 302})).Is(200)
	far.Cancel().Is(204)
	for _, i := range are(t, s.drain(4), `a="now" a="at" a="delayed" a="actor's"`)[1:] {
		NotBefore(t, i.Time, due)
	}
	far.Is("cancelled")
	delayed.Is("done")
	delayed.Cancel().Is(409)
}

func TestAPreparedMessageWaitsForItsCommit(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{}`)
	kept, dropped, later := o.publish("a", "kept", Prepare), o.publish("", "dropped", Prepare), o.publish("a", "later", Prepare, Param("delay", "1h"))
	kept.Is("prepared")
	o.publish("a", "plain")
	are(t, s.drain(1), `a="plain"`)
	for range 2 {
		kept.Commit().Is(204)
		dropped.Cancel().Is(204)
		later.Commit().Is(204)
	}
	dropped.Commit().Is(409)
	later.Is("scheduled")
	Equal(t, "its id", are(t, s.drain(1), `a="kept"`)[0].ID, kept.ID)
}

func TestAPreparedMessageIsCheckedBack(t *testing.T) {
	Parallel(t)
	h := splitHost(t, probe)
	o, soon := newTopic(t, h), Param("check_after", "20ms")
	var question atomic.Value
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		question.Store(string(body))
		_, _ = io.WriteString(w, `{"decision":"commit"}`)
	}))
	defer shop.Close()
	h.Do(t, "PUT", "/v1/endpoints/shop", ToJSON(Object{"url": shop.URL})).Is(200)
	m := o.publish("a", "endpoint", Prepare, soon, Param("check", "endpoint:shop"))
	m.Becomes("done")
	Mentions(t, question.Load().(string), m.ID, o.name)

	for _, decision := range []string{"commit", "cancel"} {
		h.TypeOf(t, probe).Actor(decision).Append(decision)
	}
	for _, key := range []string{"a", ""} {
		o.publish(key, "cancel", Prepare, soon, Param("check", "actor:probe/cancel/check_back")).Becomes("cancelled")
		o.publish(key, "commit", Prepare, soon, Param("check", "actor:probe/commit/check_back")).Becomes("done")
	}
	o.holds(3)

	undecided := o.publish("a", "undecided", Prepare, Param("check_after", "1ms"))
	Equal(t, "the dead letter", awaitLetters(t, h.Type(t, "topic:"+o.name), 1)[0].MessageID, undecided.ID)
	undecided.Redrive().Is(202)
	are(t, o.subscribe(`{"filter":{"keys":["a"]}}`).drain(3), `a="endpoint" a="commit" a="undecided"`)
}

func TestATopicsKeysAreNoActors(t *testing.T) {
	Parallel(t)
	h := StartHost(t)
	o := newTopic(t, h)
	o.publish("a", 1, Key("k"))
	o.publish("b", 1, Param("delay", "1h"))
	h.Get(t, "/v1/cluster").Has(`{"partitions":[{"actors":0}]}`)
	h.Get(t, "/v1/actors/topic:"+o.name).Is(404)
	h.Type(t, "topic:"+o.name).Actor("a").Ask("publish", "1", Async).Is(404)
	o.holds(1)
}

func TestThousandsOfTopicsAreListedAndTrimmed(t *testing.T) {
	Parallel(t)
	h := splitHost(t, probe)
	const topics = 3000
	var batch []Object
	var want []string
	for n := range topics {
		want = append(want, fmt.Sprintf("t%04d", n))
		for _, key := range []string{"a", "b"} {
			batch = append(batch, h.TypeOf(t, probe).Actor(fmt.Sprint(n%50)).Mail("publish", ToJSON(Object{"topic": want[n], "key": key, "value": 1})))
		}
	}
	Equal(t, "statuses", Statuses(h.InsistOnBatch(t, batch)), slices.Repeat([]int{200}, len(batch)))
	Eventually(t, func() error {
		var whole []string
		for _, o := range List[Object](t, h, "/v1/topics", 700) {
			if o["messages"] == 2.0 && o["bytes"] == 4.0 {
				whole = append(whole, o["topic"].(string))
			}
		}
		return Unless(slices.Equal(whole, want), "%d topics are listed whole", len(whole))
	})
	last := topic{source{t, h, "topic", want[topics-1]}}
	last.subscribe(`{}`).drain(2)
	last.set(`{"max_age":"1ms"}`).Is(200)
	last.comesTo(0)
}
