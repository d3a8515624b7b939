package actor_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest"
)

type (
	State struct{ Notes map[string]int }
	Do    struct{}
	Note  struct {
		Text string
		Qty  int8 `json:",omitempty"`
	}
	Noted   Note
	Renamed struct{}
	Scored  struct {
		actor.Answer[Note]
		Tag string
	}
	Gone struct{ actor.Ended }
	Hurt struct{ actor.ChildFailed }
)

func (Renamed) WireName() string { return "v2.renamed" }

func accept[C any](State, C) actor.Decision { return actor.Accept() }

func (s State) noted(e Noted) State {
	if s.Notes[e.Text]++; e.Text == "poison" {
		panic(errors.New("poisoned"))
	}
	return s
}

// doing is a behaviour whose command Do is decided by f.
func doing(f func(*actor.Context) actor.Decision) *actor.Behaviour {
	return actor.Define("thing",
		actor.Initial(State{Notes: map[string]int{}}),
		actor.DecideWith(func(_ State, ctx *actor.Context, _ Do) actor.Decision { return f(ctx) }),
		actor.Decide(func(_ State, c Note) actor.Decision { return actor.Emit(Noted(c)).Reply(c) }).Alias("jot"),
		actor.Apply(State.noted).Alias("jotted"),
		actor.Decide(func(_ State, c Scored) actor.Decision { return actor.Reply([]any{c.Tag, c.From, c.Reply.Text, c.Code}) }),
		actor.Decide(accept[Renamed]).AllowUnknownFields(), actor.Decide(accept[Gone]),
		actor.Decide(func(_ State, c Hurt) actor.Decision { return actor.Reply([]any{c.Child, c.Code, c.Detail}) }),
		actor.QueryWith("count", func(s State, ctx *actor.Context, a Note) []any { return []any{ctx.Self(), s.Notes[a.Text]} }),
	)
}

func deciding(d actor.Decision) *actor.Behaviour {
	return doing(func(*actor.Context) actor.Decision { return d })
}

func loaded(b *actor.Behaviour) *actor.Guest {
	g := b.NewGuest()
	g.Do(&abi.Op{Kind: abi.OpLoad})
	return g
}

func wantResult(t *testing.T, got abi.Result, status abi.Status, text string) {
	t.Helper()
	if said := got.Detail + string(got.Data); got.Status != status || !strings.Contains(said, text) {
		t.Errorf("got status %d with %q, want %d with %q", got.Status, said, status, text)
	}
}

func TestEveryEffectReachesTheHostInOrder(t *testing.T) {
	d := actor.Emit(Noted{Text: "n"}).Reply(1).
		Tell("a/b/c", Renamed{}).TellAfter("a/b", time.Microsecond, actor.Named("x", nil)).
		AskWithin("a/b", time.Second, Do{}, Scored{Tag: "t"}).
		StartTimer("once", -time.Second, Do{}).StartRepeatingTimer("often", time.Second, time.Minute, Do{}).
		StartCronTimer("daily", "0 9 * * *", "UTC", Do{}).CancelTimer("once").
		ReplyTo("m1", true).ReplyTo("m2", nil).RejectTo("m3", "no", "never").
		Spawn("a/b", Do{}, Hurt{}).Spawn("a/b", nil, nil).Direct("a/b", actor.Resume).
		Watch("a/b", Gone{}).Unwatch("a/b").Stop().
		Publish("news", "k", Note{Text: "n"}).PublishAfter("news", "", time.Second, nil).
		Fetch("bank", actor.Get("/rates"), Scored{}).FetchWithin("bank", time.Second, actor.Post("", 1), Scored{Tag: "t"})
	to, empty := abi.Address{Type: "a", ID: "b"}, []byte("{}")
	want := abi.Result{Status: abi.StatusOK, Data: []byte("1"), Effects: []abi.Effect{
		{Kind: abi.EffectEmit, Name: "noted", Data: []byte(`{"text":"n"}`)},
		{Kind: abi.EffectTell, To: abi.Address{Type: "a", ID: "b/c"}, Name: "v2.renamed", Data: empty},
		{Kind: abi.EffectTell, To: to, Name: "x", Data: empty, Delay: 1},
		{Kind: abi.EffectAsk, To: to, Name: "do", Data: empty, Delay: 1000, Then: "scored", ThenData: []byte(`{"tag":"t"}`)},
		{Kind: abi.EffectStartTimer, Key: "once", Name: "do", Data: empty},
		{Kind: abi.EffectStartTimer, Key: "often", Name: "do", Data: empty, Delay: 1000, Every: 60_000},
		{Kind: abi.EffectStartTimer, Key: "daily", Name: "do", Data: empty, Cron: "0 9 * * *", Zone: "UTC"},
		{Kind: abi.EffectCancelTimer, Key: "once"},
		{Kind: abi.EffectReply, Key: "m1", Data: []byte("true")},
		{Kind: abi.EffectReply, Key: "m2"},
		{Kind: abi.EffectReply, Key: "m3", Code: "no", Detail: "never"},
		{Kind: abi.EffectSpawn, To: to, Then: "hurt", ThenData: empty},
		{Kind: abi.EffectTell, To: to, Name: "do", Data: empty},
		{Kind: abi.EffectSpawn, To: to},
		{Kind: abi.EffectDirect, To: to, Directive: abi.Resume},
		{Kind: abi.EffectWatch, To: to, Then: "gone", ThenData: empty},
		{Kind: abi.EffectUnwatch, To: to},
		{Kind: abi.EffectStop},
		{Kind: abi.EffectPublish, Name: "news", Key: "k", Data: []byte(`{"text":"n"}`)},
		{Kind: abi.EffectPublish, Name: "news", Data: []byte("null"), Delay: 1000},
		{Kind: abi.EffectFetch, Key: "bank", Name: "GET /rates", Then: "scored", ThenData: []byte(`{"tag":""}`)},
		{Kind: abi.EffectFetch, Key: "bank", Name: "POST ", Data: []byte("1"), Delay: 1000, Then: "scored", ThenData: []byte(`{"tag":"t"}`)},
	}}
	g := loaded(deciding(d))
	got := g.Do(&abi.Op{Kind: abi.OpDecide, Name: "do"})
	wantResult(t, g.Do(&abi.Op{Kind: abi.OpState}), abi.StatusOK, `{"notes":{}}`) // Deciding does not apply.
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestADecisionCanBeExtendedTwoWays(t *testing.T) {
	base := actor.Emit(Noted{})
	left, right := base.Stop(), base.DeferReply(time.Hour)
	actortest.Given(t, deciding(left)).When(Do{}).Then(Noted{}).Stopped().NothingElse()
	actortest.Given(t, deciding(right)).When(Do{}).Then(Noted{}).DeferredReply(time.Hour).NothingElse()
}

func TestAWrongDecisionFailsTheTurnAndSaysWhy(t *testing.T) {
	flood := actor.Accept()
	for range abi.MaxEffects + 1 {
		flood = flood.Stop()
	}
	for problem, d := range map[string]actor.Decision{
		`"note" is emitted but never applied`: actor.Emit(Note{}),
		"nil is not a message":                actor.Emit(nil),
		"has no wire name":                    actor.Accept().Tell("a/b", struct{}{}),
		"nothing can be chained":              actor.Reject("no", "").Stop(),
		"has no expiry":                       actor.Stash(0),
		"has no code":                         actor.Reject("", "why"),
		"so nothing can be chained":           actor.Reject("no", "").Reply(1),
		"may have one Reply":                  actor.Reply(1).Reply(2),
		"and this has more":                   actor.Reply(nil).Reply(2),
		"one Reply or one DeferReply":         actor.Reply(1).DeferReply(0),
		`"nobody" is not an address`:          actor.Accept().Tell("nobody", Do{}),
		"must embed actor.Answer":             actor.Accept().Ask("a/b", Do{}, Gone{}),
		"a timer cannot deliver it":           actor.Accept().StartTimer("t", 0, Scored{}),
		"come back to no handler":             actor.Accept().StartTimer("t", 0, Noted{}),
		"would never repeat":                  actor.Accept().StartRepeatingTimer("t", 0, 0, Do{}),
		"the directive must be":               actor.Accept().Direct("a/b", 9),
		"cannot encode the reply":             actor.Reply(actor.JSON("{")),
		"spread the work":                     flood,
	} {
		actortest.Given(t, deciding(d)).When(Do{}).Panicked(problem).When(Note{}).Then(Noted{})
	}
	declared := actor.Define("x", actor.Decide(func(State, Do) actor.Decision { return actor.Reply(1) }).Replies(Note{}))
	actortest.Given(t, declared).When(Do{}).Panicked("Replies declares actor_test.Note")
}

func TestAPanicShowsOnlyTheAuthorsFrames(t *testing.T) {
	g := loaded(doing(func(*actor.Context) actor.Decision { return actor.Accept().Tell(actor.At("a/b", "c"), Do{}) }))
	res := g.Do(&abi.Op{Kind: abi.OpDecide, Name: "do"})
	wantResult(t, res, abi.StatusPanicked, "is not a valid name")
	wantResult(t, res, abi.StatusPanicked, "(actor_test.go:")
	if strings.Count(res.Detail, "\n") != strings.Count(res.Detail, "(actor_test.go:") {
		t.Errorf("other frames are shown: %s", res.Detail)
	}
}

func TestAStateHalfAppliedIsNeverUsed(t *testing.T) {
	g := loaded(deciding(actor.Accept()))
	g.Do(&abi.Op{Kind: abi.OpLoad, Handle: 7})
	wantResult(t, g.Do(&abi.Op{Kind: abi.OpApply, Name: "noted", Data: []byte(`{"text":"poison"}`)}), abi.StatusPanicked, "poisoned")
	wantResult(t, g.Do(&abi.Op{Kind: abi.OpState}), abi.StatusInvalid, "holds no state")
	wantResult(t, g.Do(&abi.Op{Kind: abi.OpState, Handle: 7}), abi.StatusOK, `{"notes":{}}`)
}

func TestBadOperationsAreInvalid(t *testing.T) {
	g := loaded(deciding(actor.Accept()))
	g.Do(&abi.Op{Kind: abi.OpLoad, Handle: 1})
	g.Do(&abi.Op{Kind: abi.OpDrop, Handle: 1})
	for problem, op := range map[string]abi.Op{
		`unknown event "lost"`:    {Kind: abi.OpApply, Name: "lost"},
		`unknown command ""`:      {Kind: abi.OpDecide},
		`unknown query "do"`:      {Kind: abi.OpQuery, Name: "do"},
		"handle 1 holds no state": {Kind: abi.OpDecide, Handle: 1, Name: "do"},
		"too large":               {Kind: abi.OpLoad, Handle: 1 << 31},
		"another state type":      {Kind: abi.OpLoad, Data: []byte("junk")},
		"unknown operation 99":    {Kind: 99},
	} {
		wantResult(t, g.Do(&op), abi.StatusInvalid, problem)
	}
}

func TestCommandsAreStrictAndEventsLenient(t *testing.T) {
	raw := func(name string, body actor.JSON) any { return actor.Named(name, body) }
	actortest.Given(t, deciding(actor.Accept()), raw("jotted", `{"text":"a","old":1}`), raw("noted", `{}`)).
		State(State{map[string]int{"a": 1, "": 1}}).
		QueryWith("count", Note{Text: "a"}, []any{"thing/test", 1}).
		When(raw("note", `{"qty":300}`)).Invalid(`field "qty": 300 overflows int8`).
		When(raw("note", `{"qty":3}`)).Invalid(`field "text": is missing`).
		When(raw("jot", `{"text":"b"}`)).Replied(Note{Text: "b"}). // Nothing lingers from the command before.
		When(raw("do", `{"more":1}`)).Invalid(`field "more": is unknown`).
		When(raw("v2.renamed", `{"more":1}`)).Then()
}

func TestCallbacksNeedTheirNotice(t *testing.T) {
	actortest.Given(t, deciding(actor.Accept())).
		WhenAnswered("a/b", Scored{Tag: "t"}, Note{Text: "hi"}).Replied([]string{"t", "a/b", "hi", ""}).
		WhenAnswered("a/b", Scored{}, 5).Replied([]string{"", "a/b", "", "invalid_reply"}).
		WhenAskFailed("a/b", Scored{}, "timeout", "").Replied([]string{"", "a/b", "", "timeout"}).
		WhenChildFailed("a/b", Hurt{}, "panic", "oops").Replied([]string{"a/b", "panic", "oops"}).
		When(Scored{}).Invalid("only the host").
		WhenEnded("a/b", Scored{}).Invalid("only the host")
}

func TestContext(t *testing.T) {
	b := doing(func(c *actor.Context) actor.Decision {
		c.Log().Warn("seen", "n", 1, "wait", time.Second)
		return actor.Reply([]any{c.Self(), c.Sender(), c.Parent(), c.MessageID(), c.Seq(), c.Attempt(), c.Waiting(), c.Now()})
	})
	actortest.Given(t, b).
		When(Do{}).Replied([]any{"thing/test", "", "", "m1", 0, 0, true, "2030-01-01T00:00:00Z"}).Logged("seen n=1 wait=1s").
		When(Note{}).As("a/1").From("b/2").ChildOf("c/3").Attempt(4).Waiting(false).At(time.UnixMilli(1500)).
		When(Do{}).Replied([]any{"a/1", "b/2", "c/3", "m3", 1, 4, false, "1970-01-01T00:00:01.5Z"})
}

func TestRandomnessFollowsTheSeed(t *testing.T) {
	g := loaded(doing(func(c *actor.Context) actor.Decision { return actor.Reply(c.Rand().Uint64()) }))
	draw := func(seed uint64) string {
		return string(g.Do(&abi.Op{Kind: abi.OpDecide, Name: "do", Seed: seed}).Data)
	}
	if a, b, again := draw(1), draw(2), draw(1); a == b || a != again {
		t.Errorf("seeds 1, 2, 1 gave %s, %s, %s", a, b, again)
	}
}

func TestAPointerStateStartsAllocated(t *testing.T) {
	b := actor.Define("x", actor.Apply(func(s *Note, e Noted) *Note { s.Text += e.Text; return s }))
	actortest.Given(t, b, Noted{Text: "a"}, Noted{Text: "b"}).State(Note{Text: "ab"})
}
