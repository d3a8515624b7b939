package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// spread is so many actors that some are on every partition.
const spread = 24

// everywhere is a type that a subtest has to itself, as each host serves it.
type everywhere struct {
	t     *testing.T
	hosts []*member
	name  string
}

func (c *cluster) ownType(m *Module) everywhere {
	c.t.Helper()
	e := everywhere{c.t, c.live(), Unique(m.Name)}
	e.via(0).Deploy(m.Wasm)
	return e
}

func (e everywhere) via(host int) ActorType { return e.hosts[host%len(e.hosts)].Type(e.t, e.name) }

// actor is the ith, through the nth host counted from one that depends on i.
func (e everywhere) actor(i, n int) Actor { return e.via(i + n).Actor(fmt.Sprintf("%02d", i)) }

func TestAnyHostServesAnyRequest(t *testing.T) {
	Parallel(t)
	c := newCluster(t)
	hosts := c.plan(3)
	hosts[2].Token = "" // It makes its own.
	c.start(hosts...)
	token, err := os.ReadFile(filepath.Join(hosts[2].Dir, "admin.token"))
	Check(t, err)
	hosts[2].Token = strings.TrimSpace(string(token))
	Equal(t, "partitions at the start", len(c.settle().Partitions), len(hosts))

	for _, subtest := range []struct {
		name string
		run  func(*testing.T, *cluster)
	}{
		{"asks and reads", asksAndReads},
		{"tells and look-ups", tellsAndLookUps},
		{"batches", batchesKeepOrder},
		{"the list of actors", actorsAreListedInOrder},
		{"dead letters", deadLettersAreListedOldestFirst},
		{"timers", timersFire},
		{"sends", sendsKeepOrder},
		{"asks between actors", actorsAskEachOther},
		{"supervision", childrenEscalate},
		{"deploys", aDeployHoldsEverywhereAtOnce},
		{"settings", aSettingHoldsEverywhereAtOnce},
		{"tokens", everyHostsTokenWorksEverywhere},
		{"the cluster command", theCommandShowsTheCluster},
		{"unknown hosts and partitions", whatIsNotThereIsNamed},
	} {
		c.run(subtest.name, func(t *testing.T) { subtest.run(t, c) })
	}
}

func asksAndReads(t *testing.T, c *cluster) {
	e := c.ownType(probe)
	for i := range spread {
		e.actor(i, 0).Get("").FailsAs(404, "unknown_actor")
		for n := range e.hosts {
			e.actor(i, n).Ask("append", Value(n), Key(fmt.Sprint(n))).Replies(Count(n + 1))
			e.actor(i, n+1).Get("").Has(ToJSON(Object{"seq": n + 1, "state": Object{"log": Numbers(n + 1)}}))
			e.actor(i, n+2).Get("/queries/count").Replies(Count(n + 1))
			e.actor(i, n+1).Ask("append", Value(0), Key("0")).Replies(Count(1))
			e.actor(i, n+1).Ask("append", Value("other"), Key("0")).FailsAs(409, "key_reused")
			e.actor(i, n).Ask("reject", `{}`).FailsAs(422, "probe_rejected")
			e.actor(i, n).Ask("append", `{}`).Fails(400, "value")
			Equal(t, "events", len(e.actor(i, n).Events()), n+1)
		}
		e.actor(i, 0).Ask("crash", `{}`).FailsAs(500, "panic")
	}
	c.await("actors on every partition", func(v view) error {
		return Unless(!slices.ContainsFunc(v.Partitions, func(p partition) bool { return p.Actors == 0 }), "%+v", v.Partitions)
	})
	// The largest command does not fit in one NATS message of the usual size.
	large := strings.Repeat("x", 1<<20-len(Value("")))
	for n := range e.hosts {
		e.actor(0, n).Ask("echo", Value(large)).Replies(ToJSON(large))
	}
}

func tellsAndLookUps(_ *testing.T, c *cluster) {
	e := c.ownType(probe)
	for i := range spread {
		told := e.actor(i, 0).Tell("append", Value("told"), Key("k"))
		e.actor(i, 1).Ask("append", Value("asked")).Replies(Count(2))
		for n := range e.hosts {
			e.via(n).Message(told.ID).Get().Has(`{"status":"done","reply":{"count":1}}`)
			e.actor(i, n).Get("/keys/k").Has(ToJSON(Object{"message_id": told.ID}))
		}
		held := e.actor(i, 0).Tell("append", Value("committed"), Prepare)
		late := e.actor(i, 0).Tell("append", Value("cancelled"), Param("delay", "1h"))
		e.via(i + 1).Message(held.ID).Commit().Is(204)
		e.via(i + 1).Message(late.ID).Cancel().Is(204)
		e.via(i + 2).Message(late.ID).Is("cancelled")
		e.actor(i, 2).Logs("told", "asked", "committed")
	}
}

func batchesKeepOrder(t *testing.T, c *cluster) {
	const length = 1500 // More than one group.
	e, r := c.ownType(probe), Random(t)
	var sent [spread]int
	for _, m := range e.hosts {
		var batch []Object
		var counts []int
		for range length {
			i := r.IntN(spread)
			batch = append(batch, With(e.actor(i, 0).Mail("append", Value(sent[i])), "tell", r.IntN(2) == 0))
			sent[i]++
			counts = append(counts, sent[i])
		}
		answers := m.Batch(t, Lines(batch...))
		Equal(t, "answers", len(answers), length)
		for line, answer := range answers {
			if batch[line]["tell"] == true {
				answer.Is(202)
			} else {
				answer.Replies(Count(counts[line]))
			}
		}
	}
	for i, n := range sent {
		e.actor(i, 0).Logs(Numbers(n)...)
	}
}

// listInTurns asks each host in turn for the next page.
func listInTurns[T any](e everywhere, path string, limit int, options ...Option) (items []T) {
	e.t.Helper()
	options = append(options, Param("limit", fmt.Sprint(limit)))
	for n := range spread + 1 {
		r := e.via(n).Host.Get(e.t, path, options...).Is(200)
		page := Decode[struct {
			Items []T
			Next  *string
		}](r)
		Check(e.t, Unless(len(page.Items) <= limit, "%s\nwant up to %d items", r, limit))
		if items = append(items, page.Items...); page.Next == nil {
			return items
		}
		options = append(options, Param("cursor", *page.Next))
	}
	e.t.Fatalf("%s has no end: %v", path, items)
	return nil
}

func actorsAreListedInOrder(t *testing.T, c *cluster) {
	type listed struct{ ID string }
	e := c.ownType(probe)
	var want []listed
	for i := range spread {
		e.actor(i, 0).Append(i)
		want = append(want, listed{e.actor(i, 0).ID})
	}
	for _, limit := range []int{1, 5, spread, 100} {
		Equal(t, fmt.Sprint("in pages of ", limit), listInTurns[listed](e, "/v1/actors/"+e.name, limit), want)
	}
}

func deadLettersAreListedOldestFirst(t *testing.T, c *cluster) {
	type listed struct {
		ID string `json:"message_id"`
	}
	e := c.ownType(probe)
	ofType := Param("type", e.name)
	var want []listed
	for i := range spread {
		want = append(want, listed{e.actor(i, 0).Tell("reject", `{}`).Becomes("dead").MessageID})
		time.Sleep(2 * time.Millisecond) // Age is in milliseconds.
	}
	for _, limit := range []int{1, 5, 100} {
		Equal(t, fmt.Sprint("in pages of ", limit), listInTurns[listed](e, "/v1/dead-letters", limit, ofType), want)
	}
	for n, m := range e.hosts {
		m.Do(t, "DELETE", "/v1/dead-letters/"+want[n].ID, "").Is(204)
	}
	for n := range e.hosts {
		again := Decode[Letter](e.via(n).Message(want[spread-1-n].ID).Redrive().Is(202))
		e.via(n + 1).Message(again.MessageID).Becomes("dead")
	}
	e.hosts[1].Do(t, "POST", "/v1/dead-letters/drop", "", ofType).Replies(Count(spread - len(e.hosts)))
	Equal(t, "after the drop", e.via(2).DeadLetters(), nil)
}

func timersFire(t *testing.T, c *cluster) {
	e := c.ownType(probe)
	for i := range spread {
		e.actor(i, 0).Remind("later", time.Hour, "later")
		e.actor(i, 0).Remind("soon", 50*time.Millisecond, "due")
		e.actor(i, 1).Tell("append", Value("due"), Param("delay", "50ms"))
		e.actor((i+1)%spread, 0).Send(With(e.actor(i, 0).Mail("append", Value("due")), "delay_ms", 50))
	}
	for i := range spread {
		e.actor(i, 2).Logs("due", "due", "due")
		Equal(t, "timers", len(e.actor(i, 1).Timers()), 1)
	}
}

func sendsKeepOrder(_ *testing.T, c *cluster) {
	const rounds = 10
	e := c.ownType(probe)
	for round := range rounds {
		var mail []Object
		for i := range spread {
			mail = append(mail, e.actor(i, 0).Mail("append", Value(2*round)), e.actor(i, 0).Mail("append", Value(2*round+1)))
		}
		e.via(round).Actor("sender").Send(mail...)
	}
	for i := range spread {
		e.actor(i, 0).Logs(Numbers(2 * rounds)...)
	}
}

func actorsAskEachOther(_ *testing.T, c *cluster) {
	e := c.ownType(probe)
	for i := range spread {
		caller, callee := e.actor(i, 0), e.actor(i+spread, 0)
		for n, call := range []Object{
			callee.Mail("echo", Value(i)), callee.Mail("reject", `{}`), With(callee.Mail("hold", `{}`), "timeout_ms", 10),
		} {
			caller.Ask("call", ToJSON(call)).Is(200)
			caller.AwaitEntries(n + 1)
		}
		e.actor(i, 1).Logs(Object{"reply": i}, Object{"error": "probe_rejected"}, Object{"error": "timeout"})
	}
}

func childrenEscalate(_ *testing.T, c *cluster) {
	e := c.ownType(probe)
	e.via(0).Set(`{"on_failure":"escalate","retry_after":["10ms"]}`)
	for i := range spread {
		parent := e.actor(i, 0)
		child := e.via(i + 1).Actor(parent.Spawn().ID)
		child.Reaches("/mailbox", ToJSON(Object{"parent": Object{"id": parent.ID}}))
		child.Tell("crash_until", Flaky(1, "failed"))
		parent.Logs(Object{"child_failed": child.ID})
		parent.Ask("direct", ToJSON(Object{"id": child.ID, "directive": "restart"})).Is(200)
		child.Logs("failed")

		parent.Ask("stop", `{}`).Is(200)
		child.Reaches("/mailbox", `{"status":"stopped"}`)
		parent.Resume()
		child.Reaches("/mailbox", `{"status":"idle"}`)
	}
}

func aDeployHoldsEverywhereAtOnce(t *testing.T, c *cluster) {
	e := c.ownType(counter)
	for version, m := range []*Module{counter, doubler, counter, doubler} {
		e.via(version).Deploy(m.Wasm)
		var batch []Object
		for range spread {
			batch = append(batch, e.via(0).Fresh().Mail("add", `{"by":1}`))
		}
		for _, answer := range e.via(version+1).Host.Batch(t, Lines(batch...)) {
			answer.Replies(Value(1 + version%2))
		}
		for _, host := range e.hosts {
			host.Get(t, "/v1/types/"+e.name).Has(ToJSON(Object{"version": version + 1}))
		}
	}
}

func aSettingHoldsEverywhereAtOnce(t *testing.T, c *cluster) {
	e := c.ownType(probe)
	for n, policy := range []struct{ onFailure, status string }{{"resume", "idle"}, {"stop", "stopped"}, {"resume", "idle"}} {
		settings := ToJSON(Object{"on_failure": policy.onFailure})
		e.via(n).Set(settings)
		var batch []Object
		for i := range spread {
			batch = append(batch, With(e.actor(n*spread+i, 0).Mail("crash", `{}`), "tell", true))
		}
		Equal(t, "statuses", Statuses(e.via(n+1).Host.Batch(t, Lines(batch...))), slices.Repeat([]int{202}, spread))
		for _, host := range e.hosts {
			host.Get(t, "/v1/types/"+e.name).Has(settings)
		}
		for i := range spread {
			e.actor(n*spread+i, 0).Reaches("/mailbox", ToJSON(Object{"status": policy.status}))
		}
	}
}

func everyHostsTokenWorksEverywhere(t *testing.T, c *cluster) {
	for _, m := range c.live() {
		for _, other := range c.live() {
			m.Get(t, "/v1/types", Header("Authorization", "Bearer "+other.Token)).Is(200)
			Check(t, Unless(!strings.Contains(m.Output.String(), other.Token), "the token of %s is in the log of %s", other, m))
		}
		for _, wrong := range []Option{Anonymous, Header("Authorization", "Bearer wrong"), Header("Authorization", "Bearer "+c.secret)} {
			m.Get(t, "/v1/cluster", wrong).Fails(401)
			m.Do(t, "POST", "/v1/cluster/hosts/"+m.name+"/drain", "", wrong).Fails(401)
		}
		Check(t, Unless(!strings.Contains(m.Output.String(), c.secret), "the secret is in the log of %s", m))
	}
}

func theCommandShowsTheCluster(t *testing.T, c *cluster) {
	m := c.live()[1]
	Mentions(t, c.cli(m, "cluster"), names[:3]...)
	c.eventually("the command to show a whole cluster", func() error {
		var v view
		Check(t, json.Unmarshal([]byte(c.cli(m, "cluster", "--json")), &v))
		return c.whole(v)
	})
}

func whatIsNotThereIsNamed(t *testing.T, c *cluster) {
	for _, m := range c.live() {
		m.Do(t, "POST", "/v1/cluster/partitions/999/split", "").Fails(404, "999")
		m.Do(t, "POST", "/v1/cluster/hosts/willow/drain", "").Fails(404, "willow")
		m.Do(t, "DELETE", "/v1/cluster/hosts/willow", "").Fails(404, "willow")
	}
}
