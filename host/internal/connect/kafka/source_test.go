package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

func sourceOf(t *testing.T, topic, from string) Source {
	t.Helper()
	s := Source{Connection: plainly(), Topic: topic, From: from, Group: "group-" + topic + from}
	check(t, s.Check())
	return s
}

func produce(t *testing.T, topic string, values ...string) {
	t.Helper()
	produceWith(t, newClient(t), topic, values...)
}

func produceWith(t *testing.T, client *kgo.Client, topic string, values ...string) {
	t.Helper()
	for _, value := range values {
		check(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: []byte(value)}).FirstErr())
	}
}

func deleteTopic(t *testing.T, topic string) {
	t.Helper()
	_, err := kadm.NewClient(newClient(t)).DeleteTopic(t.Context(), topic)
	check(t, err)
	eventually(t, func() error {
		if plainly().inquire(t.Context(), []string{topic}, nil) == nil {
			return errors.New("the topic is still there")
		}
		return nil
	})
}

func lags(t *testing.T, s Source, starts Starts, want int64) {
	t.Helper()
	reaches(t, s, starts, Progress{Lag: want})
}

func reaches(t *testing.T, s Source, starts Starts, want Progress) {
	t.Helper()
	eventually(t, func() error {
		got, err := s.Progress(t.Context(), starts)
		if err == nil && got != want {
			return fmt.Errorf("got %+v, want %+v", got, want)
		}
		return err
	})
}

// collector drops repeats by their numbers, as a host does.
type collector struct {
	t       *testing.T
	mu      sync.Mutex
	next    map[string]uint64
	values  []string
	trouble error
}

// consume runs until the test ends.
func consume(t *testing.T, s Source, starts Starts) *collector {
	c := &collector{t: t, next: map[string]uint64{}}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for ; t.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
			c.Trouble(s.Consume(t.Context(), starts, c))
		}
	})
	return c
}

func (c *collector) Lost(err error) { c.t.Log("lost:", err) }

func (c *collector) Trouble(err error) {
	c.t.Log("trouble:", err)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trouble = err
}

func (c *collector) Missed(_ string, _ int32, from, to int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values = append(c.values, fmt.Sprintf("missed %d to %d", from, to))
}

func (c *collector) Handle(_ context.Context, b Batch) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range b.Records {
		if Number(r) >= c.next[b.Stream] {
			c.next[b.Stream], c.values = Number(r)+1, append(c.values, string(r.Value))
		}
	}
	return nil
}

func (c *collector) expect(values ...string) {
	c.t.Helper()
	eventually(c.t, func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if !slices.Equal(c.values, values) {
			return fmt.Errorf("got %q, want %q", c.values, values)
		}
		return nil
	})
}

// stuck never gets its records stored.
type stuck struct{ collector }

var errStuck = errors.New("the disk is full")

func (*stuck) Handle(context.Context, Batch) error {
	time.Sleep(3 * commitEvery)
	return errStuck
}

func TestOffsetsAreCommittedOnlyOnceHandled(t *testing.T) {
	t.Parallel()
	s := sourceOf(t, newTopic(t, 1, nil), "")
	produce(t, s.Topic, "a", "b", "c")
	equal(t, "the end", s.Consume(t.Context(), nil, &stuck{collector{t: t}}), errStuck)
	lags(t, s, nil, 3)
	t.Run("handled", func(t *testing.T) { consume(t, s, nil).expect("a", "b", "c") })
	lags(t, s, nil, 0)
	produce(t, s.Topic, "d")
	consume(t, s, nil).expect("d")
}

func TestOnlyCommittedTransactionsAreRead(t *testing.T) {
	t.Parallel()
	s := sourceOf(t, newTopic(t, 1, nil), "")
	c, client := consume(t, s, nil), newClient(t, kgo.TransactionalID(s.Topic))
	for i, end := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit, kgo.TryAbort} {
		check(t, client.BeginTransaction())
		produceWith(t, client, s.Topic, fmt.Sprint(i))
		check(t, client.EndTransaction(t.Context(), end))
	}
	c.expect("1")
	lags(t, s, nil, 0)
	produce(t, s.Topic, "plain")
	c.expect("1", "plain")
}

func TestAStartIsFixedWhenTheSourceIsMade(t *testing.T) {
	t.Parallel()
	topic, client, noon := newTopic(t, 1, nil), newClient(t), time.Now().Add(-time.Hour).Truncate(time.Second)
	for _, after := range []time.Duration{-time.Millisecond, 0} {
		check(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: []byte(after.String()), Timestamp: noon.Add(after)}).FirstErr())
	}
	now, since := sourceOf(t, topic, "now"), sourceOf(t, topic, noon.Format(time.RFC3339))
	found, err := now.FindStarts(t.Context(), nil)
	check(t, err)
	var stored Starts
	text, err := json.Marshal(found)
	check(t, errors.Join(err, json.Unmarshal(text, &stored)))

	produce(t, topic, "later")
	again, err := now.FindStarts(t.Context(), stored)
	check(t, err)
	lags(t, now, again, 1)
	consume(t, now, again).expect("later")

	found, err = since.FindStarts(t.Context(), nil)
	check(t, err)
	lags(t, since, found, 2)
	consume(t, since, found).expect("0s", "later")
}

func TestATopicThatIsMadeAnewIsReadFromItsStart(t *testing.T) {
	t.Parallel()
	s := sourceOf(t, newTopic(t, 1, nil), "now")
	produce(t, s.Topic, "before")
	starts, err := s.FindStarts(t.Context(), nil)
	check(t, err)
	produce(t, s.Topic, "old")
	c := consume(t, s, starts)
	c.expect("old")
	lags(t, s, starts, 0)

	deleteTopic(t, s.Topic)
	check(t, broker.CreateTopic(t.Context(), s.Topic, 1, nil))
	produce(t, s.Topic, "new", "newer", "newest")
	c.expect("old", "new", "newer", "newest")
}

func TestAMemberWithNoPartitionGetsOverItsTrouble(t *testing.T) {
	t.Parallel()
	s := sourceOf(t, newTopic(t, 1, nil), "")
	produce(t, s.Topic, "a")
	consume(t, s, nil).expect("a")
	idle := &collector{t: t, next: map[string]uint64{}, trouble: errors.New("the broker was down")}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { _ = s.Consume(t.Context(), nil, idle) })
	eventually(t, func() error {
		idle.mu.Lock()
		defer idle.mu.Unlock()
		return idle.trouble
	})
}

func TestRecordsDeletedBeforeTheyWereReadAreCounted(t *testing.T) {
	t.Parallel()
	s := sourceOf(t, newTopic(t, 1, nil), "")
	deleteBefore := func(offset int64) {
		var before kadm.Offsets
		before.AddOffset(s.Topic, 0, offset, -1)
		deleted, err := kadm.NewClient(newClient(t)).DeleteRecords(t.Context(), before)
		check(t, errors.Join(err, deleted.Error()))
	}
	reads := func(missed int64, values ...string) {
		t.Run("reading", func(t *testing.T) {
			consume(t, s, nil).expect(values...)
			reaches(t, s, nil, Progress{Missed: missed})
		})
	}
	produce(t, s.Topic, "0", "1")
	deleteBefore(1) // It was gone before the source began.
	reads(0, "1")

	produce(t, s.Topic, "2", "3", "4")
	deleteBefore(4)
	reaches(t, s, nil, Progress{Lag: 1, Missed: 2})
	reads(2, "missed 2 to 3", "4")

	produce(t, s.Topic, "5")
	deleteBefore(6)
	reaches(t, s, nil, Progress{Missed: 3})
	produce(t, s.Topic, "6")
	reads(3, "missed 5 to 5", "6")
}

func TestARestoredJournalGetsAgainAllThatItsOriginalRead(t *testing.T) {
	t.Parallel()
	s := sourceOf(t, newTopic(t, 1, nil), "")
	s.Reader.Name = "payments"
	reset := func(offset int64) { // As Kafka's tools do.
		var to kadm.Offsets
		to.AddOffset(s.Topic, 0, offset, -1)
		eventually(t, func() error { return kadm.NewClient(newClient(t)).CommitAllOffsets(t.Context(), s.Group, to) })
	}
	reads := func(values ...string) {
		t.Run("reading", func(t *testing.T) {
			lags(t, s, nil, int64(len(values)))
			consume(t, s, nil).expect(values...)
			lags(t, s, nil, 0)
		})
	}
	produce(t, s.Topic, "the group's earlier user's", "a", "b")
	reset(1)
	reads("a", "b")
	produce(t, s.Topic, "c")
	reads("c")

	s.Reader.Restored = 1
	reads("a", "b", "c")
	produce(t, s.Topic, "d")
	reads("d")

	s.Reader.Restored = 2
	reset(3)
	reads("c", "d")

	s.Reader.Name = "successor"
	produce(t, s.Topic, "e")
	reads("e")
	s.Reader.Restored = 3
	reads("e")
}

func TestAPartitionThatIsAddedIsReadFromItsStart(t *testing.T) {
	t.Parallel()
	s := sourceOf(t, newTopic(t, 1, nil), "now")
	produce(t, s.Topic, "before")
	starts, err := s.FindStarts(t.Context(), nil)
	check(t, err)
	added, err := kadm.NewClient(newClient(t)).CreatePartitions(t.Context(), 1, s.Topic)
	check(t, errors.Join(err, added.Error()))
	eventually(t, func() error {
		client := newClient(t, kgo.RecordPartitioner(kgo.ManualPartitioner()))
		return client.ProduceSync(t.Context(), &kgo.Record{Topic: s.Topic, Partition: 1, Value: []byte("added")}).FirstErr()
	})
	consume(t, s, starts).expect("added")
}
