package e2e

import (
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func idsOf(letters []Letter) (ids []string) {
	for _, l := range letters {
		ids = append(ids, l.MessageID)
	}
	return ids
}

func TestARejectedTellIsKeptWithItsCause(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, order).Fresh()
	early := a.Tell("ship", `{"tracking":"T-1"}`)
	early.Becomes("dead")
	shared.Get(t, "/v1/dead-letters", Param("id", a.ID)).Has(ToJSON(Object{"items": []Object{{
		"message_id": early.ID, "type": "order", "id": a.ID, "command": "ship",
		"body": Object{"tracking": "T-1"}, "error": Object{"code": "not_created"},
	}}}))
}

func TestDeadLettersArePagedAndFiltered(t *testing.T) {
	Parallel(t)
	k := ownType(t, probe, `{"on_failure":"resume"}`)
	a, b := k.Actor("a"), k.Actor("a/b *")
	var all, ofA, crashes []string
	for range 4 {
		for _, m := range []struct {
			to      Actor
			command string
		}{{a, "reject"}, {b, "reject"}, {a, "crash"}} {
			id := m.to.Tell(m.command, `{}`).Becomes("dead").MessageID
			if all = append(all, id); m.to == a {
				ofA = append(ofA, id)
			}
			if m.command == "crash" {
				crashes = append(crashes, id)
			}
		}
	}
	Equal(t, "all", idsOf(k.DeadLetters()), all)
	Equal(t, "by id", idsOf(k.DeadLetters(Param("id", "a"))), ofA)
	Equal(t, "by command", idsOf(k.DeadLetters(Param("command", "crash"))), crashes)
	Equal(t, "by code", idsOf(k.DeadLetters(Param("code", "panic"))), crashes)
	Equal(t, "by all at once", len(k.DeadLetters(Param("id", b.ID), Param("code", "panic"))), 0)
}

func TestADeadLetterIsRedrivenOnceOrDropped(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, account).Fresh()
	transfer := ToJSON(Object{"to": Unique("payee"), "amount": 10})
	redriven, dropped := a.Tell("transfer", transfer), a.Tell("transfer", transfer)
	dropped.Becomes("dead")

	redriven.Redrive().Is(202)
	redriven.Becomes("dead") // Still too poor.
	a.Ask("deposit", `{"amount":100}`).Is(200)
	redriven.Redrive().Is(202)
	redriven.Reaches(`{"status":"done","reply":{"balance":90}}`)
	redriven.Redrive().Fails(404)

	shared.Do(t, "DELETE", "/v1/dead-letters/"+dropped.ID, "").Is(204)
	dropped.Redrive().Fails(404)
	Equal(t, "dead letters", len(a.DeadLetters(Param("id", a.ID))), 0)
	a.Ask("deposit", `{"amount":1}`).Replies(`{"balance":91}`)
}

func TestDeadLettersAreRedrivenAndDroppedInBulk(t *testing.T) {
	Parallel(t)
	const many = 2500
	k := ownType(t, account, `{}`)
	redriven, dropped, spared := k.Actor("redriven"), k.Actor("dropped"), k.Actor("spared")
	var batch []Object
	for a, n := range map[Actor]int{redriven: many, dropped: many, spared: 1} {
		for range n {
			batch = append(batch, With(a.Mail("transfer", `{"to":"payee","amount":1}`), "tell", true))
		}
		batch = append(batch, a.Mail("deposit", ToJSON(Object{"amount": many})))
	}
	shared.Batch(t, Lines(batch...))
	bulk := func(action string, filters ...Option) Response {
		return shared.Do(t, "POST", "/v1/dead-letters/"+action, "", append(filters, Param("type", k.Name))...)
	}

	bulk("drop", Param("id", "")).Fails(400, "id")
	bulk("drop", Param("actor", "dropped")).Fails(400, "actor")
	bulk("drop", Param("id", "dropped")).Replies(Count(many))
	bulk("redrive", Param("id", "redriven")).Replies(Count(many))
	k.Actor("payee").Reaches("", ToJSON(Object{"state": Object{"balance": many}}))
	dropped.Get("").Has(ToJSON(Object{"state": Object{"balance": many}}))
	left := k.DeadLetters()
	Equal(t, "dead letters left", len(left), 1)
	Equal(t, "whose is left", left[0].ID, "spared")
	// One that dies again is not redriven again by the same request.
	redriven.Tell("transfer", `{"to":"payee","amount":1}`).Becomes("dead")
	bulk("redrive", Param("id", "redriven")).Replies(Count(1))
}
