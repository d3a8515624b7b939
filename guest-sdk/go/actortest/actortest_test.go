package actortest_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest"
)

type (
	State struct {
		List   []int
		shared []int
		extra  any
	}
	Add     struct{ N int }
	Added   Add
	Cheat   struct{}
	Aliased struct{}
	Boxed   struct{}
	Share   struct{}
	Sender  struct{ Type string }
	Shared  struct{ actor.Answer[struct{}] }
)

var behaviour = actor.Define("list",
	actor.Initial(State{List: []int{0}}),
	actor.Decide(func(_ State, c Add) actor.Decision {
		if c.N < 0 {
			return actor.Reject("negative", "too small")
		}
		return actor.Emit(Added(c)).TellAfter("list/other", time.Second, c).Reply(c)
	}),
	actor.Decide(func(s State, _ Cheat) actor.Decision { s.List[0]++; return actor.Accept() }),
	actor.Decide(func(s State, _ Share) actor.Decision {
		return actor.Accept().Publish("lists", "a", s.List).Fetch("store", actor.Post("/lists", nil), Shared{})
	}),
	actor.Decide(func(_ State, c Shared) actor.Decision { return actor.Accept().Tell("list/log", Sender{c.From.Type()}) }),
	actor.Query("cheat", func(s State) int { s.List[0]++; return 0 }),
	actor.Apply(func(s State, e Added) State { s.List[0] += e.N; return s }),
	actor.Apply(func(s State, _ Aliased) State { s.shared = s.List; return s }),
	actor.Apply(func(s State, _ Boxed) State { s.extra = Add{}; return s }),
)

// spy collects the failures of a test that is meant to fail.
type spy struct {
	testing.TB
	failures strings.Builder
	cleanups []func()
}

func (s *spy) Cleanup(f func())                  { s.cleanups = append(s.cleanups, f) }
func (s *spy) Errorf(format string, args ...any) { fmt.Fprintf(&s.failures, format, args...) }
func (s *spy) Fatalf(format string, args ...any) { s.Errorf(format, args...); runtime.Goexit() }

func (s *spy) run(story func(*actortest.Scenario)) string {
	done := make(chan struct{})
	go func() {
		defer close(done)
		story(actortest.Given(s, behaviour))
		for _, f := range s.cleanups {
			f()
		}
	}()
	<-done
	return s.failures.String()
}

func TestAFailureSaysWhatWentWrong(t *testing.T) {
	type scenario = *actortest.Scenario
	for _, tc := range []struct {
		want  string
		story func(scenario)
	}{
		{"wrong events\n got: added {\"n\":1}\nwant: none", func(s scenario) { s.When(Add{1}).Then() }},
		{"got: {\"n\":1}\nwant: {\"n\":2}", func(s scenario) { s.When(Add{1}).Replied(Add{2}) }},
		{"got: tell list/other add {\"n\":1} after 1s\nwant: stop", func(s scenario) { s.When(Add{1}).Stopped() }},
		{"lacks an effect", func(s scenario) {
			s.When(Add{1}).ToldAfter("list/other", time.Second, Add{1}).ToldAfter("list/other", time.Second, Add{1})
		}},
		{`want: publish lists [0] with key "b"`, func(s scenario) { s.When(Share{}).Published("lists", "b", []int{0}) }},
		{`want: publish lists [0] with key "a" after 1s`, func(s scenario) { s.When(Share{}).PublishedAfter("lists", "a", time.Second, []int{0}) }},
		{"fetch store POST /lists, then shared {}\nwant: fetch store POST /lists {}, then", func(s scenario) {
			s.When(Share{}).Fetched("store", actor.Post("/lists", struct{}{}), Shared{})
		}},
		{"had other effects", func(s scenario) { s.When(Add{1}).NothingElse() }},
		{"did not log", func(s scenario) { s.When(Add{1}).Logged("hello") }},
		{"was accepted\nwant it rejected", func(s scenario) { s.When(Add{1}).Rejected("negative") }},
		{"want it rejected with code other", func(s scenario) { s.When(Add{-1}).Rejected("other") }},
		{"negative: too small\nwant it accepted", func(s scenario) { s.When(Add{-1}) }},
		{"want it accepted", func(s scenario) { s.When(Add{-1}).When(Add{-1}).Rejected("negative") }},
		{"the state is wrong", func(s scenario) { s.State(State{}) }},
		{"command cheat changed the state", func(s scenario) { s.When(Cheat{}) }},
		{"query cheat changed the state", func(s scenario) { s.Query("cheat", 0) }},
	} {
		if got := (&spy{TB: t}).run(tc.story); !strings.Contains(got, tc.want) {
			t.Errorf("got failure %q, want it to say %q", got, tc.want)
		}
	}
}

func TestAFetchComesBackFromItsEndpoint(t *testing.T) {
	actortest.Given(t, behaviour).
		WhenFetched("store", Shared{}, struct{}{}).Told("list/log", Sender{"endpoint:store"}).
		WhenFetchFailed("store", Shared{}, "timeout", "").Told("list/log", Sender{"endpoint:store"})
}

func TestAStateMustSurviveSnapshots(t *testing.T) {
	for want, events := range map[string][]any{
		"restored from snapshots": {Aliased{}, Added{1}},
		"a snapshot cannot keep":  {Boxed{}},
	} {
		s := &spy{TB: t}
		if got := s.run(func(*actortest.Scenario) { actortest.Given(s, behaviour, events...) }); !strings.Contains(got, want) {
			t.Errorf("got failure %q, want it to say %q", got, want)
		}
	}
}
