package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAMessageIsFoundByIDOrKeyWithItsCauseAndEffects(t *testing.T) {
	parallel(t)
	k := shared.typeOf(t, probe)
	a, b, c := k.fresh(), k.fresh(), k.fresh()
	const awkwardKey = "a/b %41 é?"
	onward := toJSON(object{"to": []object{c.mail("append", value(1))}})
	first := a.tell("send", toJSON(object{"to": []object{b.mail("send", onward), b.mail("reject", `{}`)}}), key(awkwardKey))
	caused := first.becomes("done").Caused
	a.get("/keys/" + escape(awkwardKey)).replies(first.get().body)
	equal(t, "messages caused", len(caused), 2)

	fromFirst := object{"caused_by": first.id, "id": b.id, "sender": object{"type": k.name, "id": a.id}}
	k.message(caused[1]).reaches(toJSON(with(fromFirst, "status", "dead")))
	second := k.message(caused[0]).reaches(toJSON(with(fromFirst, "status", "done")))
	equal(t, "messages caused in turn", len(second.Caused), 1)
	k.message(second.Caused[0]).reaches(toJSON(object{"caused_by": caused[0], "id": c.id, "status": "done", "reply": object{"count": 1}}))

	b.get("/keys/" + escape(awkwardKey)).fails(404)
	k.message(strings.Repeat("0", len(first.id))).get().fails(404)
	k.message("nonsense").get().fails(404, "nonsense")
}

func TestAnAskCanBeLookedUpToo(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	a.ask("append", value(1), key("accepted")).is(200)
	a.get("/keys/accepted").has(`{"status":"done","reply":{"count":1}}`)
	a.message(a.ask("reject", `{}`).fails(422).MessageID).get().has(`{"status":"rejected","error":{"code":"probe_rejected"}}`)
}

func TestListsGiveEachItemOnceAtAnyPageSize(t *testing.T) {
	parallel(t)
	const n = 12
	k := ownType(t, probe, `{}`)
	a := k.actor("0")
	var names []string
	var seqs []int
	for i := range n {
		name := fmt.Sprint(i) + strings.Repeat("/é+ &", i%3)
		names, seqs = append(names, name), append(seqs, i+1)
		k.actor(name).append(i)
		a.remind(name, time.Hour, i)
		if i > 0 {
			a.append(i)
		}
	}
	k.actor("only ever refused").ask("reject", `{}`).is(422)
	slices.Sort(names)
	for _, limit := range []int{1, 5, n, n + 1} {
		var actors, timers []string
		var events []int
		for _, item := range list[struct{ ID string }](t, shared, "/v1/actors/"+k.name, limit) {
			actors = append(actors, item.ID)
		}
		for _, item := range list[timer](t, shared, a.path("/timers"), limit) {
			timers = append(timers, item.Name)
		}
		for _, item := range list[event](t, shared, a.path("/events"), limit) {
			events = append(events, item.Seq)
		}
		equal(t, "actors", actors, names)
		equal(t, "timers", timers, names)
		equal(t, "events", events, seqs)
	}
	types := list[struct{ Type string }](t, shared, "/v1/types", 2)
	equal(t, "the type is listed", slices.Contains(types, struct{ Type string }{k.name}), true)

	for _, path := range []string{"/v1/types", "/v1/actors/" + k.name, a.path("/timers"), a.path("/events"), "/v1/dead-letters"} {
		shared.get(t, path, param("limit", "0")).fails(400, "limit")
		shared.get(t, path, param("limit", "ten")).fails(400, "limit")
		shared.get(t, path, param("cursor", "?!")).fails(400, "cursor")
	}
}
