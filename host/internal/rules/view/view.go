// Package view is what callers are shown of a partition, with its names in JSON.
package view

import "github.com/go-json-experiment/json/jsontext"

// Page is part of a list.
type Page[T any] struct {
	Items []T     `json:"items"`
	Next  *string `json:"next"`
}

// Address names an actor.
type Address struct {
	Type string `json:"type"`
	ID   string `json:"id"`
}

// Error is why a message did not succeed.
type Error struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// Message is a message and what has become of it.
type Message struct {
	MessageID string         `json:"message_id"`
	Status    string         `json:"status"`
	Waiting   string         `json:"waiting,omitzero"` // What for, if it is queued and not just for its turn.
	Type      string         `json:"type"`
	ID        string         `json:"id"`
	Command   string         `json:"command"`
	Body      jsontext.Value `json:"body,omitzero"`
	Time      string         `json:"time"`
	Due       string         `json:"due,omitzero"`
	Attempts  uint32         `json:"attempts,omitzero"`
	Reply     jsontext.Value `json:"reply,omitzero"`
	Error     *Error         `json:"error,omitzero"`
	Key       string         `json:"idempotency_key,omitzero"`
	Sender    Address        `json:"sender,omitzero"`
	CausedBy  string         `json:"caused_by,omitzero"`
	Caused    []string       `json:"caused,omitzero"`
	TraceID   string         `json:"trace_id,omitzero"`
}

// Event is one event of an actor's history.
type Event struct {
	Seq  uint64         `json:"seq"`
	Name string         `json:"name"`
	Data jsontext.Value `json:"data"`
	Time string         `json:"time"`
}

// Actor is a line in the list of a type's actors.
type Actor struct {
	Type   string `json:"type"`
	ID     string `json:"id"`
	Seq    uint64 `json:"seq"`
	Status string `json:"status"`
	Depth  uint64 `json:"depth"`
}

// Topic is what is kept of a topic.
type Topic struct {
	Topic    string `json:"topic"`
	Messages uint64 `json:"messages"`
	Bytes    uint64 `json:"bytes"`
}

// Timer is a pending timer.
type Timer struct {
	Name      string         `json:"name"`
	Command   string         `json:"command"`
	Body      jsontext.Value `json:"body"`
	Due       string         `json:"due"`
	Every     string         `json:"every,omitzero"`
	Cron      string         `json:"cron,omitzero"`
	Zone      string         `json:"zone,omitzero"`
	MessageID string         `json:"message_id"`
}

// Mailbox says what an actor waits for.
type Mailbox struct {
	Status      string   `json:"status"`
	Depth       uint64   `json:"depth"`
	Stashed     uint64   `json:"stashed"`
	Explanation string   `json:"explanation"`
	Advice      string   `json:"advice,omitzero"`
	Head        *Message `json:"head,omitzero"`
	Parent      Address  `json:"parent,omitzero"`
}
