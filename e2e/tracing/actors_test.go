package tracing

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func mail(to ...Object) string { return ToJSON(Object{"to": to}) }

func TestATraceFollowsAllThatATurnCauses(t *testing.T) {
	Parallel(t)
	k, c := start(t)
	k.Set(`{"retry_after":["10ms"]}`)
	cases := []struct{ id, command, body, want string }{
		{"teller", "send", mail(k.Actor("x").Mail("reject", "{}"), With(k.Actor("y").Mail("crash_until", Flaky(1, 1)), "delay_ms", 20)), `
			ask probe send teller 200
			  turn probe send teller done
			    turn probe crash_until y done #2
			    turn probe crash_until y failed panic (error)
			    turn probe reject x rejected probe_rejected`},
		{"asker", "call", ToJSON(k.Actor("asked").Mail("echo", Value(1))), `
			ask probe call asker 200
			  turn probe call asker done
			    turn probe echo asked done
			      turn probe answered asker done`},
		{"impatient", "call", ToJSON(With(k.Actor("slow").Mail("hold", "{}"), "timeout_ms", 20)), `
			ask probe call impatient 200
			  turn probe call impatient done
			    turn probe answered impatient done
			    turn probe hold slow done`},
		{"sleeper", "remind", `{"name":"n","after_ms":20,"value":1}`, `
			ask probe remind sleeper 200
			  turn probe remind sleeper done
			    turn probe append sleeper done`},
		{"refuser", "reject", "", `
			ask probe reject refuser 422 probe_rejected
			  turn probe reject refuser rejected probe_rejected`},
		{"crasher", "crash", "", `
			ask probe crash crasher 500 panic (error)
			  turn probe crash crasher failed panic (error)`},
		{"nobody", "absent", "", `
			ask probe absent nobody 404 unknown_command`},
	}
	callers := make([]span, len(cases))
	for i, tc := range cases {
		callers[i] = newCaller()
		k.Actor(tc.id).Ask(tc.command, tc.body, callers[i].header())
	}
	for i, tc := range cases {
		c.shows(callers[i], tc.want)
	}

	caller := newCaller()
	m := k.Actor("told").Tell("append", Value("private"), caller.header(), Header("tracestate", "a=1, b=2"))
	turn := c.named(caller, "turn probe append told done")
	Equal(t, "the turn's attributes", turn.attributes, map[string]string{
		"actor.type": "probe", "actor.id": "told", "command": "append", "outcome": "done", "attempt": "1", "version": "1",
		"messaging.message.id": m.ID, "service.name": "wasmactor",
	})
	Equal(t, "its tracestate", turn.state, "a=1,b=2")
	m.Get().Has(ToJSON(Object{"trace_id": caller.trace}))
}

func TestMailThatWaitsForOtherWorkStaysInItsOwnTrace(t *testing.T) {
	Parallel(t)
	k, c := start(t)
	asker, stasher, other := newCaller(), newCaller(), newCaller()
	a := k.Actor("a")
	k.Actor("asker").Ask("call", ToJSON(a.Mail("hold", "{}")), asker.header()).Is(200)
	a.Tell("stash_until", `{"count":1,"value":2}`, stasher.header())
	a.Ask("append", Value(1), other.header()).Is(200)
	a.Ask("release", Value(3), other.header()).Is(200)
	c.shows(asker, `
		ask probe call asker 200
		  turn probe call asker done
		    turn probe hold a done
		      turn probe answered asker done`)
	c.shows(stasher, `
		tell probe stash_until a 202
		  turn probe stash_until a done
		  turn probe stash_until a stashed`)
	c.shows(other, `
		ask probe append a 200
		  turn probe append a done
		ask probe release a 200
		  turn probe release a done`)
}

func TestAWatcherHearsOfAnEndInTheTraceThatCausedIt(t *testing.T) {
	Parallel(t)
	k, c := start(t)
	caller := newCaller()
	k.Actor("watcher").Ask("watch", `{"type":"probe","id":"a"}`).Is(200)
	k.Actor("a").Ask("stop", "", caller.header()).Is(200)
	c.shows(caller, `
		ask probe stop a 200
		  turn probe stop a done
		    turn probe ended watcher done`)
}

func TestATraceSurvivesAKillAndTheLossOfTheState(t *testing.T) {
	Parallel(t)
	for name, end := range Endings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k, c := start(t)
			subscribe(t, k.Host, "all", Object{"type": k.Name}, Object{"pull": Object{}})
			caller, a := newCaller(), k.Actor("a")
			a.Ask("append", Value(1), caller.header()).Is(200)
			held := a.Tell("append", Value(2), caller.header(), Prepare)
			c.await(3, func(span) bool { return true })
			if end(k.Host, t); name == "SIGKILL" {
				k.Host.LoseState(t)
			}
			k.Host.Start(t)
			held.Commit().Is(204)
			pull(t, k.Host, "all")
			pull(t, k.Host, "all")
			c.shows(caller, `
				ask probe append a 200
				  turn probe append a done
				    deliver all leased
				tell probe append a 202
				  turn probe append a done
				    deliver all leased`)
		})
	}
}

func TestATraceCrossesThreeHostsASplitAndAFailover(t *testing.T) {
	Parallel(t)
	const actors = 12
	c, hosts := newCollector(t), NewCluster(t)
	for _, h := range hosts {
		h.Args = append(h.Args, "--otlp-endpoint", c.URL, "--trace-sample", "0")
	}
	k := hosts.Start(t, probe)[0].TypeOf(t, probe)
	k.Set(`{"on_failure":"escalate"}`)
	subscribe(t, k.Host, "news", Object{"topic": "news"}, Object{"pull": Object{}})
	callers := make([]span, actors)
	var held []Message
	for i := range callers {
		callers[i] = newCaller()
		asker, asked := k.Actor(fmt.Sprint("a", i)), k.Actor(fmt.Sprint("b", i))
		r := asker.Insist("call", ToJSON(asked.Mail("publish", ToJSON(Object{"topic": "news", "key": asked.ID, "value": 1}))),
			callers[i].header(), Async, Prepare, Key("k"))
		held = append(held, k.Message(Decode[Letter](r.Is(202)).MessageID))
	}
	k.Host.Split(t, len(hosts))
	hosts[1].Terminate(t)
	hosts[1].Start(t)
	for _, m := range held {
		k.Host.Insist(t, "POST", "/v1/messages/"+m.ID+"/commit", "").Is(204)
	}
	pulled := map[string]string{}
	for len(pulled) < actors {
		e := pull(t, hosts[2], "news")
		pulled[e.Key] = e.Traceparent
	}
	for i, caller := range callers { // A request or a pull may have been repeated, so each line is followed up from its end.
		delivery := c.await(1, func(s span) bool { return s.traceparent() == pulled[fmt.Sprint("b", i)] })[0]
		published := fmt.Sprintf("turn probe publish b%d done < turn probe call a%[1]d done < tell probe call", i)
		Mentions(t, c.ancestry(delivery, caller), "deliver news leased < "+published)
		Mentions(t, c.ancestry(c.named(caller, fmt.Sprintf("turn probe answered a%d done", i)), caller), "done < "+published)
	}
	instances := map[string]bool{}
	for _, s := range c.where(func(span) bool { return true }) {
		instances[s.attributes["service.instance.id"]] = true
	}
	Check(t, Unless(instances["a"] && instances["c"], "the spans are from %v", instances))

	parent, caller := k.Actor("parent"), newCaller()
	for i := range 4 {
		child := k.Actor(fmt.Sprint("child", i))
		parent.Insist("spawn", ToJSON(Object{"id": child.ID})).Is(200)
		child.Reaches("/mailbox", `{"parent":{"id":"parent"}}`)
		child.Insist("crash", "", Async, caller.header(), Key("k")).Is(202)
		failed := c.named(caller, "turn probe crash "+child.ID+" failed panic (error)")
		Equal(t, "what the failure caused", c.await(1, func(s span) bool { return s.parent == failed.id })[0].String(), "turn probe child_failed parent done")
	}
}

func TestWhatNeverEndsMakesLinkedTraces(t *testing.T) {
	Parallel(t)
	k, c := start(t)
	timer, chain := newCaller(), newCaller()
	k.Actor("clock").Ask("remind", `{"name":"n","after_ms":1,"every_ms":20,"value":1}`, timer.header()).Is(200)
	k.Actor("ping").Ask("relay", `{"to":"pong","hops":299}`, chain.header()).Is(200)

	starter := c.named(timer, "turn probe remind clock done")
	ticks := c.await(3, func(s span) bool { return s.link == starter.id })
	for i, tick := range ticks {
		Check(t, Unless(tick.parent == "" && tick.trace != timer.trace && (i == 0 || tick.trace != ticks[i-1].trace), "tick %d is in the trace %s", i, tick.trace))
	}
	c.shows(timer, `
		ask probe remind clock 200
		  turn probe remind clock done
		    turn probe append clock done`)

	relays := c.await(300, func(s span) bool { return s.name == "turn probe relay" })
	var lengths []int
	for s, more := c.named(chain, "ask probe relay ping 200"), true; more; {
		next := slices.IndexFunc(relays, func(r span) bool { return r.parent == s.id || r.link == s.id })
		if more = next >= 0; more {
			if s = relays[next]; s.link != "" || lengths == nil {
				lengths = append(lengths, 0)
			}
			lengths[len(lengths)-1]++
		}
	}
	Equal(t, "the turns in each trace of the chain", lengths, []int{128, 128, 44})
}
