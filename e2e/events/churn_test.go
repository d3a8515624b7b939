package events

import (
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// Retention is at the cursor's heels, while late receipts, dead letters and redrives leave holes in it.
func TestNothingIsLostWhileEverythingHappensAtOnce(t *testing.T) {
	Parallel(t)
	h := NewHost(t)
	h.Args = append(h.Args, "--checkpoint-after", "16KiB")
	h.Start(t)
	o, random := newTopic(t, h), Random(t)
	o.set(`{"max_bytes":1}`).Is(200)
	crews := map[subscription]*crew{}
	for _, ordered := range []bool{true, false} {
		s := o.subscribe(ToJSON(Object{"retry_after": []string{"5ms"}, "sink": Object{"pull": Object{"lease": "30ms", "ordered": ordered}}}))
		dice := []*rand.Rand{Fork(random), Fork(random), Fork(random), Fork(random)}
		crews[s] = startCrew(s, len(dice), []*Host{h}, func(n int, _ []item) string {
			time.Sleep(time.Duration(dice[n].IntN(8)/7*40) * time.Millisecond)
			return []string{"drop", "nack", "ack", "ack", "ack", "ack"}[dice[n].IntN(6)]
		})
	}
	redrive := func() { h.Insist(t, "POST", "/v1/dead-letters/redrive", "").Is(200) }
	const keys = 12
	stop, partitions := o.feed(keys, h), 1
	for range 8 {
		for s, c := range crews {
			c.awaitProgress(t)
			s.do("pause", "").Is(204)
			redrive()
			s.do("resume", "").Is(204)
		}
		switch random.IntN(3) {
		case 0:
			h.Crash(t)
		case 1:
			replay(t, h)
		default:
			h.Split(t, partitions)
			partitions++
		}
	}
	published := keys * stop()
	for s, c := range crews {
		Eventually(t, func() error {
			redrive()
			return Unless(c.count() == published, "%d of %d entries were worked on; %s", c.count(), published, s.get())
		})
	}
	for s := range crews {
		Eventually(t, func() error { redrive(); return s.get().Lacks(`{"lag":0}`) })
	}
	o.comesTo(0)
}
