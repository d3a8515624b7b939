package sim

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

// The one behaviour does random things, and writes in an event what it saw and
// did, so that the oracle knows what the host then owes it.

// The commands. A tag names one send, timer or watch in the whole run.
type (
	Work struct {
		Tag    string
		Depth  int    // How many more turns may follow from this one.
		Amount int64  // Money that it carries.
		Pad    string `json:",omitempty"`
	}
	Peek struct{ Tag string } // Replies, and stores no event.
	Tick struct {
		Tag, Timer string
		Depth      int
	}
	Answered struct {
		actor.Answer[Sight]
		Tag   string
		Depth int
	}
	Ended struct {
		actor.Ended
		Tag string
	}
	Failed struct{ actor.ChildFailed }
	Check  struct{ MessageID string }
)

// The events.
type (
	Did struct {
		Tag, Message string
		Saw          Sight
		Now          int64
		Amount       int64
		Code         string // Of the answer that it got,
		Heard        Sight  // or the reply.
		Acts         []Act
		Notes        int // How many Noted follow in this turn.
	}
	Noted  struct{ Pad string }
	Poison struct{}
)

// Act is one effect.
type Act struct {
	Kind         string
	Tag          string        `json:",omitempty"`
	To           actor.Address `json:",omitempty"`
	Name         string        `json:",omitempty"` // Of a timer, or the id of a message to reply to.
	Delay, Every int64         `json:",omitempty"`
	Amount       int64         `json:",omitempty"`
}

// Sight sums up a history. It is every reply, and the detail of every rejection.
type Sight struct {
	Seq, Digest uint64
	Balance     int64
}

type Agent struct {
	Sight
	owed []string // The messages whose replies it has put off.
}

func (s Sight) after(text string, money int64) Sight {
	return Sight{s.Seq + 1, s.Digest*31 + xxhash.Sum64String(text), s.Balance + money}
}

func (a Agent) did(e Did) Agent {
	money := e.Amount
	for _, act := range e.Acts {
		switch money -= act.Amount; act.Kind {
		case "defer":
			a.owed = append(a.owed, e.Message)
		case "reply", "refuse":
			a.owed = a.owed[1:]
		}
	}
	a.Sight = a.after(e.Message+e.Tag, money)
	return a
}

func (a Agent) noted(Noted) Agent { return Agent{a.after("", 0), a.owed} }

// temper is what the agents of one run tend to do.
type temper struct {
	cast           []actor.Address
	moods, acts    choices[string]
	calm           bool // They only finish what has begun.
	snapshotsCarry bool
}

const cronEvery = 2000 // What cronLine means, in milliseconds.
const cronLine = "*/2 * * * * *"

func newTemper(r *rand.Rand, cast []actor.Address) *temper {
	t := &temper{cast: cast, snapshotsCarry: r.IntN(2) == 0}
	t.moods.add(40, "accept")
	for _, mood := range []string{"reject", "stash", "panic", "poison", "misuse"} {
		t.moods.add(some(r, 2), mood)
	}
	t.acts.add(6, "tell")
	for _, act := range []string{"pay", "later", "ask", "timer", "repeat", "cancel", "defer", "reply", "refuse"} {
		t.acts.add(some(r, 6), act)
	}
	for _, act := range []string{"cron", "spawn", "direct", "watch", "unwatch", "misfit"} {
		t.acts.add(some(r, 2), act)
	}
	t.acts.add(some(r, 1), "stop")
	if r.IntN(4) == 0 { // Rings can form only while few actors have parents.
		t.acts.add(20, "spawn")
	}
	return t
}

func (t *temper) behaviour() *actor.Behaviour {
	parts := []actor.Part{
		actor.DecideWith(func(a Agent, ctx *actor.Context, c Work) actor.Decision {
			return t.decide(a, ctx, Did{Tag: c.Tag, Amount: c.Amount}, c.Depth)
		}),
		actor.DecideWith(func(a Agent, ctx *actor.Context, c Tick) actor.Decision {
			did := Did{Tag: c.Tag}
			if t.calm || ctx.Rand().IntN(6) == 0 {
				did.Acts = []Act{{Kind: "cancel", Name: c.Timer}}
			}
			return t.decide(a, ctx, did, c.Depth)
		}).Private(),
		actor.DecideWith(func(a Agent, ctx *actor.Context, c Answered) actor.Decision {
			return t.decide(a, ctx, Did{Tag: c.Tag, Code: c.Code, Heard: c.Reply}, c.Depth)
		}),
		actor.DecideWith(func(a Agent, ctx *actor.Context, c Ended) actor.Decision {
			return t.decide(a, ctx, Did{Tag: c.Tag}, 0)
		}),
		actor.DecideWith(func(a Agent, ctx *actor.Context, c Failed) actor.Decision {
			return t.decide(a, ctx, Did{Acts: []Act{{Kind: "direct", To: c.Child}}}, 0)
		}),
		actor.Decide(func(a Agent, _ Peek) actor.Decision { return actor.Reply(a.Sight) }),
		actor.DecideWith(func(_ Agent, ctx *actor.Context, _ Check) actor.Decision {
			return actor.Reply(actor.JSON(pick(ctx.Rand(), verdicts)))
		}).AllowUnknownFields(),
		actor.Apply(Agent.did), actor.Apply(Agent.noted),
		actor.Apply(func(Agent, Poison) Agent { panic("poisoned") }),
		actor.Query("sight", func(a Agent) Sight { return a.Sight }),
		actor.RetryAfter(5*time.Millisecond, 200*time.Millisecond, 3*time.Second),
	}
	if t.snapshotsCarry {
		parts = append(parts, actor.SnapshotVersion("1"))
	}
	return actor.Define("agent", parts...)
}

const (
	sayCommit = `{"decision":"commit"}`
	sayCancel = `{"decision":"cancel"}`
)

var verdicts = []string{sayCommit, sayCancel, `{}`, `{}`}

func (t *temper) decide(a Agent, ctx *actor.Context, did Did, depth int) actor.Decision {
	r, mood := ctx.Rand(), "accept"
	if !t.calm {
		mood = t.moods.pick(r)
	}
	switch mood {
	case "reject":
		return actor.Reject("no", fmt.Sprint(a.Sight))
	case "stash":
		return actor.Stash(ms(span(r)))
	case "panic":
		panic("on purpose")
	}
	did.Message, did.Saw, did.Now = ctx.MessageID(), a.Sight, ctx.Now().UnixMilli()
	if depth > 0 && !t.calm {
		did.Acts = append(did.Acts, t.plan(a, ctx)...)
		did.Notes = max(r.IntN(8)-5, 0)
	}
	d := actor.Emit(did)
	for range did.Notes {
		d = d.Emit(Noted{strings.Repeat("n", r.IntN(6000))}) // Weight, which brings on snapshots.
	}
	deferred := false
	for _, act := range did.Acts {
		d, deferred = act.on(d, r, a.Sight, depth-1), deferred || act.Kind == "defer"
	}
	switch mood {
	case "poison":
		d = d.Emit(Poison{})
	case "misuse":
		d = d.StartCronTimer("t0", "no such line", "", Tick{})
	}
	if deferred {
		return d
	}
	return d.Reply(a.Sight)
}

func (t *temper) plan(a Agent, ctx *actor.Context) (acts []Act) {
	r, deferred := ctx.Rand(), false
	for i := range r.IntN(4) {
		act := Act{Kind: t.acts.pick(r), Tag: fmt.Sprintf("%s#%d.%d", ctx.Self(), a.Seq, i), To: pick(r, t.cast)}
		switch act.Kind {
		case "pay":
			act.Amount = r.Int64N(a.Balance + 1)
			a.Balance -= act.Amount
		case "later", "ask":
			act.Delay = span(r)
		case "timer", "repeat", "cron", "cancel":
			act.Name, act.Delay = fmt.Sprint("t", r.IntN(2)), span(r)-1
			if act.Kind == "repeat" {
				act.Every = 20 + span(r)
			}
		case "defer":
			if deferred {
				continue
			}
			act.Delay, deferred = span(r), true
		case "reply", "refuse":
			if len(a.owed) == 0 {
				continue
			}
			act.Name, a.owed = a.owed[0], a.owed[1:]
		case "spawn":
			if act.To == ctx.Self() {
				continue
			}
		}
		acts = append(acts, act)
	}
	return acts
}

func (act Act) on(d actor.Decision, r *rand.Rand, saw Sight, depth int) actor.Decision {
	work, tick := Work{Tag: act.Tag, Depth: depth, Amount: act.Amount}, Tick{act.Tag, act.Name, depth}
	switch act.Kind {
	case "tell", "pay", "later":
		return d.TellAfter(act.To, ms(act.Delay), work)
	case "misfit":
		return d.Tell(act.To, actor.Named("work", Peek{act.Tag}))
	case "ask":
		return d.AskWithin(act.To, ms(act.Delay), work, Answered{Tag: act.Tag, Depth: depth})
	case "timer":
		return d.StartTimer(act.Name, ms(act.Delay), tick)
	case "repeat":
		return d.StartRepeatingTimer(act.Name, ms(act.Delay), ms(act.Every), tick)
	case "cron":
		return d.StartCronTimer(act.Name, cronLine, "", tick)
	case "cancel":
		return d.CancelTimer(act.Name)
	case "defer":
		return d.DeferReply(ms(act.Delay))
	case "reply":
		return d.ReplyTo(act.Name, saw)
	case "refuse":
		return d.RejectTo(act.Name, "no", fmt.Sprint(saw))
	case "spawn":
		return d.Spawn(act.To, nil, Failed{})
	case "direct":
		return d.Direct(act.To, pick(r, []actor.Directive{actor.Restart, actor.Resume, actor.Stop, actor.Escalate}))
	case "watch":
		return d.Watch(act.To, Ended{Tag: act.Tag})
	case "unwatch":
		return d.Unwatch(act.To)
	}
	return d.Stop()
}
