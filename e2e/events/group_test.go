package events

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestMoreConsumersThanPartitionsWorkAtOnceAndKeepEachKeysOrder(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{"sink":{"pull":{"lease":"10m"}}}`)
	const consumers, keys, each = 8, 60, 20
	o.fill(keys, 0, 1)
	var first [consumers]sync.Once
	var holding sync.WaitGroup
	holding.Add(consumers)
	all := make(chan struct{})
	go func() { holding.Wait(); close(all) }()
	c := startCrew(s, consumers, []*Host{shared}, func(n int, items []item) string {
		if len(items) > 0 {
			first[n].Do(holding.Done)
			select {
			case <-all:
			case <-time.After(Patience):
				t.Error("some consumers got nothing while the others held their entries")
			}
		}
		return "ack"
	})
	for n := 1; n < each; n++ {
		o.fill(keys, n, n+1)
	}
	inOrder(t, c.finish(s), keys, 0, each)
	Equal(t, "repeats", c.repeats, 0)
}

func TestOrderOutlastsConsumersThatFailOrDie(t *testing.T) {
	Parallel(t)
	h := splitHost(t)
	o := newTopic(t, h)
	s := o.subscribe(`{"sink":{"pull":{"lease":"100ms"}},` + patient + `}`)
	dice, r := make([]*rand.Rand, 8), Random(t)
	for n := range dice {
		dice[n] = Fork(r)
	}
	c := startCrew(s, len(dice), []*Host{h}, func(n int, _ []item) string {
		return []string{"drop", "nack", "nack", "ack", "ack", "ack", "ack", "ack"}[dice[n].IntN(8)]
	})
	for n := 0; n < 40; n += 4 {
		o.fill(25, n, n+4)
	}
	inOrder(t, c.finish(s), 25, 0, 40)
}

func TestAKeyIsWithOneConsumerAtATime(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{}`)
	for n, key := range []string{"a", "a", "a", "b", "", ""} {
		o.publish(key, n)
	}
	held := are(t, s.pull(most(2)), "a=0 a=1")
	are(t, s.pull(most(2)), "b=3 4")
	are(t, s.pull(), "5")
	s.ack(held[1])
	are(t, s.pull(), "")
	s.ack(held[0])
	are(t, s.pull(), "a=2")
}

func TestAnUnorderedGroupSharesOneKey(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{"sink":{"pull":{"ordered":false}},"retry_after":["1h"]}`)
	for n := range 4 {
		o.publish("a", n)
	}
	first, second := are(t, s.pull(most(2)), "a=0 a=1"), are(t, s.pull(most(1)), "a=2")
	s.nack(first[0])
	s.extend("1m", first[1]).Is(204)
	s.ack(first[1], second[0])
	s.ack(are(t, s.pull(), "a=3")...)
	s.lags(1)
}

func TestADeadConsumersEntriesMoveOnAndEndAsDeadLetters(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{"retry_after":["1h"],"sink":{"pull":{"lease":"200ms"}}}`)
	o.publish("a", 1)
	o.publish("a", 2)
	begun := time.Now()
	first := are(t, s.pull(), "a=1 a=2")
	again := are(t, s.await(), "a=1 a=2")
	NotBefore(t, time.Now(), begun.Add(199*time.Millisecond))
	Equal(t, "its id", again[0].ID, first[0].ID)
	s.ack(are(t, s.await(), "a=2")...)
	letter := awaitLetters(t, s.letters(), 1)[0]
	Equal(t, "the dead letter", fmt.Sprint(letter.ID, " ", letter.Attempts, " ", letter.Error.Code), "a 2 lease_expired")
	s.get().Has(`{"lag":0,"status":"running"}`)
}

func TestOneSlowKeyHoldsUpNoOther(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{}`)
	const behind = 50_000
	o.fill(1, 0, behind)
	slow := s.pull(most(1), lease("10m"))
	for n := range 3 {
		o.publish("quick", n)
		s.ack(are(t, s.await(most(1)), fmt.Sprint("quick=", n))...)
	}
	s.lags(behind)
	s.ack(slow...)
	inOrder(t, s.drain(behind-1), 1, 1, behind)
}

func TestANackClimbsTheLadderToADeadLetterThatCanBeRedriven(t *testing.T) {
	Parallel(t)
	o, k := newTopic(t, shared), shared.OwnType(t, probe, `{}`)
	for n := range 2 {
		o.publish("a", Object{"value": n})
		k.Actor("a").Append(n)
	}
	for _, from := range []source{o.source, eventsOf(t, k)} {
		s, other := from.subscribe(`{"retry_after":["50ms","150ms"]}`), from.subscribe(`{}`)
		taken := s.pull()
		original := taken[0]
		for _, step := range []time.Duration{50, 150} {
			begun := time.Now()
			s.nack(taken[0])
			s.get().Has(`{"status":"failing","error":"out of paper","lag":2}`)
			taken = are(t, s.await(), `a={"value":0} a={"value":1}`)
			NotBefore(t, time.Now(), begun.Add((step-1)*time.Millisecond))
		}
		s.nack(taken...)
		are(t, s.drain(1), `a={"value":1}`)
		s.get().Has(`{"status":"running"}`)

		m := s.letters().Message(awaitLetters(t, s.letters(), 1)[0].MessageID)
		m.Get().Has(ToJSON(Object{
			"id": "a", "command": original.Name, "attempts": 3, "error": Object{"detail": "out of paper"},
			"body": Object{"id": original.ID, "key": "a", "data": original.Data},
		}))
		m.Redrive().Is(202)
		back := s.drain(1)[0]
		back.Receipt = original.Receipt
		Equal(t, "the redriven entry", back, original)
		awaitLetters(t, s.letters(), 0)
		other.lags(2)
		other.drain(2)
		s.rewind("start")
		s.drain(2)
	}
	o.holds(2)
}

func TestAnyEntryComesBackWholeFromADeadLetter(t *testing.T) {
	Parallel(t)
	h := splitHost(t)
	o := newTopic(t, h)
	s := o.subscribe(`{"retry_after":[]}`)
	want := map[string]string{
		"": "1", "null": "null", "é\"\n": `{"a":` + "\r\n" + `1.10}`, strings.Repeat("k", 512): "[]",
		"deep": nested(256), "large": textOf(1 << 20),
	}
	for key, data := range want {
		o.post(key, data).Is(202)
	}
	s.nack(s.pull()...)
	for _, letter := range awaitLetters(t, s.letters(), len(want)) {
		s.letters().Message(letter.MessageID).Is("dead")
	}
	h.Do(t, "POST", "/v1/dead-letters/redrive", "", Param("type", s.letters().Name)).Is(200)
	got := map[string]string{}
	for _, i := range s.drain(len(want)) {
		got[i.Key] = string(i.Data)
	}
	Equal(t, "the entries", got, want)
}

func TestADeletedSubscriptionsDeadLetterIsKeptButNotRedriven(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{"retry_after":[]}`)
	o.publish("a", 1)
	s.nack(s.pull()...)
	m := s.letters().Message(awaitLetters(t, s.letters(), 1)[0].MessageID)
	s.remove()
	m.Redrive().Fails(409, s.name, "deleted")
	shared.Do(t, "POST", "/v1/dead-letters/redrive", "", Param("type", s.letters().Name))
	m.Is("dead")
	s.put(`{"from":"now"}`).Is(201)
	m.Redrive().Is(202)
	are(t, s.drain(1), "a=1")
}

func TestExtendMovesTheEndOfALease(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{}`)
	o.publish("a", 1)
	held := s.pull(lease("100ms"))
	s.extend("1h", held...).Is(204)
	are(t, s.pull(Param("wait", "300ms")), "")
	waiting := s.awaitLater()
	s.extend("1ms", held...).Is(204)
	next := are(t, itemsOf(waiting()), "a=1")
	s.extend("1h", held...).FailsAs(409, "lease_ended")
	s.ack(next...)
	s.extend("1h", next...).FailsAs(409, "lease_ended")
}

func TestALateAckCountsAndALateNackDoesNot(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{"retry_after":["1h"]}`)
	o.publish("a", 1)
	late := s.pull(lease("1ms"))
	held := are(t, s.await(), "a=1")
	o.publish("a", 2)
	s.nack(late...)
	s.extend("1m", held...).Is(204)
	s.ack(late[0], late[0])
	s.lags(1)
	are(t, s.pull(), "") // The second consumer may still be at work on the key.
	s.nack(held...)
	are(t, s.drain(1), "a=2")
	s.ack(late[0], held[0])
	s.get().Has(`{"lag":0,"status":"running"}`)
	awaitLetters(t, s.letters(), 0)
}

func TestAnAckAfterANackEndsTheKeysRest(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{"retry_after":["1h"]}`)
	o.publish("a", 1)
	held := s.pull()
	s.nack(held...)
	s.ack(held...)
	o.publish("a", 2)
	s.get().Has(`{"lag":1,"status":"running"}`)
	are(t, s.pull(), "a=2")
}

func TestAReceiptFromElsewhereOrBeforeARewindDoesNothing(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s, other := o.subscribe(`{"retry_after":[]}`), o.subscribe(`{}`)
	o.publish("a", 1)
	stale := append(s.pull(), other.pull()...)
	s.rewind("start")
	held := are(t, s.pull(), "a=1")
	s.ack(stale...)
	s.nack(stale...)
	s.extend("1m", stale...).FailsAs(409, "lease_ended")
	s.lags(1)
	other.lags(1)
	s.extend("1m", held...).Is(204)
}

func TestALongPollIsWoken(t *testing.T) {
	Parallel(t)
	h := splitHost(t, probe)
	publish := func(o topic) { o.publish("a", 1) }
	for name, prepare := range map[string]func(topic, subscription) (wake func()){
		"a publish": func(o topic, _ subscription) func() { return func() { publish(o) } },
		"a batch":   func(o topic, _ subscription) func() { return func() { o.batch(`{"key":"a","data":1}`).Is(202) } },
		"a delay":   func(o topic, _ subscription) func() { return func() { o.publish("a", 1, Param("delay", "50ms")) } },
		"an actor": func(o topic, _ subscription) func() {
			return func() {
				h.TypeOf(o.t, probe).Fresh().Ask("publish", ToJSON(Object{"topic": o.name, "key": "a", "value": 1})).Is(200)
			}
		},
		"an ack that frees the key": func(o topic, s subscription) func() {
			o.publish("a", 0)
			held := s.pull()
			publish(o)
			return func() { s.ack(held...) }
		},
		"a nack": func(o topic, s subscription) func() {
			publish(o)
			held := s.pull()
			return func() { s.nack(held...) }
		},
		"a rewind": func(o topic, s subscription) func() {
			publish(o)
			s.drain(1)
			return func() { s.rewind("start") }
		},
		"a redrive": func(o topic, s subscription) func() {
			publish(o)
			s.nack(s.pull()...)
			s.nack(s.await()...)
			m := s.letters().Message(awaitLetters(o.t, s.letters(), 1)[0].MessageID)
			return func() { m.Redrive().Is(202) }
		},
		"a publish after a split": func(o topic, _ subscription) func() { return func() { h.Split(o.t, 3); publish(o) } },
	} {
		t.Run(name, func(t *testing.T) {
			o := newTopic(t, h)
			s := o.subscribe(`{"retry_after":["10ms"]}`)
			wake := prepare(o, s)
			waiting := s.awaitLater()
			wake()
			are(t, itemsOf(waiting()), "a=1")
		})
	}
}

func TestEveryWaitingConsumerGetsItsTurn(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{}`)
	waiting := []func() Response{s.awaitLater(most(1)), s.awaitLater(most(1)), s.awaitLater(most(1))}
	o.publish("first", 0)
	o.fill(2, 0, 1)
	for _, answer := range waiting {
		Equal(t, "entries", len(itemsOf(answer())), 1)
	}
}

func TestAConsumerThatHangsUpGetsNoLease(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{}`)
	ctx, hangUp := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer hangUp()
	r := shared.Do(t, "POST", s.path()+"/pull?wait=1m&lease=1h", "", Until(ctx))
	Check(t, Unless(errors.Is(r.Err, context.DeadlineExceeded), "%s\nwant no answer", r))
	o.publish("a", 1, Param("delay", "1s")).Becomes("done") // By then the host has noticed.
	are(t, s.pull(), "a=1")
}

func TestAWaitingConsumerDoesNotHoldUpAShutdown(t *testing.T) {
	Parallel(t)
	h := StartHost(t)
	s := newTopic(t, h).subscribe(`{}`)
	answer := make(chan Response)
	go func() { answer <- h.Do(t, "POST", s.path()+"/pull?wait=5m", "") }()
	s.pull(Param("wait", "200ms"))
	h.Terminate(t)
	if r := <-answer; !Unsettled(r.Status) {
		are(t, itemsOf(r), "")
	}
}

func TestLargeEntriesComeAFewAtATime(t *testing.T) {
	Parallel(t)
	o := newTopic(t, shared)
	s := o.subscribe(`{}`)
	o.batch(strings.Repeat(`{"data":`+textOf(1<<20)+"}\n", 14)).Has(Count(14))
	first := s.pull()
	Check(t, Unless(0 < len(first) && len(first) < 14, "one pull gave %d MiB", len(first)))
	s.ack(first...)
	s.drain(14 - len(first))
}
