package main

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/wasmactor/wasmactor/internal/services/kafka"
)

const pipelinePartitions = 4

// pipeline times orders that are already in one Kafka topic until a consumer has read all their events from another.
func pipeline(built string) {
	var asks, piped []float64
	withKafka(func(b *kafka.Broker) {
		n := *million / 9 * 3 // About as many as the HTTP run stores, since both slow down as the data grows.
		fillWithOrders(b, n)
		for round := range 4 {
			onHost(func(s *server) {
				s.deploy("order")
				drive(time.Second, s).commands()
				if rate := s.pipe(b, fmt.Sprint("out", round), n); round > 0 { // The first is for Kafka's compiler.
					piped = append(piped, rate)
				}
			})(built)
			onHost(func(s *server) {
				s.deploy("order")
				drive(time.Second, s).commands()
				if round > 0 {
					asks = append(asks, drive(9*time.Second, s).Rate)
				}
			})(built)
		}
	})
	report("Kafka to order to Kafka", perSecond(quantile(piped, .5)), "")
	report("  over keyed HTTP asks ("+perSecond(quantile(asks, .5))+")", fmt.Sprintf("%.2f×", quantile(piped, .5)/quantile(asks, .5)), "at least 2×")
}

// fillWithOrders has a thousand orders under way at a time, with ids like the HTTP driver's.
func fillWithOrders(b *kafka.Broker, n int) {
	const underWay = 1000
	ctx := context.Background()
	check(b.CreateTopic(ctx, "in", pipelinePartitions, nil))
	producer, err := b.Client(kgo.DefaultProduceTopic("in"))
	check(err)
	defer producer.Close()
	for first := 0; first < n/3; first += underWay {
		var records []*kgo.Record
		for step := range 3 {
			command, body := orderStep(step)
			for order := first; order < min(first+underWay, n/3); order++ {
				r := kgo.KeyStringRecord(fmt.Sprintf("k-%d-%d", order%256, order/256), body)
				r.Headers = []kgo.RecordHeader{{Key: "command", Value: []byte(command)}}
				records = append(records, r)
			}
		}
		check(producer.ProduceSync(ctx, records...).FirstErr())
	}
}

func (s *server) pipe(b *kafka.Broker, out string, n int) float64 {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	check(b.CreateTopic(ctx, out, pipelinePartitions, nil))
	reader, err := b.Client(kgo.ConsumeTopics(out), kgo.FetchMinBytes(256<<10), kgo.FetchMaxWait(50*time.Millisecond))
	check(err)
	defer reader.Close()
	s.subscribe("out", `{"type":"order"}`, fmt.Sprintf(`{"kafka":{"brokers":[%q],"topic":%q}}`, b.Addr, out))
	began := time.Now()
	s.must("PUT", "/v1/sources/in", fmt.Sprintf(
		`{"kafka":{"brokers":[%q],"topic":"in","group":%q,"from":"start"},"type":"order","command_header":"command"}`, b.Addr, out))
	for got := 0; got < n; {
		fetched := reader.PollFetches(ctx)
		check(fetched.Err())
		got += fetched.NumRecords()
	}
	return float64(n) / time.Since(began).Seconds()
}
