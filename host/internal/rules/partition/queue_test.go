package partition_test

import (
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
)

// A crowd plays callers, and a guest that takes jobs in order, a millisecond at a time.
type crowd struct {
	*rig
	together int  // Of each ask. With none they are tells.
	oneActor bool // Or else each is for a new one.
	closed   bool // Each answer is followed by another ask.

	queue         []*turn.Job
	full          bool
	now           int64
	sent, refused int
}

func (c *crowd) send(n int) {
	for range n {
		if c.sent++; c.full && c.together > 0 {
			c.refused++
			continue
		}
		id := c.sent
		if c.oneActor {
			id = 0
		}
		request := c.tell(id, nil)
		request.Message.Asked, request.Together = c.together > 0, c.together
		c.Submit(request)
		c.queue = append(c.queue, c.TakeJobs()...)
	}
}

// run takes so many arrivals and turns in each second.
func (c *crowd) run(seconds, arrivals, turns int) {
	for ms := range seconds * 1000 {
		c.now++
		c.SetTime(start + c.now)
		due := func(rate int) int { return (ms+1)*rate/1000 - ms*rate/1000 }
		c.Tick()
		c.queue = append(c.queue, c.TakeJobs()...)
		c.send(due(arrivals))
		for range min(due(turns), len(c.queue)) {
			job := c.queue[0]
			job.Outcome = decided()
			c.Finish(job)
			if c.queue = append(c.queue[1:], c.TakeJobs()...); c.closed {
				c.send(1)
			}
		}
	}
}

func newCrowd(t *testing.T) *crowd {
	c := &crowd{rig: newRig(t), together: 1}
	c.Full = func(_ string, full bool) { c.full = full }
	return c
}

func TestWhatIsNotOverloadIsNotRefused(t *testing.T) {
	for name, load := range map[string]func(*crowd){
		"a burst, and a trickle while it drains": func(c *crowd) { c.send(3000); c.run(8, 20, 400) },
		"twice the rate, for two seconds":        func(c *crowd) { c.run(2, 800, 400); c.run(5, 100, 400) },
		"a closed loop of under a second":        func(c *crowd) { c.closed = true; c.send(900); c.run(5, 0, 1000) },
		"a few callers on a starved machine":     func(c *crowd) { c.closed = true; c.send(256); c.run(20, 0, 10) },
		"eight large batches":                    func(c *crowd) { c.closed, c.together = true, 1024; c.send(8192); c.run(5, 0, 400) },
		"a long pause, and catching up":          func(c *crowd) { c.run(1, 200, 400); c.run(10, 200, 0); c.run(8, 200, 1000) },
		"one slow actor":                         func(c *crowd) { c.oneActor = true; c.run(8, 400, 10) },
		"tells":                                  func(c *crowd) { c.together = 0; c.run(8, 800, 400); c.together = 1; c.send(1) },
	} {
		c := newCrowd(t)
		if load(c); c.refused > 0 {
			t.Errorf("%s: %d of %d were refused", name, c.refused, c.sent)
		}
	}
}

func TestAStandingQueueIsHeldToItsLimitUntilTheFloodEnds(t *testing.T) {
	for name, tc := range map[string]struct{ together, turns, limit int }{
		"a second's work": {1, 400, 400},
		"a few callers":   {1, 100, 256},
		"small batches":   {2, 200, 512},
	} {
		c := newCrowd(t)
		c.together = tc.together
		c.run(12, 2*tc.turns, tc.turns)
		before := c.refused
		c.run(2, 2*tc.turns, tc.turns)
		if refused := c.refused - before; refused != 2*tc.turns || c.sent-c.refused-14*tc.turns != tc.limit {
			t.Errorf("%s: %d were refused and %d wait; want %d and %d", name, refused, c.sent-c.refused-14*tc.turns, 2*tc.turns, tc.limit)
		}
		c.run(3, 0, tc.turns)
		before = c.refused
		if c.send(4 * tc.limit); c.refused > before {
			t.Errorf("%s: a burst after the flood was refused", name)
		}
	}
}

func TestReadsDoNotShutTheDoor(t *testing.T) {
	c := newCrowd(t)
	for i := range 300 {
		c.Read(&partition.Read{Ticket: partition.Ticket{Together: 1}, Actor: actor(1000 + i), Query: "total"})
	}
	if reads := len(c.TakeJobs()); reads != 300 {
		t.Fatalf("%d reads have begun", reads)
	}
	if c.send(1); len(c.queue) != 1 {
		t.Error("an ask waits for them at the door")
	}
}

func TestAnErasureDismissesTheCallersAtTheDoor(t *testing.T) {
	c := newCrowd(t)
	c.send(256)
	late := c.tell(999, nil)
	late.Message.Asked, late.Together = true, 1
	c.Submit(late)
	c.Erase(actor(999))
	c.run(1, 0, 1000)
	if late.Problem == nil || late.Problem.Code != "erased" || c.state.Actor(actor(999)) != nil {
		t.Errorf("the caller hears %v, and the actor's row is %v", late.Problem, c.state.Actor(actor(999)))
	}
}

func TestACrowdWaitsAtTheDoorAndEntersInOrder(t *testing.T) {
	c := newCrowd(t)
	c.send(3000)
	if len(c.queue) != 256 || c.state.Actor(actor(257)) != nil {
		t.Fatalf("%d jobs are out; want 256, and no row for the others", len(c.queue))
	}
	for id := 1; id <= 3000; id++ {
		job := c.queue[0]
		if job.Actor != actor(id) || len(c.queue) > 256 {
			t.Fatalf("turn %d is for %s, with %d out", id, job.Actor, len(c.queue))
		}
		job.Outcome = decided()
		c.Finish(job)
		c.queue = append(c.queue[1:], c.TakeJobs()...)
	}
}

func TestJobsThatNeverEndDoNotKeepTheDoorShut(t *testing.T) {
	c := newCrowd(t)
	c.send(600)
	for _, want := range []int{256, 88} {
		var jobs []*turn.Job
		for began := c.Now(); len(jobs) == 0 && c.Now() < began+250; jobs = c.TakeJobs() {
			c.SetTime(max(c.NextTick(), c.Now()+1))
			c.Tick()
			c.save()
		}
		if len(jobs) != want {
			t.Fatalf("%d more jobs are out; want %d", len(jobs), want)
		}
	}
	c.queue = nil
	if c.send(1); len(c.queue) != 1 {
		t.Error("a lone ask has to wait")
	}
}

func TestAnAskThatTimesOutAtTheDoorIsKeptOnce(t *testing.T) {
	c := newCrowd(t)
	c.send(256)
	late := c.tell("late", nil)
	late.Message.Asked, late.Together = true, 1
	c.Submit(late)
	c.Abandon(late)
	if late.Problem == nil || late.Problem.Code != "timeout" {
		t.Fatalf("it gets %v", late.Problem)
	}
	c.run(1, 0, 10)
	if a := c.state.Actor(actor("late")); a == nil || a.Mailbox.Count != 1 {
		t.Errorf("its actor is %+v; want one message waiting", a)
	}
}
