package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// throughKills runs each client's steps, numbered from 0, while the host is
// killed again and again. A step returns once its request is settled.
func throughKills(t *testing.T, h *host, r *rand.Rand, clients int, step func(r *rand.Rand, client, n int) error) {
	t.Helper()
	const kills, mostSteps = 8, 20_000
	var steps, active atomic.Int64
	var over atomic.Bool
	var running sync.WaitGroup
	defer running.Wait()
	defer over.Store(true)
	active.Store(int64(clients))
	for client := range clients {
		r := fork(r)
		running.Go(func() {
			defer active.Add(-1)
			for n := 0; n < mostSteps && !over.Load(); n++ {
				if err := step(r, client, n); err != nil {
					t.Error(err)
					return
				}
				steps.Add(1)
			}
		})
	}
	for range kills {
		goal := steps.Load() + 10 + r.Int64N(200)
		eventually(t, func() error {
			return unless(steps.Load() >= goal || active.Load() == 0, "the clients are stuck after %d steps", steps.Load())
		})
		if h.crash(t); r.IntN(3) == 0 { // Again, while it picks up its mail.
			time.Sleep(time.Duration(r.IntN(100)) * time.Millisecond)
			h.crash(t)
		}
	}
	t.Logf("%d steps", steps.Load())
}

// insistOnBatch sends all of a batch again until every line is settled.
func (h *host) insistOnBatch(t *testing.T, batch []object) (answers []response) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		answers = h.insist(t, "POST", "/v1/batch", lines(batch...)).answers()
		if len(answers) == len(batch) && !slices.ContainsFunc(statuses(answers), unsettled) {
			break
		}
	}
	return answers
}

func TestKeyedCommandsCountOnceAndInOrderThroughKills(t *testing.T) {
	parallel(t)
	const clients, actors = 16, 4
	h := startHost(t, probe)
	k := h.typeOf(t, probe)
	// Each client appends to one actor. An ask's reply says where its entry went.
	sent, replies := make([][]string, clients), make([]map[string]string, clients)
	for client := range clients {
		replies[client] = map[string]string{}
	}
	throughKills(t, h, random(t), clients, func(r *rand.Rand, client, _ int) error {
		a := k.actor(fmt.Sprint(client % actors))
		var entries []string
		var batch []object
		for range 1 + r.IntN(2)*r.IntN(12) {
			entry := fmt.Sprintf("%d:%d", client, len(sent[client]))
			sent[client], entries = append(sent[client], entry), append(entries, entry)
			batch = append(batch, with(with(a.mail("append", value(entry)), "idempotency_key", entry), "tell", r.IntN(2) == 0))
		}
		var answers []response
		switch entry := entries[0]; {
		case len(batch) > 1:
			answers = h.insistOnBatch(t, batch)
		case batch[0]["tell"] == true:
			answers = append(answers, a.insist("append", value(entry), key(entry), async))
		default:
			answers = append(answers, a.insist("append", value(entry), key(entry)))
		}
		for i, answer := range answers {
			if told := batch[i]["tell"] == true; !told && answer.status == 200 {
				replies[client][entries[i]] = answer.body
			} else if !told || answer.status != 202 {
				return fmt.Errorf("%s: %s", entries[i], answer)
			}
		}
		return nil
	})

	h.crash(t)
	for client := range clients {
		a := k.actor(fmt.Sprint(client % actors))
		a.ask("echo", value("behind every tell")).is(200)
		var stored []string
		for i, entry := range stateOf[struct{ Log []string }](a).Log {
			if strings.HasPrefix(entry, fmt.Sprint(client, ":")) {
				stored = append(stored, entry)
			}
			if reply, asked := replies[client][entry]; asked && !sameJSON(reply, count(i+1)) {
				t.Errorf("%s is entry %d, and its ask was answered %s", entry, i+1, reply)
			}
		}
		equal(t, fmt.Sprint("the entries of client ", client), stored, sent[client])
	}
}

func TestTransfersThroughKillsLeaveEveryBalanceRight(t *testing.T) {
	parallel(t)
	const accounts, opening = 12, 1000
	h := startHost(t, account)
	k := h.typeOf(t, account)
	var want [accounts]atomic.Int64
	for i := range accounts {
		k.actor(fmt.Sprint(i)).ask("deposit", toJSON(object{"amount": opening})).is(200)
		want[i].Store(opening)
	}
	throughKills(t, h, random(t), 12, func(r *rand.Rand, client, n int) error {
		from, to, amount := r.IntN(accounts), r.IntN(accounts), 1+r.Int64N(600)
		answer := k.actor(fmt.Sprint(from)).insist("transfer", toJSON(object{"to": fmt.Sprint(to), "amount": amount}), key(fmt.Sprint(client, ":", n)))
		if answer.status == 200 {
			want[from].Add(-amount)
			want[to].Add(amount)
		}
		return unless(answer.status == 200 || answer.status == 422, "%s", answer)
	})

	h.crash(t)
	for i := range accounts {
		a := k.actor(fmt.Sprint(i))
		a.reaches("/mailbox", `{"depth":0}`)
		equal(t, "the balance of "+a.id, stateOf[struct{ Balance int64 }](a).Balance, want[i].Load())
	}
	equal(t, "dead letters", len(k.deadLetters()), 0)
}

func TestTheLargestCommandSurvivesAKill(t *testing.T) {
	parallel(t)
	h := startHost(t, probe)
	k := h.typeOf(t, probe)
	asked, told := k.fresh(), k.fresh()
	body, entry := appendOfSize(mebibyte)
	asked.ask("append", body, key("big")).replies(count(1))
	told.ask("stop", `{}`).is(200)
	told.tell("append", body)
	h.crash(t)
	asked.ask("append", body, key("big")).replies(count(1))
	asked.logs(entry)
	told.resume()
	told.logs(entry)
}

func TestWhatActorsWaitForSurvivesAKill(t *testing.T) {
	parallel(t)
	h := startHost(t, probe)
	k := h.typeOf(t, probe)
	k.set(`{"on_failure":"escalate"}`)
	holder, caller, stasher, watcher, parent := k.fresh(), k.fresh(), k.fresh(), k.fresh(), k.fresh()
	caller.ask("call", toJSON(with(holder.mail("hold", `{}`), "timeout_ms", 3_600_000))).is(200)
	holder.ask("hold", `{}`, key("k"), param("timeout", "50ms")).fails(504)
	stasher.tell("stash_until", `{"count":1,"value":"stashed"}`)
	stasher.reaches("/mailbox", `{"stashed":1}`)
	watcher.ask("watch", toJSON(object{"type": k.name, "id": holder.id})).is(200)
	child := parent.spawn()
	prepared := parent.tell("append", value("prepared"), prepare)

	h.crash(t)
	holder.ask("release", value("free")).is(200)
	holder.ask("hold", `{}`, key("k")).replies(`"free"`)
	caller.logs(object{"reply": "free"})
	stasher.append("event")
	stasher.logs("event", "stashed")
	holder.ask("stop", `{}`).is(200)
	watcher.logs(object{"ended": holder.id})
	prepared.commit().is(204)
	child.tell("crash", `{}`)
	parent.logs("prepared", object{"child_failed": child.id})
}
