package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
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
