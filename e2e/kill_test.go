package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// throughKills runs each client's steps, numbered from 0, while the host is
// killed again and again. A step returns once its request is settled.
func throughKills(t *testing.T, h *Host, r *rand.Rand, clients int, step func(r *rand.Rand, client, n int) error) {
	t.Helper()
	const kills, mostSteps = 8, 20_000
	var steps, active atomic.Int64
	var over atomic.Bool
	var running sync.WaitGroup
	defer running.Wait()
	defer over.Store(true)
	active.Store(int64(clients))
	for client := range clients {
		r := Fork(r)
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
		Eventually(t, func() error {
			return Unless(steps.Load() >= goal || active.Load() == 0, "the clients are stuck after %d steps", steps.Load())
		})
		if h.Crash(t); r.IntN(3) == 0 { // Again, while it picks up its mail.
			time.Sleep(time.Duration(r.IntN(100)) * time.Millisecond)
			h.Crash(t)
		}
	}
	t.Logf("%d steps", steps.Load())
}

func TestKeyedCommandsCountOnceAndInOrderThroughKills(t *testing.T) {
	Parallel(t)
	const clients, actors = 16, 4
	h := StartHost(t, probe)
	k := h.TypeOf(t, probe)
	// Each client appends to one actor. An ask's reply says where its entry went.
	sent, replies := make([][]string, clients), make([]map[string]string, clients)
	for client := range clients {
		replies[client] = map[string]string{}
	}
	throughKills(t, h, Random(t), clients, func(r *rand.Rand, client, _ int) error {
		a := k.Actor(fmt.Sprint(client % actors))
		var entries []string
		var batch []Object
		for range 1 + r.IntN(2)*r.IntN(12) {
			entry := fmt.Sprintf("%d:%d", client, len(sent[client]))
			sent[client], entries = append(sent[client], entry), append(entries, entry)
			batch = append(batch, With(With(a.Mail("append", Value(entry)), "idempotency_key", entry), "tell", r.IntN(2) == 0))
		}
		var answers []Response
		switch entry := entries[0]; {
		case len(batch) > 1:
			answers = h.InsistOnBatch(t, batch)
		case batch[0]["tell"] == true:
			answers = append(answers, a.Insist("append", Value(entry), Key(entry), Async))
		default:
			answers = append(answers, a.Insist("append", Value(entry), Key(entry)))
		}
		for i, answer := range answers {
			if told := batch[i]["tell"] == true; !told && answer.Status == 200 {
				replies[client][entries[i]] = answer.Body
			} else if !told || answer.Status != 202 {
				return fmt.Errorf("%s: %s", entries[i], answer)
			}
		}
		return nil
	})

	h.Crash(t)
	for client := range clients {
		a := k.Actor(fmt.Sprint(client % actors))
		a.Ask("echo", Value("behind every tell")).Is(200)
		var stored []string
		for i, entry := range StateOf[struct{ Log []string }](a).Log {
			if strings.HasPrefix(entry, fmt.Sprint(client, ":")) {
				stored = append(stored, entry)
			}
			if reply, asked := replies[client][entry]; asked && !SameJSON(reply, Count(i+1)) {
				t.Errorf("%s is entry %d, and its ask was answered %s", entry, i+1, reply)
			}
		}
		Equal(t, fmt.Sprint("the entries of client ", client), stored, sent[client])
	}
}

func TestTransfersThroughKillsLeaveEveryBalanceRight(t *testing.T) {
	Parallel(t)
	const accounts, opening = 12, 1000
	h := StartHost(t, account)
	k := h.TypeOf(t, account)
	var want [accounts]atomic.Int64
	for i := range accounts {
		k.Actor(fmt.Sprint(i)).Ask("deposit", ToJSON(Object{"amount": opening})).Is(200)
		want[i].Store(opening)
	}
	throughKills(t, h, Random(t), 12, func(r *rand.Rand, client, n int) error {
		from, to, amount := r.IntN(accounts), r.IntN(accounts), 1+r.Int64N(600)
		answer := k.Actor(fmt.Sprint(from)).Insist("transfer", ToJSON(Object{"to": fmt.Sprint(to), "amount": amount}), Key(fmt.Sprint(client, ":", n)))
		if answer.Status == 200 {
			want[from].Add(-amount)
			want[to].Add(amount)
		}
		return Unless(answer.Status == 200 || answer.Status == 422, "%s", answer)
	})

	h.Crash(t)
	for i := range accounts {
		a := k.Actor(fmt.Sprint(i))
		a.Reaches("/mailbox", `{"depth":0}`)
		Equal(t, "the balance of "+a.ID, StateOf[struct{ Balance int64 }](a).Balance, want[i].Load())
	}
	Equal(t, "dead letters", len(k.DeadLetters()), 0)
}

func TestTheLargestCommandSurvivesAKill(t *testing.T) {
	Parallel(t)
	h := StartHost(t, probe)
	k := h.TypeOf(t, probe)
	asked, told := k.Fresh(), k.Fresh()
	body, entry := appendOfSize(mebibyte)
	asked.Ask("append", body, Key("big")).Replies(Count(1))
	told.Ask("stop", `{}`).Is(200)
	told.Tell("append", body)
	h.Crash(t)
	asked.Ask("append", body, Key("big")).Replies(Count(1))
	asked.Logs(entry)
	told.Resume()
	told.Logs(entry)
}

func TestWhatActorsWaitForSurvivesAKill(t *testing.T) {
	Parallel(t)
	h := StartHost(t, probe)
	k := h.TypeOf(t, probe)
	k.Set(`{"on_failure":"escalate"}`)
	holder, caller, stasher, watcher, parent := k.Fresh(), k.Fresh(), k.Fresh(), k.Fresh(), k.Fresh()
	caller.Ask("call", ToJSON(With(holder.Mail("hold", `{}`), "timeout_ms", 3_600_000))).Is(200)
	holder.Ask("hold", `{}`, Key("k"), Param("timeout", "50ms")).Fails(504)
	stasher.Tell("stash_until", `{"count":1,"value":"stashed"}`)
	stasher.Reaches("/mailbox", `{"stashed":1}`)
	watcher.Ask("watch", ToJSON(Object{"type": k.Name, "id": holder.ID})).Is(200)
	child := parent.Spawn()
	prepared := parent.Tell("append", Value("prepared"), Prepare)

	h.Crash(t)
	holder.Ask("release", Value("free")).Is(200)
	holder.Ask("hold", `{}`, Key("k")).Replies(`"free"`)
	caller.Logs(Object{"reply": "free"})
	stasher.Append("event")
	stasher.Logs("event", "stashed")
	holder.Ask("stop", `{}`).Is(200)
	watcher.Logs(Object{"ended": holder.ID})
	prepared.Commit().Is(204)
	child.Tell("crash", `{}`)
	parent.Logs("prepared", Object{"child_failed": child.ID})
}
