package partition

import (
	"maps"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// A message for a topic is mail for its key, so it can be delayed, prepared,
// looked up and sent between partitions like any other. Where that would be queued, it is published.

// Publish is the command of such mail.
const Publish = "publish"

// topicStep is how many topics one call looks at.
const topicStep = 1024

func (p *Partition) publishMail(m *entry.Message) {
	p.publish(m.To.Type, []entry.Item{{ID: m.ID, Key: m.To.ID, Data: m.Body, Time: p.now, Trace: m.Trace}})
	p.conclude(m, entry.Done, entry.Outcome{Status: problem.OK})
}

// PublishBatch publishes items that are all in the range, unless a batch of that name has been. It keeps them.
func (p *Partition) PublishBatch(topic, name string, items []entry.Item) {
	if name = batchTally + name; p.tally(name) == 0 {
		for i := range items {
			items[i].Time = p.now
			p.admitTrace(&items[i].Trace)
		}
		p.emit(&entry.Tally{Name: name, Number: 1, Expires: true})
		p.publish(entry.Topics+topic, items)
	}
}

// trimTopics takes a step through all topics, and looks at each that has settings of its own.
func (p *Partition) trimTopics(cursor *string) (more bool) {
	due, seen, from := slices.Sorted(maps.Keys(p.catalog.Topics)), 0, *cursor
	*cursor = ""
	p.state.Feeds(entry.Topics, from, func(topic string, f *state.Feed) bool {
		if seen++; seen > topicStep {
			*cursor = topic
			return false
		}
		if p.trimmable(topic, f) > f.First {
			due = append(due, topic)
		}
		return true
	})
	step := p.newStep(topicStep)
	for _, topic := range due {
		f, _ := p.state.Feed(entry.Topics + topic)
		if limit := p.trimmable(topic, &f); limit > f.First && (!step.take() || p.trim(topic, &f, limit)) {
			*cursor = from
			return true
		}
	}
	return false
}

// trimmable returns the offset up to which a topic may be trimmed, or zero if it keeps to its limits.
func (p *Partition) trimmable(topic string, f *state.Feed) uint64 {
	if !p.excess(topic, f.Oldest, f.Added-f.Dropped) {
		return 0
	}
	return p.floor(entry.Topics+topic, f)
}

// floor returns the offset before which every subscription is done with a feed.
func (p *Partition) floor(name string, f *state.Feed) uint64 {
	limit := f.End
	for _, s := range p.readers[name] {
		limit = min(limit, p.state.Cursor(s.name).Floor)
	}
	return limit
}

func (p *Partition) excess(topic string, oldest int64, bytes uint64) bool {
	r := p.catalog.Retention(topic)
	return oldest+r.Millis <= p.now || r.MaxBytes != nil && bytes > *r.MaxBytes
}

func (p *Partition) trim(topic string, f *state.Feed, limit uint64) (more bool) {
	e, met := &entry.Trim{Feed: entry.Topics + topic, Dropped: f.Dropped}, false
	e.Before, more = p.scan(e.Feed, f.First, everything, func(offset uint64, item *state.Item) bool {
		if met = offset == limit || !p.excess(topic, item.Time, f.Added-e.Dropped); !met {
			e.Dropped += item.Size()
		}
		e.Oldest = item.Time
		return !met
	})
	p.topicBytes -= e.Dropped - f.Dropped
	p.emit(e)
	return more && !met
}

// TopicBytes is the size of all the messages that are kept.
func (p *Partition) TopicBytes() uint64 { return p.topicBytes }

// Census counts what one partition keeps of a topic.
type Census struct {
	view.Topic
	next  uint64
	looks int
}

// Count takes a step, and reports whether another is needed: after a split, the other half's messages must be told from this one's.
func (p *Partition) Count(c *Census) (more bool) {
	name := entry.Topics + c.Topic.Topic
	f, _ := p.state.Feed(name)
	if c.looks++; c.looks == 1 {
		c.Messages, c.Bytes = f.End-f.First, f.Added-f.Dropped
	}
	unmixed := p.state.Unmixed(&f)
	if max(c.next, f.First) >= unmixed {
		return false
	}
	c.next, _ = p.scan(name, c.next, everything, func(offset uint64, item *state.Item) bool {
		if offset < unmixed && !p.shared(name, item) && c.Messages > 0 {
			c.Messages, c.Bytes = c.Messages-1, c.Bytes-min(c.Bytes, item.Size())
		}
		return offset < unmixed
	})
	return true
}

// Topics returns the names of some topics, in order from the given one on.
func (p *Partition) Topics(from string, limit int) (names []string) {
	p.state.Feeds(entry.Topics, from, func(topic string, _ *state.Feed) bool {
		names = append(names, topic)
		return len(names) < limit
	})
	return names
}
