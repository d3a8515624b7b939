package events

import (
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestRetentionKeepsWhatASubscriptionHasYetToDeliver(t *testing.T) {
	Parallel(t)
	for _, limit := range []string{`{"max_age":"1ms"}`, `{"max_bytes":1}`} {
		t.Run(limit, func(t *testing.T) {
			t.Parallel()
			o := newTopic(t, shared)
			quick, slow, paused := o.subscribe(`{}`), o.subscribe(`{}`), o.subscribe(`{}`)
			paused.do("pause", "").Is(204)
			o.set(limit).Has(limit)
			o.fill(10, 0, 100)
			quick.drain(1000)
			slow.ack(slow.pull(most(300))...)
			held := slow.pull(most(10))
			slow.ack(held[1:]...)
			awaitRetention(t, shared)
			o.holds(1000)

			paused.remove()
			o.comesTo(700) // The first that is leased holds those after it.
			slow.ack(held[0])
			o.comesTo(690)
			quick.rewind("start")
			quick.lags(690)
			inOrder(t, slow.drain(690), 10, 31, 100)
			inOrder(t, quick.drain(690), 10, 31, 100)
			o.comesTo(0)
			o.get().Has(`{"bytes":0}`)
			o.fill(10, 100, 101)
			inOrder(t, slow.drain(10), 10, 100, 101)
		})
	}
}

func TestRetentionBySizeKeepsTheNewest(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	o.fill(1, 100, 1000)
	size := len("k0") + len(Value(100))
	o.set(ToJSON(Object{"max_bytes": 50*size + size/2})).Is(200)
	o.comesTo(50)
	o.get().Has(ToJSON(Object{"bytes": 50 * size}))
	inOrder(t, o.subscribe(`{}`).drain(50), 1, 950, 1000)
}

func TestATopicsSettingsAreMergedAndTakenBack(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	o.set(`{"max_age":"72h"}`).Has(`{"max_age":"72h","max_bytes":null}`)
	o.set(`{"max_bytes":"10GiB"}`).Has(`{"max_age":"72h","max_bytes":10737418240}`)
	o.set(`{"max_age":null,"max_bytes":1e9}`).Has(`{"max_age":"168h","max_bytes":1000000000}`)
	o.set(`{"max_bytes":null}`).Has(`{"max_age":"168h","max_bytes":null}`)
	o.publish("a", 1)
	awaitRetention(t, shared)
	o.holds(1)
}

func TestADeadLetterOutlastsItsMessagesRetention(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{"retry_after":[]}`)
	o.set(`{"max_age":"1ms"}`).Is(200)
	o.publish("a", 1)
	s.nack(s.pull()...)
	o.comesTo(0)
	s.letters().Message(awaitLetters(t, s.letters(), 1)[0].MessageID).Redrive().Is(202)
	awaitRetention(t, shared)
	o.holds(0)
	are(t, s.drain(1), "a=1")
}

func TestAfterASplitRetentionDropsWhatHasBeenDelivered(t *testing.T) {
	Parallel(t)
	h := StartHost(t)
	o := newTopic(t, h)
	s := o.subscribe(`{}`)
	o.set(`{"max_age":"1ms"}`).Is(200)
	o.fill(20, 0, 5)
	held := s.pull()
	h.Split(t, 1)
	awaitRetention(t, h)
	o.holds(100)
	s.ack(held...)
	s.lags(0)
	are(t, s.pull(), "")
	o.comesTo(0)
	o.get().Has(`{"bytes":0}`)
}
