package cluster

import (
	"slices"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// withoutAQuorum expects a host that has lost the others to accept nothing and show nothing.
func (c *cluster) withoutAQuorum(alone *member, lose, restore func()) {
	t := c.t
	t.Helper()
	k := alone.Type(t, c.ownType(counter).name)
	var actors []Actor
	var batch []Object
	var told []Message
	for range spread {
		a := k.Fresh()
		told = append(told, a.Tell("add", `{"by":1}`))
		a.Ask("add", `{"by":0}`).Replies(Value(1))
		actors, batch = append(actors, a), append(batch, a.Mail("add", `{"by":100}`))
	}
	c.settle()

	lose()
	// It does not know yet, and still owns some of these.
	reads, adds := make(chan Response, spread), make([]func() Response, spread)
	for i, a := range actors {
		go func() { reads <- a.Get("") }()
		adds[i] = a.AskLater("add", `{"by":10}`, Key("in doubt"), Param("timeout", "5s"))
	}
	var doubtful []Actor
	for i, a := range actors {
		read, add := <-reads, adds[i]()
		for _, r := range []Response{read, add} {
			Check(t, Unless(r.Status == 503 || r.Status == 504, "%s\nwant 503 or 504", r))
		}
		if add.Status == 504 {
			doubtful = append(doubtful, a)
		}
	}

	c.answers(alone, "/readyz", 503)
	alone.Get(t, "/healthz").Is(200)
	alone.Get(t, "/v1/cluster").Is(200)
	refused := func(r Response) {
		t.Helper()
		r.FailsAs(503, "unavailable")
		Check(t, Unless(r.Header.Get("Retry-After") != "", "%s\nwant Retry-After", r))
	}
	for i, a := range actors {
		refused(a.Ask("add", `{"by":100}`, Param("timeout", "1h")))
		refused(a.Ask("add", `{"by":100}`, Async))
		for _, rest := range []string{"", "/events", "/mailbox", "/timers"} {
			refused(a.Get(rest))
		}
		refused(told[i].Get())
	}
	refused(alone.Get(t, "/v1/actors/"+k.Name))
	refused(alone.Get(t, "/v1/dead-letters"))
	refused(alone.Do(t, "PATCH", "/v1/types/"+k.Name, `{"on_failure":"stop"}`))
	refused(alone.Do(t, "PUT", "/v1/types/"+k.Name+"/module", string(doubler.Wasm)))
	if r := alone.Do(t, "POST", "/v1/batch", Lines(batch...)); r.Status != 503 {
		Equal(t, "the statuses of a batch", Statuses(r.Is(200).Answers()), slices.Repeat([]int{503}, spread))
	}

	restore()
	c.recovered()
	alone.Get(t, "/v1/types/"+k.Name).Has(`{"version":1,"on_failure":"restart"}`)
	for _, a := range actors {
		if slices.Contains(doubtful, a) {
			a.Ask("add", `{"by":10}`, Key("in doubt")).Replies(Value(11))
			a.Ask("add", `{"by":0}`).Replies(Value(11))
		} else {
			a.Ask("add", `{"by":0}`).Replies(Value(1))
		}
	}
}

func TestAHostWhosePeersAreDeadRefusesEverything(t *testing.T) {
	Parallel(t)
	c := newCluster(t)
	hosts := c.form(3)
	// One of the two is enough.
	c.withoutAQuorum(hosts[0], func() { c.kill(hosts[1:]...) }, func() { c.start(hosts[1]) })
}

func TestAHostWhosePeersAreSilentRefusesEverything(t *testing.T) {
	Parallel(t)
	c := newCluster(t).inNamespaces(Random(t))
	hosts := c.plan(3)
	hosts[0].binds, hosts[0].flags = "0.0.0.0:6222", []string{"--cluster-advertise", hosts[0].address}
	c.start(hosts...)
	c.settle()
	c.step("frozen", func(*testing.T) {
		c.withoutAQuorum(hosts[0], func() { c.freeze(hosts[1:]...) }, func() { c.thaw(hosts[1:]...) })
	})
	c.step("behind a black hole", func(*testing.T) {
		c.withoutAQuorum(hosts[1], func() { c.isolate(hosts[1]) }, c.heal)
	})
}
