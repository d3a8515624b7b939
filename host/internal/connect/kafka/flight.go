package kafka

import (
	"cmp"
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/store/entry"
)

// identity tells an entry from all others.
type identity struct {
	id     entry.ID
	offset uint64
}

func identify(e *feed.Entry) identity { return identity{e.ID, e.Offset} }

// flight is one delivery's records on their way.
type flight struct {
	began   time.Time
	waits   int // How many calls of Deliver have waited for it.
	entries []identity
	records []kgo.Record

	done   chan struct{}
	failed map[*kgo.Record]bool // These two are read once it is done.
	err    error
}

func launch(client *kgo.Client, entries []feed.Entry, records []kgo.Record) *flight {
	f := &flight{began: time.Now(), entries: make([]identity, len(entries)), records: records, done: make(chan struct{}), failed: map[*kgo.Record]bool{}}
	ctx, cancel := context.WithCancel(context.Background())
	left := len(records)
	landed := func(r *kgo.Record, err error) { // Called for one record at a time.
		if err != nil {
			f.failed[r], f.err = true, cmp.Or(f.err, err)
			cancel()
		}
		if left--; left == 0 {
			cancel()
			close(f.done)
		}
	}
	for i := range records {
		f.entries[i] = identify(&entries[i])
		client.Produce(ctx, &records[i], landed)
	}
	go func() { _ = client.Flush(context.Background()) }() // It fails only with its context.
	return f
}

// stored returns the entries that Kafka has acknowledged.
func (f *flight) stored() (ids []identity) {
	for i, id := range f.entries {
		if !f.failed[&f.records[i]] {
			ids = append(ids, id)
		}
	}
	return ids
}
