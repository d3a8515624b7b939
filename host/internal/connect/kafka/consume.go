package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

const (
	// sessionTimeout is how long a dead host keeps its partitions. Brokers by default allow no less.
	sessionTimeout = 6 * time.Second
	commitEvery    = 250 * time.Millisecond
	// A consumer holds two fetches: one that it hands over, and the next.
	maxFetch, maxPartitionFetch = 4 << 20, 512 << 10
	// leavePatience bounds the last commit and leaving the group, which only spare the others some time.
	leavePatience = 2 * time.Second
	// oversizePause is the rest after a batch that is too large, which each try expands again and only an operator can get past.
	oversizePause = time.Minute
)

// Batch is records of one partition, in order.
type Batch struct {
	// Stream names the group and the partition. A topic that is made anew has other streams.
	Stream  string
	Records []*kgo.Record
}

// Number rises along a stream. A broker that has lost the end of its log uses those offsets again, but in a later epoch.
func Number(r *kgo.Record) uint64 { return uint64(max(r.LeaderEpoch, 0))<<32 + uint64(r.Offset) }

// Handler is what a consumer works for.
type Handler interface {
	// Handle returns nil once the records are safe, so that their offsets may be committed. Its
	// batches of one stream never leave a gap after those that any consumer has handled.
	Handle(context.Context, Batch) error
	// Trouble is told why the consumer is held up, and nil when it is not.
	Trouble(error)
	// Lost is told that Kafka no longer has records that it once had.
	Lost(error)
	// Missed is told of offsets that Kafka deleted before the group had read them.
	Missed(topic string, partition int32, from, to int64)
}

type consumer struct {
	Source
	starts   Starts
	handler  Handler
	topics   kadm.TopicDetails
	client   *kgo.Client
	places   places
	expander *expander
}

// Consume is a member of the group until ctx ends, Handle fails, or it must begin again.
func (s Source) Consume(ctx context.Context, starts Starts, handler Handler) error {
	c := &consumer{Source: s, starts: starts, handler: handler, places: places{reader: s.Reader, of: map[partitionID]place{}}}
	err := s.inquire(ctx, s.topics(), func(_ context.Context, kafka inquiry) error {
		c.topics = kafka.topics
		return nil
	})
	if err != nil {
		return err
	}
	if c.expander, err = newExpander(machine.Scale(maxExpanded)); err != nil {
		return err
	}
	life, abort := context.WithCancel(kgo.PreCommitFnContext(context.WithoutCancel(ctx), c.places.stamp))
	defer abort()
	if c.client, err = s.client(append(c.groupOptions(), kgo.WithContext(life))...); err != nil {
		return err
	}
	for err == nil {
		err = c.poll(ctx)
	}
	leaving := time.AfterFunc(leavePatience, abort)
	c.client.CloseAllowingRebalance()
	if leaving.Stop(); errors.Is(err, kgo.ErrMaxDecompress) {
		handler.Trouble(err)
		nudge.Sleep(ctx, oversizePause, nil)
	}
	return err
}

func (c *consumer) groupOptions() []kgo.Opt {
	return []kgo.Opt{
		kgo.ConsumerGroup(c.Group), kgo.ConsumeTopics(c.Source.topics()...), kgo.WithHooks(c),
		kgo.OnPartitionsAssigned(c.joined), kgo.OnOffsetsFetched(c.places.recall), kgo.AdjustFetchOffsetsFn(c.begin),
		kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(sessionTimeout / 12),
		kgo.AutoCommitMarks(), kgo.AutoCommitInterval(commitEvery), kgo.BlockRebalanceOnPoll(),
		// A transaction's marker takes an offset, which would count as lag until it was committed.
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(),
		kgo.FetchMaxBytes(maxFetch), kgo.FetchMaxPartitionBytes(maxPartitionFetch), kgo.FetchMaxWait(time.Second), kgo.WithDecompressor(c.expander),
	}
}

// joined is called after each rebalance, also for a member that is given no partition.
func (c *consumer) joined(context.Context, *kgo.Client, map[string][]int32) { c.handler.Trouble(nil) }

// OnGroupManageError implements [kgo.HookGroupManageError]. A poll has the same error, but perhaps only after the next joining.
func (c *consumer) OnGroupManageError(err error) {
	c.handler.Trouble(fmt.Errorf("cannot take part in the Kafka group %q: %w", c.Group, err))
}

// begin gives a start to the partitions just assigned for which the group has no offset, or another journal's.
func (c *consumer) begin(_ context.Context, offsets map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
	for topic, partitions := range offsets {
		for partition, offset := range partitions {
			id, start := partitionID{topic, partition}, c.starts.of(c.topics[topic], partition)
			if at := c.places.get(id); at.again {
				partitions[partition] = kgo.NewOffset().At(at.first)
			} else if offset.EpochOffset().Offset < 0 && start >= 0 {
				partitions[partition] = kgo.NewOffset().At(start)
				c.places.set(id, placeAt(start))
			}
		}
	}
	return offsets, nil
}

// poll hands over one fetch, its partitions side by side, while the client gets the next.
func (c *consumer) poll(ctx context.Context) error {
	fetches := c.client.PollFetches(ctx)
	defer c.client.AllowRebalance()
	c.expander.handedOver()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var broken error
	handling, ctx := errgroup.WithContext(ctx)
	for _, fetch := range fetches {
		for _, topic := range fetch.Topics {
			id := cmp.Or(topic.TopicID, c.topics[topic.Topic].ID) // Old brokers give it late, or not at all.
			for _, p := range topic.Partitions {
				broken = cmp.Or(broken, c.judge(topic.Topic, p.Err))
				if len(p.Records) > 0 {
					stream := fmt.Sprintf("%s/%s/%x/%d", c.Group, topic.Topic, id, p.Partition)
					handling.Go(func() error { return c.handle(ctx, stream, p) })
				}
			}
		}
	}
	return cmp.Or(handling.Wait(), broken)
}

// judge returns the errors that the client does not get over by itself.
func (c *consumer) judge(topic string, err error) error {
	if _, ok := errors.AsType[*kgo.ErrDataLoss](err); ok {
		c.handler.Lost(err)
	} else if large, ok := errors.AsType[*kgo.ErrDecompressTooLarge](err); ok {
		return c.expander.refusal(large)
	} else if _, told := errors.AsType[*kgo.ErrGroupSession](err); err != nil && !told && !errors.Is(err, errFetchFull) {
		return fmt.Errorf("reading the Kafka topic %q: %w", topic, err)
	}
	return nil
}

func (c *consumer) handle(ctx context.Context, stream string, p kgo.FetchPartition) error {
	first, last := p.Records[0], p.Records[len(p.Records)-1]
	id := partitionID{last.Topic, last.Partition}
	at := c.places.get(id)
	// Compaction and aborted transactions leave gaps too, but only after the log's start.
	if gap := at.deleted(min(p.LogStartOffset, first.Offset)); gap > 0 {
		c.handler.Missed(id.topic, id.partition, at.next, at.next+gap-1)
		at.missed += gap
	}
	if records := slices.DeleteFunc(p.Records, func(r *kgo.Record) bool { return r.Attrs.IsControl() }); len(records) > 0 {
		if err := c.handler.Handle(ctx, Batch{stream, records}); err != nil {
			return err
		}
	}
	c.places.set(id, at.after(first.Offset, last.Offset))
	c.client.MarkCommitRecords(last)
	return nil
}
