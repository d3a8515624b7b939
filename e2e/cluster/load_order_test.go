package cluster

import (
	"encoding/json"
	"slices"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/history"
)

const posting = "posting to probes"

// letter is a numbered message to one receiver.
type letter struct {
	to int
	history.Entry
}

func (c *client) write(from string, n int) (letters []letter) {
	c.record(func() {
		for range n {
			to := c.r.IntN(receivers)
			letters = append(letters, letter{to, history.Entry{From: from, N: len(c.sent[to][from])}})
			c.sent[to][from] = append(c.sent[to][from], history.Unknown)
		}
	})
	return letters
}

func (c *client) mail(l letter) Object {
	return Object{"type": probe.Name, "id": c.id(l.to), "command": "append", "body": Object{"value": l.Entry}}
}

// post appends to the receivers' logs in one of the ways that keep order.
func (c *client) post() {
	var letters []letter
	var o outcome
	switch way := c.r.IntN(6); way {
	case 0, 1:
		letters, o = c.postThroughAnActor()
	case 2:
		letters, o = c.postABatch()
	default:
		letters = c.write(c.home.name, 1)
		path, body := c.path(probe, letters[0].to, "/append"), Value(letters[0].Entry)
		switch way {
		case 3:
			o = c.insist(c.keyed(ask(path, body)))
		case 4:
			o = c.insist(c.keyed(tell(path, body)))
		default:
			o = c.try(c.home, tell(path, body), 0)
		}
	}
	c.expect(o, 200, 202)
	c.record(func() {
		for _, l := range letters {
			c.sent[l.to][l.From][l.N] = o.fate
		}
		if o.fate == history.Done {
			c.succeeded(activity{posting, o.via}, o.call)
		}
	})
}

func (c *client) postThroughAnActor() ([]letter, outcome) {
	sender := "sender-" + c.home.name
	letters := c.write(sender, 1+c.r.IntN(12))
	var to []Object
	for _, l := range letters {
		to = append(to, c.mail(l))
	}
	way := []func(path, body string) request{ask, tell}[c.r.IntN(2)]
	return letters, c.insist(c.keyed(way(c.path(probe, sender, "/send"), ToJSON(Object{"to": to}))))
}

func (c *client) postABatch() ([]letter, outcome) {
	letters := c.write(c.home.name, 2+c.r.IntN(12))
	var lines []Object
	for _, l := range letters {
		lines = append(lines, With(With(c.mail(l), "idempotency_key", l.String()), "tell", c.r.IntN(2) == 0))
	}
	o := c.insist(ask("/v1/batch", Lines(lines...)))
	statuses := Statuses(o.Answers())
	if o.Status == 200 && (len(statuses) != len(lines) || slices.ContainsFunc(statuses, func(s int) bool { return s/100 != 2 })) {
		c.surprise("%d lines, and %s", len(lines), o)
	}
	return letters, o
}

// verifyOrder waits, since mail between actors may still be on its way.
func (l *load) verifyOrder() {
	t, live := l.c.t, l.c.live()
	t.Helper()
	var entries int
	for i := range receivers {
		var log []history.Entry
		l.c.eventually("the log of probe/"+l.id(i)+" to be right", func() error {
			a := l.actor(live[i%len(live)], probe, i)
			a.Insist("echo", Value("behind every tell")).Is(200)
			log = nil
			for _, e := range a.Events() {
				var appended struct{ Value history.Entry }
				Check(t, json.Unmarshal(e.Data, &appended))
				log = append(log, appended.Value)
			}
			err := history.CheckOrder(l.sent[i], log)
			if err != nil {
				l.c.keep("probe-"+l.id(i)+".txt", oneALine(log)+"sent: "+ToJSON(l.sent[i]))
			}
			return err
		})
		entries += len(log)
	}
	t.Logf("checked the order of %d messages", entries)
}
