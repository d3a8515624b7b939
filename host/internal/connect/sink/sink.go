// Package sink is what a subscription needs of a system outside the host.
package sink

import (
	"context"

	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Config is a sink's settings, once they are known to be well formed.
type Config interface {
	// Open connects, and checks all that can be checked without an entry. Each partition's owner opens its own.
	Open(context.Context, Target) (Sink, error)
	// Shown is the settings without their secrets, to be written as JSON.
	Shown() any
	// Batching says how entries must be handed over.
	Batching() Batching
}

// Batching bounds one delivery.
type Batching struct {
	Entries int
	// BySlot keeps the order of all keys that share an [entry.Slot], so that one offset for each slot is an exact cursor.
	BySlot bool
}

// Target is what a sink is opened for.
type Target struct {
	Subscription string
	// Epoch rises when the subscription is rewound or made anew, after which the same offsets come again.
	Epoch uint64
	// Hosts reaches every host of the cluster, on subjects under "host.".
	Hosts *nats.Conn
	// Restore is nil unless the data came from a backup.
	Restore *Restore
}

// Restore says where a partition's feed parts from that of its original, which may have gone on and used the same offsets.
type Restore struct {
	Time  int64
	Slots entry.Range
	Own   uint64 // The first offset that is not from the backup.
}

// Sink gets one delivery at a time, in order of offset.
type Sink interface {
	// Deliver returns nil once the other system has all the entries. After a
	// [Refusal] they come again in smaller batches, and one that is refused alone
	// climbs the ladder to a dead letter. After any other error the same batch
	// comes again, for ever, so Deliver must reconnect by itself. An error's text is
	// shown to operators: it names the cause, and holds no secret.
	Deliver(context.Context, []feed.Entry) error
	Close()
}

// Refusal is the error of a system that works, but may not like one of the entries.
type Refusal struct{ Err error }

func (r Refusal) Error() string { return r.Err.Error() }
func (r Refusal) Unwrap() error { return r.Err }
