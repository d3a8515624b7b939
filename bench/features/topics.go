package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/internal/services/kafka"
)

// Both systems get the same messages, in the same batches, from as many publishers. One consumer
// reads beside them, and its position is on disk after each read. A run ends when it has all.
const (
	messageSize  = 400
	batchSize    = 1000
	publishers   = 4
	pullSize     = 10_000
	messageKeys  = 100_000
	messageKinds = 4096
)

// messages are JSON of random words, so that compression gains little.
func messages() (all [][]byte) {
	random := rand.New(rand.NewPCG(1, 1))
	for range messageKinds {
		m := fmt.Appendf(nil, `{"device":"%x","reading":%d,"ok":true,"tags":["eu","%x"],"note":"`, random.Uint64(), random.Uint32(), random.Uint32())
		for len(m) < messageSize-2 {
			m = append(m, "abcdefghijklmnopqrstuvwxyz0123456789    "[random.IntN(40)])
		}
		all = append(all, append(m, `"}`...))
	}
	return all
}

func appendKey(b []byte, i int) []byte { return strconv.AppendUint(b, scatter(i%messageKeys)>>32, 16) }

// flow returns the rate at which n messages go from publishers to a consumer, and that of the publishers.
func flow(n int, publisher func() (publish func(from, to int)), consume func() (count int)) (through, published float64) {
	var next atomic.Int64
	began := time.Now()
	together(2, func(side int) error {
		if side == 0 {
			for got := 0; got < n; {
				got += consume()
			}
			return nil
		}
		together(publishers, func(int) error {
			for publish := publisher(); ; {
				from := int(next.Add(batchSize)) - batchSize
				if from >= n {
					return nil
				}
				publish(from, min(from+batchSize, n))
			}
		})
		published = float64(n) / time.Since(began).Seconds()
		return nil
	})
	return float64(n) / time.Since(began).Seconds(), published
}

// consumer pulls and acknowledges, in memory that it keeps, as a Kafka client does.
type consumer struct {
	*server
	name string
	req  fasthttp.Request
	res  fasthttp.Response
	acks []byte
}

func (c *consumer) post(path string, body []byte) []byte {
	c.req.Header.SetMethod("POST")
	c.req.SetRequestURI(path)
	c.req.SetHost(c.client.Addr)
	c.req.Header.Set("Authorization", "Bearer "+token)
	c.req.SetBodyRaw(body)
	check(c.client.DoTimeout(&c.req, &c.res, requestTimeout))
	if c.res.StatusCode()/100 != 2 {
		check(fmt.Errorf("POST %s: %s", path, c.res.Body()))
	}
	return c.res.Body()
}

// pull calls got before it acknowledges.
func (c *consumer) pull(got func()) (count int) {
	rest := c.post(fmt.Sprintf("/v1/subscriptions/%s/pull?wait=1s&max=%d", c.name, pullSize), nil)
	c.acks = append(c.acks[:0], `{"receipts":[`...)
	for {
		var found bool
		if _, rest, found = bytes.Cut(rest, []byte(`Z","receipt":`)); !found {
			break
		}
		c.acks, count = append(append(c.acks, rest[:bytes.IndexByte(rest, '}')]...), ','), count+1
	}
	if count > 0 {
		got()
		c.post("/v1/subscriptions/"+c.name+"/ack", append(c.acks[:len(c.acks)-1], "]}"...))
	}
	return count
}

func (s *server) subscribe(name, source, sink string) {
	s.must("PUT", "/v1/subscriptions/"+name, fmt.Sprintf(`{"source":%s,"from":"now","sink":%s}`, source, sink))
}

func (s *server) topicFlow(n int, bodies [][]byte, topicOf func(batch int) string, consume func() int) (through, published float64) {
	return flow(n, func() func(from, to int) {
		c, body := &consumer{server: s}, []byte(nil)
		return func(from, to int) {
			body = body[:0]
			for i := from; i < to; i++ {
				body = append(appendKey(append(body, `{"key":"`...), i), `","data":`...)
				body = append(append(body, bodies[i%len(bodies)]...), "}\n"...)
			}
			c.post("/v1/topics/"+topicOf(from/batchSize)+"/batch", body)
		}
	}, consume)
}

func kafkaFlow(b *kafka.Broker, topic string, n int, bodies [][]byte) (through, published float64) {
	ctx := context.Background()
	check(b.CreateTopic(ctx, topic, 1, nil))
	producer, err := b.Client(kgo.DefaultProduceTopic(topic), kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerLinger(0))
	check(err)
	defer producer.Close()
	reader, err := b.Client(kgo.ConsumeTopics(topic), kgo.ConsumerGroup(topic), kgo.DisableAutoCommit(), kgo.FetchMaxPartitionBytes(pullSize*messageSize))
	check(err)
	defer reader.Close()
	// So that the time to join the group does not count.
	check(producer.ProduceSync(ctx, kgo.StringRecord("{}")).FirstErr())
	check(reader.PollFetches(ctx).Err())
	return flow(n, func() func(from, to int) {
		return func(from, to int) {
			records := make([]*kgo.Record, 0, to-from)
			for i := from; i < to; i++ {
				records = append(records, kgo.KeySliceRecord(appendKey(nil, i), bodies[i%len(bodies)]))
			}
			check(producer.ProduceSync(ctx, records...).FirstErr())
		}
	}, func() int {
		fetched := reader.PollRecords(ctx, pullSize)
		check(fetched.Err())
		check(reader.CommitUncommittedOffsets(ctx))
		return fetched.NumRecords()
	})
}

// withKafka runs a broker that flushes before each acknowledgement.
func withKafka(use func(*kafka.Broker)) {
	check(kafka.Missing())
	dir, err := os.MkdirTemp("", "wasmactor-kafka")
	check(err)
	defer os.RemoveAll(dir)
	b, err := kafka.Start(context.Background(), kafka.Config{Dir: dir, Settings: kafka.FlushEachMessage, Measured: true})
	check(err)
	defer b.Kill()
	use(b)
}

func topics(built string) {
	bodies := messages()
	var ours, theirs, oursIn, theirsIn []float64
	withKafka(func(b *kafka.Broker) {
		kafkaFlow(b, "warm-up", *million, bodies) // For its compiler.
		for round := range 3 {
			onHost(func(s *server) {
				s.subscribe("reader", `{"topic":"t"}`, `{"pull":{}}`)
				c := &consumer{server: s, name: "reader"}
				through, published := s.topicFlow(*million, bodies, func(int) string { return "t" }, func() int { return c.pull(func() {}) })
				ours, oursIn = append(ours, through), append(oursIn, published)
			})(built)
			through, published := kafkaFlow(b, fmt.Sprint("t", round), *million, bodies)
			theirs, theirsIn = append(theirs, through), append(theirsIn, published)
		}
	})
	report("400-byte messages, published in batches and pulled", perSecond(quantile(ours, .5)), "")
	report("  the same through Kafka, flushing before each acknowledgement", perSecond(quantile(theirs, .5)), "")
	report("  ours over Kafka's", fmt.Sprintf("%.2f×", quantile(ours, .5)/quantile(theirs, .5)), "at least 2×")
	report("  the publishers alone: ours, Kafka's", perSecond(quantile(oursIn, .5))+", "+perSecond(quantile(theirsIn, .5)), "")
}

func manyTopics(s *server) {
	body := string(messages()[0])
	publish := func(topics int) float64 {
		return s.rate(64, 2*time.Second, "POST", func(conn, n int) (string, string) {
			key := scatter(n*64+conn) % messageKeys // As many keys in all, however many topics they are in.
			return fmt.Sprintf("/v1/topics/t%d?key=%d", key%uint64(topics), key), body
		})
	}
	var one, many []float64
	for range 3 {
		one, many = append(one, publish(1)), append(many, publish(5000))
	}
	report("single publishes to one topic, 64 connections", perSecond(quantile(one, .5)), "")
	report("  to 5,000 topics, over that", fmt.Sprintf("%.2f×", quantile(many, .5)/quantile(one, .5)), "about 1×")
}
