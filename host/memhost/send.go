package memhost

import (
	"bytes"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Command is an ask or a tell from outside.
type Command struct {
	To    abi.Address
	Name  string
	Body  []byte // JSON.
	Key   string // For idempotency; optional.
	Tell  bool
	Delay time.Duration // Of a tell.
}

// Message is a message and what has become of it, as GET /v1/messages/{id} shows it.
type Message = view.Message

// Send returns the command's message, or the [*Problem] for which it was not
// accepted. Later calls keep the message up to date, through restarts too.
func (h *Host) Send(c Command) (*Message, error) {
	command := &intake.Command{To: c.To, Name: c.Name, Body: bytes.Clone(c.Body), Key: c.Key, Tell: c.Tell}
	if c.Delay != 0 {
		command.At = h.Now().Add(c.Delay) // A delay would allow for a part of a millisecond, which this clock lacks.
	}
	r, refusal := intake.Request(h.owner.Catalog(), command.Identify(h.config.IDs))
	if refusal != nil {
		return nil, refusal
	}
	r.Release = func() {}
	if h.owner.Submit(r); r.Problem != nil && r.Problem.MessageID == "" {
		return nil, r.Problem
	}
	m := &Message{MessageID: r.Message.ID.String()}
	h.open = append(h.open, m)
	return m, h.Advance(0)
}

func (h *Host) refresh() {
	h.open = slices.DeleteFunc(h.open, func(m *Message) bool {
		id, _ := entry.ParseID(m.MessageID)
		*m, _ = h.owner.Message(id) // It is let go of before it can expire.
		return h.owner.State.Message(id).Place.Over()
	})
}

// Resume lets a stopped or retrying actor try its mail again, now.
func (h *Host) Resume(actor abi.Address) error {
	h.owner.Resume(actor)
	return h.Advance(0)
}

// Skip makes an actor's first message a dead letter, and lets the actor go on.
func (h *Host) Skip(actor abi.Address) error {
	h.owner.Skip(actor)
	return h.Advance(0)
}

// Redrive queues a dead letter again.
func (h *Host) Redrive(messageID string) error {
	id, _ := entry.ParseID(messageID)
	if refusal := h.owner.Dispose(id, partition.Redrive); refusal != nil {
		return refusal
	}
	return h.Advance(0)
}
