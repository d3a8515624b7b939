package events

import (
	"fmt"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func appendsTo(k ActorType) string {
	return ToJSON(Object{"sink": Object{"actor": Object{"type": k.Name, "command": "append"}}})
}

// logRounds expects that each of so many probes has appended the numbers below n, once and in order.
func logRounds(k ActorType, keys, n int) {
	for key := range keys {
		k.Actor(fmt.Sprint("k", key)).Logs(Numbers(n)...)
	}
}

// pipeline leads from a topic to probes, from their events to other probes, and from theirs to consumers.
type pipeline struct {
	in            topic
	first, second ActorType
	out           subscription
}

func newPipeline(t *testing.T, h *Host) pipeline {
	t.Helper()
	p := pipeline{in: newTopic(t, h), first: h.TypeOf(t, probe), second: h.Type(t, "second")}
	h.Insist(t, "PUT", "/v1/types/second/module", string(probe.Wasm)).Has(`{}`)
	p.in.subscribe(appendsTo(p.first))
	eventsOf(t, p.first).subscribe(appendsTo(p.second))
	p.out = eventsOf(t, p.second).subscribe(`{"sink":{"pull":{"lease":"1s"}},` + patient + `}`)
	return p
}

func (p pipeline) hasDelivered(c *crew, keys, n int) {
	p.in.t.Helper()
	p.in.holds(keys * n)
	logRounds(p.first, keys, n)
	logRounds(p.second, keys, n)
	inOrder(p.in.t, c.finish(p.out), keys, 0, n)
}

func TestActorSinksTellEachEntryOnceThroughKillsAndSplits(t *testing.T) {
	Parallel(t)
	h := NewHost(t)
	h.Args = append(h.Args, "--checkpoint-after", "16KiB")
	h.Start(t)
	h.Deploy(t, probe.Name, probe.Wasm)
	p, random := newPipeline(t, h), Random(t)
	const keys = 20
	c, stop := startCrew(p.out, 4, []*Host{h}, alwaysAck), p.in.feed(keys, h)
	for round := range 6 {
		c.awaitProgress(t)
		if round%3 == 1 {
			h.Split(t, 1+round/3)
		}
		time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond)
		if h.Kill(t); round%2 == 1 {
			h.LoseState(t)
		}
		h.Start(t)
	}
	p.hasDelivered(c, keys, stop())
}

func TestAnActorSinkCanBePausedFilteredAndRewound(t *testing.T) {
	Parallel(t)
	o, a := newTopic(t, shared), shared.TypeOf(t, probe).Fresh()
	s := o.subscribe(ToJSON(With(Parse(appendsTo(a.ActorType)).(Object), "filter", Object{"data": Object{"value": []int{1, 3}}})))
	s.do("pull", "").FailsAs(409, "not_pull")
	o.publish(a.ID, Object{"value": 1})
	a.Logs(1)
	s.do("pause", "").Is(204)
	o.publish(a.ID, Object{"value": 2})
	o.publish(a.ID, Object{"value": 3})
	a.Append("while paused")
	s.lags(1)
	s.do("resume", "").Is(204)
	a.Logs(1, "while paused", 3)
	s.rewind("start")
	a.Logs(1, "while paused", 3, 1, 3)
	s.lags(0)
}

func TestAnEntryThatNoActorTakesIsADeadLetter(t *testing.T) {
	Parallel(t)
	o, k := newTopic(t, shared), shared.OwnType(t, probe, `{"retry_after":[]}`)
	s := o.subscribe(appendsTo(k))
	o.publish("", Object{"value": 0})
	o.publish("a", Object{"valu": 1})
	o.publish("a", Object{"value": 2})
	k.Actor("a").Logs(2)
	Mentions(t, awaitLetters(t, k, 1)[0].Error.Detail, "valu")
	Equal(t, "the code", awaitLetters(t, s.letters(), 1)[0].Error.Code, "no_key")
	s.lags(0)
}

func TestAnotherSinkGoesOnFromWhatWasAcknowledged(t *testing.T) {
	Parallel(t)
	o, k := newTopic(t, shared), shared.OwnType(t, probe, `{}`)
	s := o.subscribe(`{}`)
	o.fill(1, 0, 4)
	held := s.pull()
	s.ack(held[0], held[2])
	s.put(appendsTo(k)).Is(200)
	k.Actor("k0").Logs(1, 3)
	s.put(`{}`).Is(200)
	o.fill(1, 4, 5)
	inOrder(t, s.drain(1), 1, 4, 5)
}
