package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestAMessageIsFoundByIDOrKeyWithItsCauseAndEffects(t *testing.T) {
	Parallel(t)
	k := shared.TypeOf(t, probe)
	a, b, c := k.Fresh(), k.Fresh(), k.Fresh()
	const awkwardKey = "a/b %41 é?"
	onward := ToJSON(Object{"to": []Object{c.Mail("append", Value(1))}})
	first := a.Tell("send", ToJSON(Object{"to": []Object{b.Mail("send", onward), b.Mail("reject", `{}`)}}), Key(awkwardKey))
	caused := first.Becomes("done").Caused
	a.Get("/keys/" + Escape(awkwardKey)).Replies(first.Get().Body)
	Equal(t, "messages caused", len(caused), 2)

	fromFirst := Object{"caused_by": first.ID, "id": b.ID, "sender": Object{"type": k.Name, "id": a.ID}}
	k.Message(caused[1]).Reaches(ToJSON(With(fromFirst, "status", "dead")))
	second := k.Message(caused[0]).Reaches(ToJSON(With(fromFirst, "status", "done")))
	Equal(t, "messages caused in turn", len(second.Caused), 1)
	k.Message(second.Caused[0]).Reaches(ToJSON(Object{"caused_by": caused[0], "id": c.ID, "status": "done", "reply": Object{"count": 1}}))

	b.Get("/keys/" + Escape(awkwardKey)).Fails(404)
	k.Message(strings.Repeat("0", len(first.ID))).Get().Fails(404)
	k.Message("nonsense").Get().Fails(404, "nonsense")
}

func TestAnAskCanBeLookedUpToo(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	a.Ask("append", Value(1), Key("accepted")).Is(200)
	a.Get("/keys/accepted").Has(`{"status":"done","reply":{"count":1}}`)
	a.Message(a.Ask("reject", `{}`).Fails(422).MessageID).Get().Has(`{"status":"rejected","error":{"code":"probe_rejected"}}`)
}

func TestListsGiveEachItemOnceAtAnyPageSize(t *testing.T) {
	Parallel(t)
	const n = 12
	k := ownType(t, probe, `{}`)
	a := k.Actor("0")
	var names []string
	var seqs []int
	for i := range n {
		name := fmt.Sprint(i) + strings.Repeat("/é+ &", i%3)
		names, seqs = append(names, name), append(seqs, i+1)
		k.Actor(name).Append(i)
		a.Remind(name, time.Hour, i)
		if i > 0 {
			a.Append(i)
		}
	}
	k.Actor("only ever refused").Ask("reject", `{}`).Is(422)
	slices.Sort(names)
	for _, limit := range []int{1, 5, n, n + 1} {
		var actors, timers []string
		var events []int
		for _, item := range List[struct{ ID string }](t, shared, "/v1/actors/"+k.Name, limit) {
			actors = append(actors, item.ID)
		}
		for _, item := range List[Timer](t, shared, a.Path("/timers"), limit) {
			timers = append(timers, item.Name)
		}
		for _, item := range List[Event](t, shared, a.Path("/events"), limit) {
			events = append(events, item.Seq)
		}
		Equal(t, "actors", actors, names)
		Equal(t, "timers", timers, names)
		Equal(t, "events", events, seqs)
	}
	types := List[struct{ Type string }](t, shared, "/v1/types", 2)
	Equal(t, "the type is listed", slices.Contains(types, struct{ Type string }{k.Name}), true)

	for _, path := range []string{"/v1/types", "/v1/actors/" + k.Name, a.Path("/timers"), a.Path("/events"), "/v1/dead-letters"} {
		shared.Get(t, path, Param("limit", "0")).Fails(400, "limit")
		shared.Get(t, path, Param("limit", "ten")).Fails(400, "limit")
		shared.Get(t, path, Param("cursor", "?!")).Fails(400, "cursor")
	}
}
