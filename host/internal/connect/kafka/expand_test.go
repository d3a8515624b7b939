package kafka

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/wasmactor/wasmactor/internal/machine"
)

func TestCompressedRecordsGrowOnlySoFar(t *testing.T) {
	const most = 8 << 20
	for _, codec := range []kgo.CompressionCodec{kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
		compressor, err := kgo.DefaultCompressor(codec)
		check(t, err)
		e, err := newExpander(most)
		check(t, err)
		for i, step := range []struct {
			size int
			want error
		}{{3 << 20, nil}, {3 << 20, nil}, {1000, errFetchFull}, {1000, nil}, {most + 1, kgo.ErrMaxDecompress}, {1000, errFetchFull}} {
			records, err := e.Decompress(compressor.Compress(new(bytes.Buffer), make([]byte, step.size)))
			if !errors.Is(err, step.want) || err == nil && len(records) != step.size {
				t.Errorf("%v, batch %d: got %d bytes, %v; want %v", codec, i, len(records), err, step.want)
			}
			if errors.Is(err, errFetchFull) {
				e.handedOver()
			}
		}
	}
}

var expand = flag.Bool("expand", false, "have a broker serve batches that expand to hundreds of megabytes")

// sizes keeps only the length of each value.
type sizes struct{ collector }

func (s *sizes) Handle(ctx context.Context, b Batch) error {
	for _, r := range b.Records {
		r.Value = fmt.Append(nil, len(r.Value))
	}
	return s.collector.Handle(ctx, b)
}

func TestASourceReadsAllThatFitsAndStopsAtABatchThatDoesNot(t *testing.T) {
	t.Parallel()
	s, count, size := sourceOf(t, newTopic(t, 3, nil), ""), 3, 1000
	if *expand {
		count, size = 12, machine.Scale(maxExpanded)/5
	}
	client := newClient(t, kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchMaxBytes(2*maxExpanded), kgo.BrokerMaxWriteBytes(4*maxExpanded))
	send := func(partition, size int) {
		check(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: s.Topic, Partition: int32(partition), Value: make([]byte, size)}).FirstErr())
	}
	for i := range count {
		send(i%3, size)
	}
	c := &sizes{collector{t: t, next: map[string]uint64{}}}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { _ = s.Consume(t.Context(), nil, c) })
	c.expect(slices.Repeat([]string{fmt.Sprint(size)}, count)...)
	if *expand {
		send(1, machine.Scale(maxExpanded)+1)
		eventually(t, func() error {
			c.mu.Lock()
			defer c.mu.Unlock()
			if !strings.Contains(fmt.Sprint(c.trouble), "offset 4 in partition 1") {
				return fmt.Errorf("the trouble is %w", c.trouble)
			}
			return nil
		})
		lags(t, s, nil, 1)
	}
}
