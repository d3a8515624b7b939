package world

import (
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

type (
	Tally struct{ N int }
	Add   struct{ N int }
	Added Add
	// Await replies once the total is N.
	Await struct{ N int }
	Echo  struct{ Copies int }
	Beat  struct{}
	Crash struct{}
	// Look adds what an endpoint says, and publishes the total.
	Look  struct{ Path string }
	Found struct{ actor.Answer[Add] }
)

var tally = actor.Define("tally",
	actor.Decide(func(s Tally, c Add) actor.Decision {
		if s.N+c.N < 0 {
			return actor.Reject("negative", "too small")
		}
		return actor.Emit(Added(c)).Reply(Tally{s.N + c.N})
	}),
	actor.Decide(func(s Tally, c Await) actor.Decision {
		if s.N != c.N {
			return actor.Stash(time.Hour)
		}
		return actor.Reply(s)
	}),
	actor.Decide(func(_ Tally, c Echo) (d actor.Decision) {
		for range c.Copies {
			d = d.Tell("tally/echo", c)
		}
		return d
	}),
	actor.Decide(func(Tally, Beat) actor.Decision {
		return actor.Accept().StartRepeatingTimer("beat", time.Second, time.Second, Add{1})
	}),
	actor.Decide(func(Tally, Crash) actor.Decision { panic("on purpose") }),
	actor.Decide(func(s Tally, c Look) actor.Decision {
		return actor.Accept().Fetch("shop", actor.Post(c.Path, s), Found{})
	}),
	actor.Decide(func(s Tally, c Found) actor.Decision {
		if !c.OK() {
			return actor.Accept().Publish("totals", "failed", c.Code)
		}
		return actor.Emit(Added(c.Reply)).Publish("totals", "ok", Tally{s.N + c.Reply.N})
	}),
	actor.Index("n"),
	actor.Apply(func(s Tally, e Added) Tally { return Tally{s.N + e.N} }),
	actor.Query("n", func(s Tally) int { return s.N }),
)

func TestAnOutcomeFollowsItsCommandThroughTimeAndRestarts(t *testing.T) {
	w := New(t, tally)
	three, never := w.Ask("tally/a", Await{3}).Pending(), w.Ask("tally/a", Await{9})
	late := w.TellAfter("tally/a", time.Minute, Add{3})
	w.Restart().Advance(time.Minute - time.Millisecond)
	late.Pending()
	w.Advance(time.Millisecond)
	late.Replied(Tally{3})
	w.Advance(72 * time.Hour) // The host forgets finished messages after a day.
	three.Replied(Tally{3})
	never.Rejected("stash_expired")
	if want := time.Date(2030, 1, 4, 0, 1, 0, 0, time.UTC); !w.Now().Equal(want) {
		t.Errorf("it is %v, want %v", w.Now(), want)
	}
}

func TestADayOfTicksIsNotTakenForAnEndlessChain(t *testing.T) {
	w := New(t, tally)
	w.Tell("tally/a", Beat{})
	w.Advance(24*time.Hour).State("tally/a", Tally{86400})
	w.RestartAfter(time.Hour).Query("tally/a", "n", 86401)
	if timers := w.Timers("tally/a"); len(timers) != 1 || timers[0].Due != "2030-01-02T01:00:01.000Z" {
		t.Errorf("the timers are %+v", timers)
	}
}

func TestAnOperatorCanMendThings(t *testing.T) {
	w := New(t).DeployAs("sum", tally).Set("sum", `{"on_failure":"stop"}`)
	crash := w.Tell("sum/a", Crash{})
	debit := w.Tell("sum/a", Add{-1})
	w.Ask("sum/a", Add{1}).Rejected("stopped")
	if m := w.Resume("sum/a").Mailbox("sum/a"); m.Status != "stopped" || m.Depth != 2 || m.Head.Attempts != 2 {
		t.Errorf("the mailbox is %+v", m)
	}
	w.Skip("sum/a")
	crash.Rejected("panic")
	debit.Rejected("negative")
	w.Tell("sum/a", Add{5})
	var state Tally
	w.Redrive(w.DeadLetters()[1]).Events("sum/a", Added{5}, Added{-1}).ReadState("sum/a", &state)
	debit.Replied(state)
}

func TestATestPlaysTheEndpointAndReadsTheTopic(t *testing.T) {
	w := New(t, tally)
	for _, path := range []string{"/slow", "/tea", "/gone", "/odd"} {
		w.Tell("tally/a", Look{path})
	}
	posted := func(path string) Fetch { return w.Fetching("shop", actor.Post(path, Tally{})) }
	tea := posted("/tea")
	w.Respond(tea, 500, nil).Advance(time.Second).Restart().Respond(tea, 200, Add{3}).
		Respond(posted("/gone"), 410, nil).Respond(posted("/odd"), 200, "three").Advance(time.Minute).
		State("tally/a", Tally{3}).
		Published("totals", "ok", Tally{3}).Published("totals", "failed", "http_410", "invalid_reply", "timeout")
	if entries := w.Topic("totals"); len(w.Fetches()) != 0 || entries[3].Time != "2030-01-01T00:00:30.000Z" {
		t.Errorf("the fetches are %+v, and the topic has %+v", w.Fetches(), entries)
	}
}

// spy collects the failures of a test that is meant to fail.
type spy struct {
	testing.TB
	failures strings.Builder
	cleanup  func()
}

func (s *spy) Cleanup(f func())                  { s.cleanup = f }
func (s *spy) Failed() bool                      { return s.failures.Len() > 0 }
func (s *spy) Errorf(format string, args ...any) { fmt.Fprintf(&s.failures, format, args...) }
func (s *spy) Logf(format string, args ...any)   { s.Errorf(format, args...) }

func (s *spy) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	runtime.Goexit()
}

func TestAWrongStoryFailsAndSaysWhy(t *testing.T) {
	for want, story := range map[string]func(*World){
		"tally/echo echo; look for a cycle": func(w *World) { w.Tell("tally/a", Echo{1}) },
		"never come to rest":                func(w *World) { w.Tell("tally/a", Echo{500}) },
		"advance in shorter steps":          func(w *World) { w.Tell("tally/a", Beat{}); w.Advance(1e5 * time.Hour) },
		"cannot go back":                    func(w *World) { w.Advance(-time.Second) },
		"expect it with Rejected":           func(w *World) { w.Ask("tally/a", Add{-1}) },
		"unknown_type":                      func(w *World) { w.Ask("taly/a", Add{1}) },
		"dead letter: tally/a add":          func(w *World) { w.Tell("tally/a", Add{-1}) },
		"is not an address":                 func(w *World) { w.Ask("tally", Add{1}) },
		`want: {"n":2}`:                     func(w *World) { w.Ask("tally/a", Add{1}).Replied(Tally{2}) },
		"waiting for its next_event":        func(w *World) { w.Ask("tally/a", Await{1}).Replied(Tally{1}) },
		"want no outcome yet":               func(w *World) { w.Ask("tally/a", Add{1}).Pending() },
		"want it rejected with code other":  func(w *World) { w.Ask("tally/a", Add{-1}).Rejected("other") },
		"want it rejected with code panic":  func(w *World) { w.Tell("tally/a", Crash{}).Rejected("panic") },
		"has stored no events":              func(w *World) { w.State("tally/a", Tally{}) },
		"query n of tally/a is wrong":       func(w *World) { w.Query("tally/a", "n", 1) },
		"has the wrong events":              func(w *World) { w.Events("tally/a", Added{1}) },
		"must be restart, resume":           func(w *World) { w.Set("tally", `{"on_failure":"shrug"}`) },
		"could leave the endpoint":          func(w *World) { w.Ask("tally/a", Look{"/.."}) },
		`got: [shop POST / {"n":0}]`:        func(w *World) { w.Tell("tally/a", Look{"/"}); w.Fetching("shop", actor.Post("/", nil)) },
		"waits for a response":              func(w *World) { w.Respond(Fetch{}, 200, nil) },
		`wrong values for the key "ok"`:     func(w *World) { w.Published("totals", "ok", 1) },
		"there is no handler":               func(w *World) { w.Deploy(actor.Define("empty")) },
	} {
		s, done := &spy{TB: t}, make(chan struct{})
		w := New(s, tally)
		w.host.MaxWork = 5000
		go func() {
			defer close(done)
			story(w)
		}()
		<-done
		if s.cleanup(); !strings.Contains(s.failures.String(), want) {
			t.Errorf("want a failure that says %q, got:\n%s", want, &s.failures)
		}
	}
}

func TestTheWorldNeedsNoServerOrSandbox(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	if heavy := regexp.MustCompile(`.*(wazero|nats|pebble|fasthttp).*`).Find(out); heavy != nil {
		t.Errorf("every behaviour's tests would compile %s", heavy)
	}
}
