package catalog

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// maxSubscriptions bounds the work of a change to any setting, and the sinks' connections.
const maxSubscriptions = 10_000

// Subscription returns a subscription, or the 404 that names the near matches.
func (c *Catalog) Subscription(name string) (*Subscription, *problem.Problem) {
	return findNamed(c.Subscriptions, "subscription", name)
}

// Subscribe returns the entry that makes a subscription, or changes one and keeps its cursor.
func (c *Catalog) Subscribe(name string, s *Subscription, now int64) (*entry.Setting, error) {
	if err := c.checkTypes(s); err != nil {
		return nil, err
	}
	switch old := c.Subscriptions[name]; {
	case old == nil && len(c.Subscriptions) >= maxSubscriptions:
		return nil, problem.New(problem.Conflict, "too_many_subscriptions", "there are %d subscriptions, which is the limit; delete some", maxSubscriptions)
	case old == nil:
		s.Epoch = c.nextEpoch(now)
	case old.Source != s.Source:
		return nil, problem.New(problem.Conflict, "source_changed",
			"the subscription %q reads %s, and its cursor means nothing elsewhere; delete it first, or choose another name", name, strings.Replace(old.Feed, ":", " ", 1))
	default:
		s.From, s.Paused, s.PausedBy, s.Epoch, s.Start = old.From, old.Paused, old.PausedBy, old.Epoch, old.Start
	}
	return s.setting(name)
}

// nextEpoch comes from the clock, so that a sink which outlives this host's data still sees it rise. The revision makes it unique.
func (c *Catalog) nextEpoch(now int64) uint64 { return uint64(now)<<16 + c.Revision }

func (c *Catalog) checkTypes(s *Subscription) error {
	if s.Source.Type != "" {
		t, missing := c.Type(s.Source.Type)
		for _, name := range s.Filter.EventNames() {
			if missing == nil {
				_, missing = t.find("event", name, t.Manifest.Events)
			}
		}
		if missing != nil {
			return missing
		}
	} else if len(s.Filter.EventNames()) > 0 {
		return errors.New(`a topic's messages have no names to filter by; use "keys", "key_prefix" or "data"`)
	}
	if s.Actor == nil {
		return nil
	}
	t, missing := c.Type(s.Actor.Type)
	if missing != nil {
		return missing
	}
	if s.Source.Type == t.Name && s.Filter == nil {
		return fmt.Errorf(`each %s would be told its own events, and then those that this causes, for ever; add a "filter" that names the events`, t.Name)
	}
	command, missing := t.Command(s.Actor.Command)
	if missing == nil && command.Private && s.Source.Topic != "" {
		return problem.New(problem.Forbidden, "private_command", "%s %q is private, and any caller can publish to a topic; name a public command", t.Name, s.Actor.Command)
	}
	return missing.Err()
}

// Rewind returns the entry that moves a subscription's cursor.
func (c *Catalog) Rewind(name, to string, now int64) (*entry.Setting, error) {
	return c.change(name, func(s *Subscription) { s.Start, s.Epoch = to, c.nextEpoch(now) })
}

// Pause returns the entry that pauses or resumes a subscription.
func (c *Catalog) Pause(name string, paused bool) (*entry.Setting, error) {
	return c.change(name, func(s *Subscription) { s.Paused, s.PausedBy = paused, "" })
}

func (c *Catalog) change(name string, edit func(*Subscription)) (*entry.Setting, error) {
	old, missing := c.Subscription(name)
	if missing != nil {
		return nil, missing
	}
	s := *old
	edit(&s)
	return s.setting(name)
}

func (s *Subscription) setting(name string) (*entry.Setting, error) {
	value, err := json.Marshal(s, json.Deterministic(true))
	return &entry.Setting{Name: subscriptionSetting + name, Value: value}, err
}

// Unsubscribe returns the entry that removes a subscription.
func Unsubscribe(name string) *entry.Setting { return &entry.Setting{Name: subscriptionSetting + name} }
