package cluster

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/history"
)

func adding(i int) string  { return fmt.Sprint("adding to counter ", i) }
func reading(i int) string { return fmt.Sprint("reading counter ", i) }

// nextAdd has an amount of its own, by which its event can be found.
func (c *client) nextAdd() (i int, by int64, req request) {
	i, by = c.r.IntN(counters), c.serial.Add(1)
	return i, by, ask(c.path(counter, i, "/add"), ToJSON(Object{"by": by}))
}

func (c *client) addUnkeyed() {
	i, by, req := c.nextAdd()
	c.added(i, by, c.try(c.home, req, 0))
}

func (c *client) addKeyed() {
	i, by, req := c.nextAdd()
	req = c.keyed(req)
	first := c.insist(req)
	if c.added(i, by, first); first.Status != 200 || c.r.IntN(4) > 0 {
		return
	}
	again := c.try(c.hosts[c.r.IntN(len(c.hosts))], req, 0)
	if !Unsettled(again.Status) && !SameJSON(again.Body, first.Body) {
		c.surprise("%s\nand its repeat %s", first, again)
	}
}

func (c *client) added(i int, by int64, o outcome) {
	var reply struct{ Value int64 }
	if c.expect(o, 200); o.Status == 200 {
		c.parse(o, &reply)
	}
	c.observed(i, by, reply.Value, o, activity{adding(i), nil})
}

func (c *client) read(i int) {
	o := c.try(c.home, request{method: "GET", path: c.path(counter, i, "")}, 0)
	var got struct {
		Code  string
		State struct{ Value int64 }
	}
	if o.Status == 200 || o.Status == 404 {
		c.parse(o, &got)
	}
	if got.Code == "unknown_actor" { // It has no events yet.
		o.fate = history.Done
	} else {
		c.expect(o, 200)
	}
	c.observed(i, 0, got.State.Value, o, activity{reading(i), c.home})
}

func (l *load) observed(i int, by, value int64, o outcome, a activity) {
	l.record(func() {
		l.ops[i] = append(l.ops[i], history.Op{Via: o.via.name, By: by, Value: value, Fate: o.fate, Call: o.call, Return: o.done})
		if o.fate == history.Done {
			l.succeeded(a, o.call)
		}
	})
}

// quickestAdd returns the least time that an acknowledged add begun since then has taken.
func (l *load) quickestAdd(since time.Time) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	least := Patience
	for _, ops := range l.ops {
		for _, op := range ops {
			if op.By != 0 && op.Fate == history.Done && op.Call.After(since) {
				least = min(least, op.Return.Sub(op.Call))
			}
		}
	}
	return least
}

func (l *load) verifyCounters() {
	t, live := l.c.t, l.c.live()
	t.Helper()
	fates := map[history.Fate]int{}
	for i := range counters {
		for _, m := range live {
			o := outcome{via: m, fate: history.Done, call: time.Now()}
			state := StateOf[struct{ Value int64 }](l.actor(m, counter, i))
			o.done = time.Now()
			l.observed(i, 0, state.Value, o, activity{reading(i), m})
		}
		var stored []int64
		for _, e := range l.actor(live[i%len(live)], counter, i).Events() {
			var added struct{ By int64 }
			Check(t, json.Unmarshal(e.Data, &added))
			stored = append(stored, added.By)
		}
		if err := history.CheckCounter(l.ops[i], stored); err != nil {
			t.Errorf("counter/%s: %v", l.id(i), err)
			l.c.keep("counter-"+l.id(i)+".txt", fmt.Sprintf("%s\nstored: %d\n", oneALine(l.ops[i]), stored))
		}
		for _, op := range l.ops[i] {
			fates[op.Fate]++
		}
	}
	t.Logf("checked adds and reads: %v", fates)
}

func oneALine[T any](items []T) string {
	var text strings.Builder
	for _, item := range items {
		fmt.Fprintln(&text, item)
	}
	return text.String()
}
