package trace

import (
	"strings"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Kind is a span's part in a call, numbered as OTLP does.
type Kind uint8

// The kinds.
const (
	Server Kind = iota + 2
	Client
	Producer
	Consumer
)

// maxText bounds a span's name and each of its attributes, and so the memory of those that wait for export.
const maxText = 256

// Span is a piece of traced work. It holds names, ids and codes, and never a body.
type Span struct {
	entry.Trace              // What its children are given.
	Parent      [8]byte      // Zero for a root.
	Link        *entry.Trace // The trace that a root goes on from.
	Kind        Kind
	Name        string
	Start, End  int64  // In Unix nanoseconds.
	Error       string // A code, if it failed.
	Attributes  []Attribute
}

// Attribute is text or, if that is empty, a number.
type Attribute struct {
	Key, Text string
	Number    int64
}

// Describe names s by some words.
func (s *Span) Describe(kind Kind, words ...string) *Span {
	s.Kind, s.Name = kind, clip(strings.Join(words, " "))
	return s
}

// Text adds an attribute, unless it is empty.
func (s *Span) Text(key, text string) *Span {
	if text != "" {
		s.Attributes = append(s.Attributes, Attribute{Key: key, Text: clip(text)})
	}
	return s
}

// Number adds an attribute.
func (s *Span) Number(key string, n int64) *Span {
	s.Attributes = append(s.Attributes, Attribute{Key: key, Number: n})
	return s
}

// Outcome says how the work ended, with the code of its problem if it had one.
func (s *Span) Outcome(outcome, code string, failed bool) *Span {
	if failed {
		s.Error = clip(code)
	}
	return s.Text(KeyOutcome, outcome).Text(KeyCode, code)
}

// Context returns what s passes on. It shares no memory with s, since it may be kept for long.
func (s *Span) Context() *entry.Trace { return new(s.Trace) }

func clip(text string) string { return problem.ClipTo(text, maxText) }

// The keys of attributes. Those without the prefix are OpenTelemetry's own.
const (
	KeyType         = "wasmactor.actor.type"
	KeyID           = "wasmactor.actor.id"
	KeyCommand      = "wasmactor.command"
	KeyOutcome      = "wasmactor.outcome"
	KeyCode         = "wasmactor.code"
	KeyAttempt      = "wasmactor.attempt"
	KeyVersion      = "wasmactor.version"
	KeyStatus       = "wasmactor.status"
	KeyTopic        = "wasmactor.topic"
	KeyKey          = "wasmactor.key"
	KeyEndpoint     = "wasmactor.endpoint"
	KeySubscription = "wasmactor.subscription"
	KeySink         = "wasmactor.sink"
	KeySource       = "wasmactor.source"
	KeyMessageID    = "messaging.message.id"
	KeyCount        = "messaging.batch.message_count"
)
