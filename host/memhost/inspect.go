package memhost

import (
	"bytes"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
)

// These have the fields that the HTTP API shows.
type (
	Event   = view.Event
	Mailbox = view.Mailbox
	Timer   = view.Timer
)

// Read returns an actor's state or, given a name, a query's result.
func (h *Host) Read(actor abi.Address, query string, args []byte) ([]byte, error) {
	return h.read(&intake.Query{Actor: actor, Named: query != "", Name: query, Args: args})
}

// ReadAt returns an actor's state after that many events.
func (h *Host) ReadAt(actor abi.Address, seq uint64) ([]byte, error) {
	return h.read(&intake.Query{Actor: actor, Past: partition.Past{Events: &seq}})
}

func (h *Host) read(q *intake.Query) ([]byte, error) {
	r, refusal := intake.Read(h.owner.Catalog(), q)
	if refusal != nil {
		return nil, refusal
	}
	r.Release = func() {}
	h.owner.Read(r)
	if err := h.Advance(0); err != nil {
		return nil, err
	}
	if r.Problem != nil {
		return nil, r.Problem
	}
	return r.Reply, nil
}

// Mailbox says what an actor waits for.
func (h *Host) Mailbox(actor abi.Address) Mailbox { return h.owner.Mailbox(actor) }

// Events returns an actor's history.
func (h *Host) Events(actor abi.Address) []Event {
	return all(func(cursor string, page *partition.Pager[Event]) {
		_ = h.owner.Events(actor, uint64(number(cursor)), page) // Its only problem is that there are none.
	})
}

// Timers returns an actor's pending timers, by name.
func (h *Host) Timers(actor abi.Address) []Timer {
	return all(func(cursor string, page *partition.Pager[Timer]) { h.owner.Timers(actor, cursor, page) })
}

// Entry is a value in a topic, with the fields that a subscriber gets.
type Entry struct {
	ID   string         `json:"id"`
	Key  string         `json:"key"`
	Name string         `json:"name"` // The topic's.
	Data jsontext.Value `json:"data"`
	Time string         `json:"time"`
}

// Published returns what a topic keeps, oldest first.
func (h *Host) Published(topic string) (entries []Entry) {
	for _, e := range h.owner.Published(topic) {
		entries = append(entries, Entry{e.ID.String(), e.Key, e.Name, bytes.Clone(e.Data), schedule.FormatTime(e.Time)})
	}
	return entries
}

// DeadLetters returns them all, oldest first.
func (h *Host) DeadLetters() []Message {
	return all(func(cursor string, page *partition.Pager[Message]) {
		for from, end := cursor, h.owner.End(); from < end; {
			from = h.owner.DeadLetters(partition.Filter{}, from, end, page)
		}
	})
}

func all[T any](fill func(cursor string, page *partition.Pager[T])) (items []T) {
	for cursor := new(""); cursor != nil; {
		page := partition.Pager[T]{Limit: math.MaxInt}
		fill(*cursor, &page)
		items, cursor = append(items, page.Items...), page.Next
	}
	return items
}

// number is zero for the first page's empty cursor.
func number(cursor string) int64 {
	n, _ := strconv.ParseInt(cursor, 10, 64)
	return n
}
