package actor_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest"
)

type (
	Paid struct {
		Cents int64
		Payer *string
		Memo  string `json:",omitzero"`
	}
	PaidV1 struct{ Euros int8 }
	PaidV2 struct{ Cents int64 }
	Tipped struct{ Tip struct{ Euros int8 } }
	Till   struct {
		Cents  int64
		Payers []string
	}
	TillV1 struct{ euros int64 }
)

var paying = actor.Apply(func(s Till, e Paid) Till {
	if s.Cents += e.Cents; e.Payer != nil {
		s.Payers = append(s.Payers, *e.Payer)
	}
	return s
})

func fromV1(old PaidV1) Paid { return Paid{Cents: 100 * int64(old.Euros)} }

var till = actor.Define("till",
	actor.Upcast("paid", fromV1),
	actor.Upcast("paid", func(old PaidV2) Paid { return Paid{Cents: old.Cents, Payer: new("unknown")} }),
	actor.Upcast("tipped", func(old Tipped) Paid { return Paid{Cents: 100 / int64(old.Tip.Euros)} }),
	paying,
	actor.Migrate("1", func(old TillV1) Till { return Till{Cents: 100 * old.euros} }),
	actor.SnapshotVersion("2"), actor.KeepEvents(50), actor.ExpireAfter(time.Hour),
)

func TestTheManifestListsUpcastersAndRequiresWhatIsAlwaysWritten(t *testing.T) {
	for _, want := range []string{
		`"required":["cents","payer"],"additionalProperties":false}}}`,
		`"upcasters":[{"event":"paid","as":"paid@1","schema":{"type":"object","properties":{"euros":{"type":"integer",` +
			`"minimum":-128,"maximum":127}},"required":["euros"],"additionalProperties":false}},{"event":"paid","as":"paid@2",`,
		`{"event":"tipped","as":"tipped@3",`,
		`"defaults":{"keep_events":50,"expire_after":"1h0m0s"}`,
	} {
		wantResult(t, describe(till), abi.StatusOK, want)
	}
}

func TestTheKitGivesAnOldEventToTheReaderThatTheHostWouldChoose(t *testing.T) {
	for _, c := range []struct {
		event any
		want  Till
	}{
		{Paid{Cents: 1}, Till{Cents: 1}},
		{PaidV1{2}, Till{Cents: 200}},
		{PaidV2{3}, Till{3, []string{"unknown"}}},
		{actor.Named("paid", actor.JSON(`{"euros":4}`)), Till{Cents: 400}},
		{actor.Named("paid", actor.JSON(`{"euros":5,"dropped":true}`)), Till{Cents: 500}},
		{actor.Named("paid", actor.JSON(`{"cents":6,"memo":"lacks the payer"}`)), Till{Cents: 6}},
		{actor.Named("tipped", actor.JSON(`{"tip":{"euros":10}}`)), Till{Cents: 10}},
	} {
		actortest.Given(t, till, c.event).State(c.want)
	}
}

func TestTheKitStartsFromAnOldOrACurrentState(t *testing.T) {
	actortest.GivenState(t, till, TillV1{3}, PaidV1{1}).State(Till{Cents: 400})
	actortest.GivenState(t, till, Till{Cents: 3}, Paid{Cents: 1}).State(Till{Cents: 4})
	if _, err := till.NewGuest().LoadOp(Paid{}); err == nil {
		t.Error("an event was taken for a state")
	}
}

func TestWhatCannotBeReadIsRefusedByName(t *testing.T) {
	known := manifestOf(t, till).Migrations[0]
	for _, c := range []struct {
		op     abi.Op
		status abi.Status
		text   string
	}{
		{abi.Op{Kind: abi.OpApply, Name: "paid", Data: []byte(`{"cents":"1"}`)}, abi.StatusInvalid, `event "paid": field "cents"`},
		{abi.Op{Kind: abi.OpApply, Name: "tipped@3", Data: []byte(`{"tip":{"euros":300}}`)}, abi.StatusInvalid, `field "tip.euros"`},
		{abi.Op{Kind: abi.OpApply, Name: "tipped@3"}, abi.StatusPanicked, "divide by zero"},
		{abi.Op{Kind: abi.OpApply, Name: "tipped"}, abi.StatusInvalid, "unknown event"},
		{abi.Op{Kind: abi.OpLoad, Name: "0+1", Data: []byte("x")}, abi.StatusInvalid, `no migration reads the snapshot version "0+1"`},
		{abi.Op{Kind: abi.OpLoad, Name: known, Data: []byte(known[len("1+"):])}, abi.StatusInvalid, "damaged"},
	} {
		g := till.NewGuest()
		g.Do(&abi.Op{Kind: abi.OpLoad})
		wantResult(t, g.Do(&c.op), c.status, c.text)
	}
}

func TestMistakesInReadingThePastComeOutOfDescribe(t *testing.T) {
	type Same PaidV1
	for problem, part := range map[string]actor.Part{
		"has no actor.Apply":                    actor.Upcast("paid", func(Tipped) PaidV1 { return PaidV1{} }),
		"cannot tell it from actor_test.Paid,":  actor.Upcast("paid", func(e Paid) Paid { return e }),
		"cannot tell it from actor_test.PaidV1": actor.Upcast("paid", func(Same) Paid { return Paid{} }),
		"is not a valid name":                   actor.Upcast("", fromV1),
		"euros is unexported":                   actor.Upcast("paid", func(TillV1) Paid { return Paid{} }),
		"use one state type":                    actor.Migrate("1", func(old TillV1) TillV1 { return old }),
		"give the SnapshotVersion":              actor.Migrate("", func(TillV1) Till { return Till{} }),
		"change the SnapshotVersion":            actor.Migrate("2", func(s Till) Till { return s }),
		"cannot keep a func":                    actor.Migrate("1", func(func()) Till { return Till{} }),
		"Was needs a value":                     actor.Migrate("1", func(TillV1) Till { return Till{} }).Was(1, "Count"),
		"count must be positive":                actor.KeepEvents(0),
		"wait must be positive":                 actor.ExpireAfter(-time.Second),
	} {
		b := actor.Define("till", paying, actor.Upcast("paid", fromV1), actor.SnapshotVersion("2"), part)
		wantResult(t, describe(b), abi.StatusPanicked, problem)
	}
}

type versions struct {
	Own        string   `json:"snapshot_version"`
	Migrations []string `json:"snapshot_migrations"`
}

func manifestOf(t *testing.T, b *actor.Behaviour) (v versions) {
	t.Helper()
	res := describe(b)
	if err := json.Unmarshal(res.Data, &v); err != nil {
		t.Fatal(res.Detail, err)
	}
	return v
}

// These stand for an earlier build's types.
type (
	Tag    struct{ Name string }
	Line   struct{ Qty int }
	Basket struct {
		Tag
		Lines map[string][]*Line
		Pair  struct{ A, B Line }
		Next  *Basket
		wait  time.Duration
	}
)

func TestAMigrationWorksOutTheVersionThatTheOldBuildHad(t *testing.T) {
	old := actor.Define("basket", actor.SnapshotVersion("1"), actor.Initial(Basket{Tag: Tag{"a"}, wait: 7}))
	version := manifestOf(t, old).Own
	if want := "1+86818422699a46bf"; version != want { // Released modules' snapshots are stored under such texts.
		t.Errorf("the version is %s, and has always been %s", version, want)
	}
	g := old.NewGuest()
	g.Do(&abi.Op{Kind: abi.OpLoad})
	snapshot := g.Do(&abi.Op{Kind: abi.OpSnapshot}).Data

	type (
		TagV1    Tag
		LineV12  Line
		BasketV1 struct {
			TagV1
			Lines map[string][]*LineV12
			Pair  struct{ A, B LineV12 }
			Next  *BasketV1
			wait  time.Duration
		}
		oldLine   Line
		oldBasket struct {
			Tag
			Lines map[string][]*oldLine
			Pair  struct{ A, B oldLine }
			Next  *oldBasket
			wait  time.Duration
		}
	)
	unchanged := actor.Migrate("1", func(b Basket) Till { return Till{int64(b.wait), []string{b.Name}} })
	type Basket Till
	for name, migration := range map[string]actor.Part{
		"under its own name": unchanged,
		"with suffixes":      actor.Migrate("1", func(b BasketV1) Till { return Till{int64(b.wait), []string{b.Name}} }),
		"under other names": actor.Migrate("1", func(b oldBasket) Basket { return Basket{int64(b.wait), []string{b.Name}} }).
			Was(oldLine{}, "Line"),
	} {
		b := actor.Define("basket", migration)
		if got := manifestOf(t, b).Migrations; !slices.Contains(got, version) {
			t.Errorf("%s: %v lacks %s", name, got, version)
		}
		g := b.NewGuest()
		wantResult(t, g.Do(&abi.Op{Kind: abi.OpLoad, Name: version, Data: snapshot}), abi.StatusOK, "")
		wantResult(t, g.Do(&abi.Op{Kind: abi.OpState}), abi.StatusOK, `{"cents":7,"payers":["a"]}`)
	}
}
