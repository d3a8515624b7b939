package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/connect"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/entry"
)

const (
	// The pause after a failure doubles from the first to the last.
	firstSinkPause, lastSinkPause = 50 * time.Millisecond, 5 * time.Second
	// sinkPatience is how long a sink may take to open, or over one delivery.
	sinkPatience = time.Minute
)

// errRefused stands in the log for a sink's own words, which may quote the entry.
var errRefused = errors.New("it refused an entry; the subscription's error, and then the dead letter's, says why")

// A courier is the consumer that delivers a partition's part of a subscription to a sink outside.
type courier struct {
	*catalog.Subscription
	session *Session
	name    string
	ctx     context.Context
	stop    func() // Returns when it holds no entries.

	batching  sink.Batching
	failures  int    // In a row.
	unrefused uint64 // No entry from this offset on has been refused alone.
}

func (s *Session) startCourier(name string, subscription *catalog.Subscription) *courier {
	ctx, cancel := context.WithCancel(s.running)
	stopped := nudge.New()
	c := &courier{Subscription: subscription, session: s, name: name, ctx: ctx, stop: func() { cancel(); <-stopped }}
	s.workers.Go(func() {
		defer stopped.Send()
		defer s.troubles.Delete(name)
		if out := c.open(); out != nil {
			defer out.Close()
			c.run(out)
		}
	})
	return c
}

// Trouble returns why a subscription's sink last failed, if it has not worked since.
func (s *Session) Trouble(subscription string) string {
	cause, _ := s.troubles.Load(subscription)
	text, _ := cause.(string)
	return text
}

// open returns nil once the courier is stopped.
func (c *courier) open() sink.Sink {
	for {
		var out sink.Sink
		config, err := connect.Parse(c.Kind, c.Settings)
		target, ok := c.target()
		if !ok {
			return nil
		}
		if err == nil {
			ctx, cancel := context.WithTimeout(c.ctx, sinkPatience)
			out, err = config.Open(ctx, target)
			cancel()
		}
		if err == nil {
			c.batching = config.Batching()
			c.succeeded()
			return out
		}
		if !c.failed(err) {
			return nil
		}
	}
}

// target reports false if the session has ended.
func (c *courier) target() (_ sink.Target, ok bool) {
	s := c.session
	t := sink.Target{Subscription: c.name, Epoch: c.Epoch, Hosts: s.term.Server.Conn()}
	if at := s.engine.Known().Restored(); at != 0 {
		ok = s.do(func(p *partition.Partition) {
			t.Restore = &sink.Restore{Time: at, Slots: p.Range, Own: p.FeedAt(c.Feed, at)}
		})
		return t, ok
	}
	return t, true
}

func (c *courier) succeeded() {
	if c.failures > 0 {
		c.failures = 0
		c.session.troubles.Delete(c.name)
	}
}

// failed shows the cause and pauses. It reports whether to go on.
func (c *courier) failed(err error) bool {
	if c.ctx.Err() != nil {
		return false
	}
	c.session.troubles.Store(c.name, problem.Clip(err.Error()))
	return c.pause(err, lastSinkPause)
}

func (c *courier) pause(err error, longest time.Duration) bool {
	if c.failures++; c.failures == 1 {
		c.session.engine.warn("a subscription's sink failed", "subscription", c.name, "cause", err)
	}
	return nudge.Sleep(c.ctx, min(firstSinkPause<<min(c.failures-1, 16), longest), nil)
}

// run halves the batch after each refusal, to find the entry that causes it, and doubles it after each success.
func (c *courier) run(out sink.Sink) {
	for size := c.batching.Entries; c.ctx.Err() == nil; {
		taken := c.take(size)
		if len(taken.Entries) == 0 {
			continue
		}
		spans := c.session.engine.BeginDeliveries(c.name, c.Kind, taken.Entries)
		switch err := c.deliver(out, taken.Entries); {
		case err == nil:
			spans.End("delivered", "")
			c.succeeded()
			c.settle(&taken, partition.Ack, nil)
			if len(taken.Entries) < size && taken.Due != 0 {
				nudge.Sleep(c.ctx, c.session.engine.gaps.after(len(taken.Entries)), nil)
			}
			size = min(2*size, c.batching.Entries)
		case c.ctx.Err() != nil:
			spans.End("interrupted", "")
			c.settle(&taken, partition.Return, nil)
		case len(taken.Entries) > 1:
			spans.End("refused", "batch_refused")
			size = len(taken.Entries) / 2
			c.settle(&taken, partition.Return, nil)
		default:
			spans.End("refused", "delivery_failed")
			size = 1
			c.refused(&taken, err)
		}
	}
}

// refused starts an entry on the ladder, or takes its next step.
func (c *courier) refused(alone *partition.Taken, err error) {
	s := c.session
	s.troubles.Delete(c.name) // The partition shows this cause, for as long as the entry is retried.
	c.settle(alone, partition.Nack, err)
	// If it is now a dead letter, that must be durable before a cursor in the sink can pass it.
	for s.Barrier(s.running) != nil && s.running.Err() == nil {
		continue
	}
	// The ladder paces retries. New refusals in a row mean that the sink may be refusing everything.
	if offset := alone.Entries[0].Offset; offset >= c.unrefused {
		c.unrefused = offset + 1
		c.pause(errRefused, c.longestAfterRefusal())
	}
}

// longestAfterRefusal keeps the pause, which holds up all keys, within the ladder's.
func (c *courier) longestAfterRefusal() time.Duration {
	if len(c.Ladder) == 0 {
		return firstSinkPause
	}
	return min(time.Duration(c.Ladder[min(c.failures, len(c.Ladder)-1)])*time.Millisecond, lastSinkPause)
}

func (c *courier) take(size int) (taken partition.Taken) {
	q := &partition.Taking{Name: c.name, Max: size, Sink: true, BySlot: c.batching.BySlot}
	_ = c.session.Poll(c.ctx, time.Hour, func(p *partition.Partition, durable uint64) (bool, int64, *problem.Problem) {
		if p.Catalog().Subscriptions[c.name] != c.Subscription { // It is about to be stopped.
			return false, never, nil
		}
		taken, _ = p.Take(q, durable)
		return len(taken.Entries) > 0, taken.Due, nil
	}, SubscriptionNews(c.name, c.Subscription)...) // It fails only when the session ends, and so the courier.
	return taken
}

// SubscriptionNews is what a subscription's consumers listen to.
func SubscriptionNews(name string, s *catalog.Subscription) []abi.Address {
	return []abi.Address{{Type: s.Feed}, {Type: entry.Subscriptions + name}}
}

// deliver tries one batch until it is taken or refused, or the courier is stopped.
func (c *courier) deliver(out sink.Sink, entries []feed.Entry) error {
	for {
		ctx, cancel := context.WithTimeout(c.ctx, sinkPatience)
		err := out.Deliver(ctx, entries)
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("no answer in %s: %s", sinkPatience, err.Error())
		}
		cancel()
		if err == nil || errors.As(err, new(sink.Refusal)) || !c.failed(err) {
			return err
		}
	}
}

func (c *courier) settle(taken *partition.Taken, verdict partition.Verdict, cause error) {
	q := &partition.Settling{Name: c.name, Verdict: verdict, Sink: true, Receipts: make([]feed.Receipt, len(taken.Entries))}
	for i := range q.Receipts {
		q.Receipts[i] = taken.Receipt(i)
	}
	if cause != nil {
		q.Error = cause.Error()
	}
	c.session.do(func(p *partition.Partition) { _, _ = p.Settle(q) }) // It fails only if the subscription has changed.
}
