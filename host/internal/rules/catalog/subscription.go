package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Where a subscription can start, besides at a time.
const (
	FromStart = "start"
	FromNow   = "now"
)

const (
	defaultLease = 30 * time.Second
	// MaxLease bounds how long a consumer may hold entries without a word.
	MaxLease = 12 * time.Hour
	// maxSubscriptions bounds the work of a change to any setting, and the sinks' connections.
	maxSubscriptions = 10_000
)

// Definition is a subscription as its user gives it.
type Definition struct {
	Source     Origin                    `json:"source"`
	From       string                    `json:"from"`
	Filter     *feed.Filter              `json:"filter,omitzero"`
	RetryAfter []string                  `json:"retry_after"`
	Sink       map[string]jsontext.Value `json:"sink"`
}

// Origin names a type's events or a topic.
type Origin struct {
	Type  string `json:"type,omitzero"`
	Topic string `json:"topic,omitzero"`
}

// Feed is the name of its feed.
func (o Origin) Feed() string {
	if o.Type != "" {
		return o.Type
	}
	return entry.Topics + o.Topic
}

// Subscription never changes.
type Subscription struct {
	Definition
	Paused bool `json:"paused"`
	// PausedBy is [ByRestore], or empty if an operator did it.
	PausedBy string `json:"paused_by,omitzero"`
	// Epoch is when it was made or last rewound, which is to Start. A partition moves its cursor when that changes.
	Epoch uint64 `json:"epoch"`
	Start string `json:"start"`

	Parsed `json:"-"`
}

// Parsed is what follows from a [Definition].
type Parsed struct {
	Feed   string
	Ladder []int64
	// Kind names the sink, and Settings are its own. Those of a pull or an actor sink are read here.
	Kind     string
	Settings []byte
	Pull     *Pull
	Actor    *ActorSink
}

// Pull is the sink from which consumers take entries.
type Pull struct {
	Lease   string        `json:"lease,omitzero"`
	Ordered *bool         `json:"ordered,omitzero"`
	For     time.Duration `json:"-"` // Lease, parsed.
}

// ActorSink tells each entry's data to the actor that its key names.
type ActorSink struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

// ReadDefinition checks all that needs no catalog, except the settings of a sink outside the host.
func ReadDefinition(text []byte) (*Subscription, error) {
	s := new(Subscription)
	if err := json.Unmarshal(text, &s.Definition, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf(`%s; a subscription is like {"source":{"type":"order"},"sink":{"pull":{}}}, with "from", "filter" or "retry_after" if wanted`, schema.Cause(err))
	}
	if s.RetryAfter == nil {
		s.RetryAfter = DefaultSettings().RetryAfter
	}
	s.From = cmp.Or(s.From, FromStart)
	s.Start = s.From
	return s, s.parse()
}

func parseSubscription(text []byte) (*Subscription, error) {
	s := new(Subscription)
	if err := json.Unmarshal(text, s, json.RejectUnknownMembers(true)); err != nil {
		return nil, err
	}
	return s, s.parse()
}

func (s *Subscription) parse() (err error) {
	switch o := s.Source; {
	case (o.Type == "") == (o.Topic == ""):
		return errors.New(`the source must be {"type":NAME} or {"topic":NAME}`)
	case len(s.Sink) != 1:
		return errors.New(`the sink must be one of pull, actor, webhook, kafka, postgres and nats, as in {"pull":{}}`)
	case o.Topic != "":
		err = CheckName("topic", o.Topic)
	}
	if _, badStart := s.Since(); err != nil || badStart != nil {
		return cmp.Or(err, badStart)
	}
	if s.Ladder, err = parseLadder(s.RetryAfter); err != nil {
		return err
	}
	for kind, settings := range s.Sink {
		s.Feed, s.Kind, s.Settings = s.Source.Feed(), kind, settings
	}
	return cmp.Or(s.Filter.Compile(), s.parseSink())
}

func (s *Subscription) parseSink() (err error) {
	switch s.Kind {
	case "pull":
		s.Pull = new(Pull)
		if err = json.Unmarshal(s.Settings, s.Pull, json.RejectUnknownMembers(true)); err != nil {
			return fmt.Errorf(`%s; a pull sink is {}, or like {"lease":"2m","ordered":false}`, schema.Cause(err))
		}
		s.Sink[s.Kind], _ = json.Marshal(s.Pull) // So that it is shown as it was understood, without nulls.
		if s.Pull.For = defaultLease; s.Pull.Lease != "" {
			s.Pull.For, err = ParseLease(s.Pull.Lease)
		}
	case "actor":
		s.Actor = new(ActorSink)
		if err = json.Unmarshal(s.Settings, s.Actor, json.RejectUnknownMembers(true)); err != nil {
			return fmt.Errorf(`%s; an actor sink is {"type":NAME,"command":NAME}`, schema.Cause(err))
		}
		err = cmp.Or(CheckName("type", s.Actor.Type), CheckName("command", s.Actor.Command))
	}
	return err
}

// ParseLease reads the length of a lease.
func ParseLease(text string) (time.Duration, error) {
	d, err := schedule.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("lease: %w", err)
	} else if d < time.Millisecond || d > MaxLease {
		return 0, fmt.Errorf("the lease is %s, and must be from 1ms to %s", text, schedule.FormatDuration(MaxLease))
	}
	return d, nil
}

// Since returns the time that Start is, or zero.
func (s *Subscription) Since() (int64, error) {
	if s.Start == FromStart || s.Start == FromNow {
		return 0, nil
	}
	t, err := schedule.ParseTime(s.Start)
	if err != nil {
		return 0, fmt.Errorf(`a subscription starts from "start", "now" or a time: %w`, err)
	}
	return t.UnixMilli(), nil
}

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
