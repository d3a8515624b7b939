package sim

import (
	"errors"
	"fmt"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/entry"
)

func (s *sim) enableFeeds() {
	s.configure(func(h *host) error { return h.ConfigureAll(h.Catalog().Upgrade(datadir.Format)) })
}

// set changes a setting, unless feeds are not on yet, or what it names is missing.
func (s *sim) set(choose func(c *catalog.Catalog, now int64) (*entry.Setting, error)) {
	s.configure(func(h *host) error {
		setting, err := choose(h.Catalog(), h.Now())
		if refusal, ok := errors.AsType[*problem.Problem](err); !h.Catalog().Feeds || ok && refusal.Status == problem.NotFound {
			return nil
		} else if err != nil {
			return err
		}
		s.trace("set %s %s", setting.Name, setting.Value)
		return h.Configure(setting)
	})
}

func (s *sim) anyStart() string {
	at := s.wall + 20 - span(s.rand)
	if events := s.oracle.feeds.events[pick(s.rand, s.shops)]; len(events) > 0 && s.rand.IntN(2) == 0 {
		at = recent(s, events).Time
	}
	return pick(s.rand, []string{"start", "start", "now", time.UnixMilli(at).UTC().Format(time.RFC3339Nano)})
}

// subscribe makes a subscription, or now and then gives one another ladder, and another sink or filter.
func (s *sim) subscribe() {
	r := s.rand
	name := pick(r, subscriptions)
	sinks := []string{`{"pull":{}}`, `{"pull":{}}`, `{"pull":{"ordered":false}}`, `{"webhook":{}}`, `{"postgres":{}}`}
	if typ := sinkTypes[name]; typ != "" {
		sink := fmt.Sprintf(`{"actor":{"type":%q,"command":"copy"}}`, typ)
		sinks = append(sinks, sink, sink)
	}
	source, filters := `{"type":"agent"}`, []string{`null`, `null`, `null`, `{"data":{"colour":["red","blue"]}}`, `{"keys":["0","1","k0",""]}`}
	if r.IntN(2) == 0 {
		source, filters = fmt.Sprintf(`{"topic":%q}`, pick(r, topics)), append(filters, `{"key_prefix":"k"}`)
	} else {
		filters = append(filters, `{"names":["painted"]}`)
	}
	sub, err := catalog.ReadDefinition(fmt.Appendf(nil, `{"source":%s,"from":%q,"filter":%s,"retry_after":%s,"sink":%s}`,
		source, s.anyStart(), pick(r, filters), pick(r, []string{`[]`, `["0s"]`, `["1ms","50ms"]`, `["0s","0s","5ms","1s"]`}), pick(r, sinks)))
	must(err)
	s.set(func(c *catalog.Catalog, now int64) (*entry.Setting, error) {
		if old := c.Subscriptions[name]; old != nil && r.IntN(3) > 0 {
			return c.Pause(name, false)
		} else if old != nil && (old.Source != sub.Source || r.IntN(3) == 0) {
			sub.Source, sub.Filter = old.Source, old.Filter
		} else if old != nil {
			sub.Sink = old.Sink
		}
		return c.Subscribe(name, sub, now)
	})
}

func (s *sim) alterSubscription() {
	name, choice, to := pick(s.rand, subscriptions), s.rand.IntN(5), s.anyStart()
	s.set(func(c *catalog.Catalog, now int64) (*entry.Setting, error) {
		switch choice {
		case 0:
			return catalog.Unsubscribe(name), nil
		case 1:
			return c.Pause(name, true)
		}
		return c.Rewind(name, to, now)
	})
}

func (s *sim) changeRetention() {
	topic := pick(s.rand, topics)
	patch := fmt.Appendf(nil, `{"max_age":%s,"max_bytes":%s}`, pick(s.rand, []string{`null`, `"1ms"`, `"800ms"`}), pick(s.rand, []string{"null", "100", "1000"}))
	s.set(func(c *catalog.Catalog, _ int64) (*entry.Setting, error) { return c.PatchTopic(topic, patch) })
}

func (s *sim) changeIndexes() {
	fields := pick(s.rand, []string{`[]`, `["colour"]`, `["sign.labels"]`, `["colour","sign.labels"]`, `["sign.labels","colour"]`})
	s.set(func(c *catalog.Catalog, _ int64) (*entry.Setting, error) {
		t, missing := c.Type("agent")
		if missing != nil {
			return nil, missing
		}
		return t.Patch([]byte(`{"indexes":` + fields + `}`))
	})
}

// disposeOfLetter redrives or drops one of the subscriptions' dead letters, which may be gone already.
func (s *sim) disposeOfLetter() {
	if ids := s.oracle.feeds.asideIDs; len(ids) > 0 {
		id, action := recent(s, ids), pick(s.rand, []partition.DeadLetterAction{partition.Redrive, partition.Redrive, partition.Drop})
		h := s.route(id.Slot())
		s.operate(h, func() *problem.Problem { return h.Dispose(id, action) }, nil)
	}
}
