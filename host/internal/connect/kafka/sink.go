package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/wasmactor/wasmactor/host/internal/connect/registry"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
)

const (
	// defaultBatch is large since the client divides a delivery among the partitions.
	defaultBatch = 10_000
	// defaultLimit is Kafka's own max.message.bytes, for a user who may not read the topic's.
	defaultLimit = 1<<20 + 12
	// franz-go takes no limit below leastLimit, and no entry comes near mostLimit.
	leastLimit, mostLimit = 512, 16 << 20
	// maxEncoded bounds a delivery that grows as it is encoded. A larger one comes again in halves.
	maxEncoded = 64 << 20
	// A write that Kafka has not answered is reported after reportAfter, and made anew after abandonAfter.
	reportAfter, abandonAfter = 3 * time.Second, 2 * time.Minute
)

type sinkConfig struct {
	Connection
	Topic string `json:"topic"`
	Value string `json:"value"`
	Batch int    `json:"batch"`
	// Schema is set if, and only if, there is a Registry.
	Schema *registry.Subject `json:"schema,omitzero"`
}

// ParseSink reads a sink's settings.
func ParseSink(settings []byte) (sink.Config, error) {
	var c sinkConfig
	if err := sink.Decode(settings, &c, `{"brokers":["HOST:PORT"],"topic":"…"}, with "value", "batch", "tls", "sasl", "schema_registry" or "schema" if wanted`); err != nil {
		return nil, err
	}
	if err := c.chooseFormat(); err != nil {
		return nil, err
	}
	if c.Value != "entry" && c.Value != "data" {
		return nil, fmt.Errorf(`"value" must be "entry" or "data", not %.100q`, c.Value)
	}
	batch, err := sink.BatchOf(cmp.Or(c.Batch, defaultBatch))
	c.Batch = batch
	return c, cmp.Or(err, c.check(), checkTopic(c.Topic))
}

// chooseFormat fills in the defaults of Value and Schema.
func (c *sinkConfig) chooseFormat() error {
	if c.Registry == nil {
		if c.Value = cmp.Or(c.Value, "entry"); c.Schema != nil {
			return errors.New(`"schema" needs a "schema_registry"`)
		}
		return nil
	}
	if c.Value = cmp.Or(c.Value, "data"); c.Value == "entry" {
		return errors.New(`with a "schema_registry" the value is the entry's data, and headers tell the rest; leave out "value"`)
	}
	c.Schema = cmp.Or(c.Schema, &registry.Subject{})
	c.Schema.Name = cmp.Or(c.Schema.Name, c.Topic+"-value")
	return c.Schema.Check()
}

func (c sinkConfig) Shown() any {
	c.Connection = c.shown()
	return c
}

func (c sinkConfig) Batching() sink.Batching { return sink.Batching{Entries: c.Batch} }

func (c sinkConfig) Open(ctx context.Context, _ sink.Target) (sink.Sink, error) {
	p := &producer{sinkConfig: c, stored: map[identity]bool{}}
	if c.Registry != nil {
		var err error
		if p.encoder, err = c.Registry.Encoder(ctx, *c.Schema); err != nil {
			return nil, err
		}
	}
	if err := p.connect(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// producer repeats an entry only if it cannot know that Kafka has it.
type producer struct {
	sinkConfig
	encoder *registry.Encoder // Nil for JSON.
	client  *kgo.Client       // Nil after a failure.
	limit   int               // Of a batch of records, in bytes.
	// flight outlasts a Deliver that stops waiting. Kafka then drops the client's own repeats, as it would not drop ours.
	flight *flight
	// stored is what Kafka took of deliveries that failed.
	stored map[identity]bool
}

// connect reads the topic's limit, and makes a client for it unless there is one.
func (p *producer) connect(ctx context.Context) error {
	limit := defaultLimit
	err := p.inquire(ctx, []string{p.Topic}, func(ctx context.Context, kafka inquiry) error {
		configs, _ := kafka.DescribeTopicConfigs(ctx, p.Topic) // Without them, the broker does the refusing.
		topic, _ := configs.On(p.Topic, nil)
		for _, c := range topic.Configs {
			if n, err := strconv.Atoi(c.MaybeValue()); err == nil && c.Key == "max.message.bytes" {
				limit = min(max(n, leastLimit), mostLimit)
			}
		}
		return nil
	})
	if err != nil || p.client != nil && limit == p.limit {
		return err
	}
	p.Close()
	p.limit = limit
	p.client, err = p.Connection.client(
		kgo.DefaultProduceTopic(p.Topic), kgo.RequiredAcks(kgo.AllISRAcks()), kgo.ProducerBatchMaxBytes(int32(limit)),
		// A failed record takes with it all that is buffered for its partition. So if nothing
		// is sent until a whole delivery is buffered, no entry can pass an earlier one of its key.
		kgo.ManualFlushing(), kgo.MaxBufferedRecords(math.MaxInt32),
		kgo.RecordRetries(5), // Only while it is certain that Kafka does not have the record.
	)
	return err
}

func (p *producer) Deliver(ctx context.Context, entries []feed.Entry) error {
	if err := p.settle(ctx); err != nil {
		return err
	}
	missing := entries
	if len(p.stored) > 0 {
		missing = slices.DeleteFunc(slices.Clone(entries), func(e feed.Entry) bool { return p.stored[identify(&e)] })
	}
	if len(missing) > 0 {
		if err := p.send(ctx, missing); err != nil {
			return err
		}
	}
	for i := 0; i < len(entries) && len(p.stored) > 0; i++ {
		delete(p.stored, identify(&entries[i]))
	}
	return nil
}

func (p *producer) send(ctx context.Context, entries []feed.Entry) error {
	entries, err := p.inFormat(ctx, entries)
	if err != nil {
		return err
	}
	records, largest := encode(entries, p.Value == "data")
	if p.client == nil || largest > p.limit { // The limit may have been raised.
		if err := p.connect(ctx); err != nil {
			return err
		}
	}
	if largest > p.limit {
		return sink.Refusal{Err: fmt.Errorf("a record needs %d bytes, and the Kafka topic %q takes %d; raise its max.message.bytes", largest, p.Topic, p.limit)}
	}
	p.flight = launch(p.client, entries, records)
	return p.settle(ctx)
}

// inFormat returns the entries with their data as the topic wants it.
func (p *producer) inFormat(ctx context.Context, entries []feed.Entry) (_ []feed.Entry, err error) {
	if p.encoder == nil {
		return entries, nil
	}
	entries = slices.Clone(entries)
	size := 0
	for i := range entries {
		if entries[i].Data, err = p.encoder.Encode(ctx, entries[i].Data); errors.As(err, new(registry.Misfit)) {
			return nil, sink.Refusal{Err: err}
		} else if err != nil {
			return nil, err
		}
		if size += len(entries[i].Data); size > maxEncoded {
			return nil, sink.Refusal{Err: fmt.Errorf("the schema's defaults make one delivery larger than %d bytes", maxEncoded)}
		}
	}
	return entries, nil
}

// settle returns nil if there is no flight, or once Kafka has all of it.
func (p *producer) settle(ctx context.Context) error {
	f := p.flight
	if f == nil {
		return nil
	}
	f.waits++
	select {
	case <-f.done:
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(reportAfter):
		if time.Since(f.began) > abandonAfter {
			p.Close()
		}
		return p.explain(ctx, fmt.Errorf("no acknowledgement in %s", time.Since(f.began).Round(time.Second)))
	}
	if p.flight = nil; f.err != nil || f.waits > 1 {
		for _, id := range f.stored() {
			p.stored[id] = true
		}
	}
	if f.err == nil {
		return nil
	}
	p.Close() // The topic may have been made anew, or its limit changed.
	// Kafka objects to a record, such as one with no key in a compacted topic.
	if among(f.err, kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord) {
		return sink.Refusal{Err: fmt.Errorf("the Kafka topic %q refused a record: %w", p.Topic, f.err)}
	}
	return p.explain(ctx, f.err)
}

// explain prefers a cause that an operator can act on.
func (p *producer) explain(ctx context.Context, err error) error {
	return cmp.Or(p.inquire(ctx, []string{p.Topic}, nil), fmt.Errorf("writing to the Kafka topic %q: %w", p.Topic, err))
}

func (p *producer) Close() {
	if p.client != nil {
		p.client.Close()
	}
	p.client, p.flight = nil, nil
}
