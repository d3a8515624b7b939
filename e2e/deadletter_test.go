package e2e

import "testing"

func idsOf(letters []letter) (ids []string) {
	for _, l := range letters {
		ids = append(ids, l.MessageID)
	}
	return ids
}

func TestARejectedTellIsKeptWithItsCause(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, order).fresh()
	early := a.tell("ship", `{"tracking":"T-1"}`)
	early.becomes("dead")
	shared.get(t, "/v1/dead-letters", param("id", a.id)).has(toJSON(object{"items": []object{{
		"message_id": early.id, "type": "order", "id": a.id, "command": "ship",
		"body": object{"tracking": "T-1"}, "error": object{"code": "not_created"},
	}}}))
}

func TestDeadLettersArePagedAndFiltered(t *testing.T) {
	parallel(t)
	k := ownType(t, probe, `{"on_failure":"resume"}`)
	a, b := k.actor("a"), k.actor("a/b *")
	var all, ofA, crashes []string
	for range 4 {
		for _, m := range []struct {
			to      actor
			command string
		}{{a, "reject"}, {b, "reject"}, {a, "crash"}} {
			id := m.to.tell(m.command, `{}`).becomes("dead").MessageID
			if all = append(all, id); m.to == a {
				ofA = append(ofA, id)
			}
			if m.command == "crash" {
				crashes = append(crashes, id)
			}
		}
	}
	equal(t, "all", idsOf(k.deadLetters()), all)
	equal(t, "by id", idsOf(k.deadLetters(param("id", "a"))), ofA)
	equal(t, "by command", idsOf(k.deadLetters(param("command", "crash"))), crashes)
	equal(t, "by code", idsOf(k.deadLetters(param("code", "panic"))), crashes)
	equal(t, "by all at once", len(k.deadLetters(param("id", b.id), param("code", "panic"))), 0)
}

func TestADeadLetterIsRedrivenOnceOrDropped(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, account).fresh()
	transfer := toJSON(object{"to": unique("payee"), "amount": 10})
	redriven, dropped := a.tell("transfer", transfer), a.tell("transfer", transfer)
	dropped.becomes("dead")

	redriven.redrive().is(202)
	redriven.becomes("dead") // Still too poor.
	a.ask("deposit", `{"amount":100}`).is(200)
	redriven.redrive().is(202)
	redriven.reaches(`{"status":"done","reply":{"balance":90}}`)
	redriven.redrive().fails(404)

	shared.do(t, "DELETE", "/v1/dead-letters/"+dropped.id, "").is(204)
	dropped.redrive().fails(404)
	equal(t, "dead letters", len(a.deadLetters(param("id", a.id))), 0)
	a.ask("deposit", `{"amount":1}`).replies(`{"balance":91}`)
}

func TestDeadLettersAreRedrivenAndDroppedInBulk(t *testing.T) {
	parallel(t)
	const many = 2500
	k := ownType(t, account, `{}`)
	redriven, dropped, spared := k.actor("redriven"), k.actor("dropped"), k.actor("spared")
	var batch []object
	for a, n := range map[actor]int{redriven: many, dropped: many, spared: 1} {
		for range n {
			batch = append(batch, with(a.mail("transfer", `{"to":"payee","amount":1}`), "tell", true))
		}
		batch = append(batch, a.mail("deposit", toJSON(object{"amount": many})))
	}
	shared.batch(t, lines(batch...))
	bulk := func(action string, filters ...option) response {
		return shared.do(t, "POST", "/v1/dead-letters/"+action, "", append(filters, param("type", k.name))...)
	}

	bulk("drop", param("id", "")).fails(400, "id")
	bulk("drop", param("actor", "dropped")).fails(400, "actor")
	bulk("drop", param("id", "dropped")).replies(count(many))
	bulk("redrive", param("id", "redriven")).replies(count(many))
	k.actor("payee").reaches("", toJSON(object{"state": object{"balance": many}}))
	dropped.get("").has(toJSON(object{"state": object{"balance": many}}))
	left := k.deadLetters()
	equal(t, "dead letters left", len(left), 1)
	equal(t, "whose is left", left[0].ID, "spared")
	// One that dies again is not redriven again by the same request.
	redriven.tell("transfer", `{"to":"payee","amount":1}`).becomes("dead")
	bulk("redrive", param("id", "redriven")).replies(count(1))
}
