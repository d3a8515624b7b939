package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

const maxGroup = 255

// Source is where records come from.
type Source struct {
	Connection
	Topic  string   `json:"topic,omitzero"`
	Topics []string `json:"topics,omitzero"`
	Group  string   `json:"group"`
	// From says where to begin in a partition for which the group has no offset.
	From string `json:"from"`
	// DecodeKey says that keys are in the wire format too.
	DecodeKey bool `json:"decode_key,omitzero"`
	// Reader is no setting.
	Reader Reader `json:"-"`
}

// Reader is whom a group's offsets are true of.
type Reader struct {
	Name     string // The source's, under which the journal knows the records that it has had.
	Restored int64  // When that journal was restored from a backup, or zero.
}

// Check fills in From's default, and says what is wrong with the settings. The caller must see to an empty Group.
func (s *Source) Check() error {
	s.From = cmp.Or(s.From, catalog.FromStart)
	if err := s.check(); err != nil {
		return err
	}
	if (s.Topic == "") == (len(s.Topics) == 0) {
		return errors.New(`give either "topic" or a list of "topics"`)
	}
	for _, topic := range s.topics() {
		if err := checkTopic(topic); err != nil {
			return err
		}
	}
	if s.DecodeKey && s.Registry == nil {
		return errors.New(`"decode_key" needs a "schema_registry"`)
	}
	if len(s.Group) > maxGroup {
		return fmt.Errorf("the group's name has %d bytes, and may have %d", len(s.Group), maxGroup)
	}
	if at, err := schedule.ParseTime(s.From); s.From != catalog.FromStart && s.From != catalog.FromNow && (err != nil || time.Until(at) > 0) {
		return fmt.Errorf(`"from" must be "start", "now" or a past time like "2026-01-31T08:00:00Z", not %.100q`, s.From)
	}
	return nil
}

func (s Source) topics() []string {
	if s.Topic != "" {
		return []string{s.Topic}
	}
	return slices.Compact(slices.Sorted(slices.Values(s.Topics)))
}

// Shown is the settings without their secrets.
func (s Source) Shown() Source {
	s.Connection = s.shown()
	return s
}

// Competes reports whether Kafka would give each of two sources only some of a topic's records.
func (s Source) Competes(other Source) bool {
	overlap := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
	}
	return s.Group == other.Group && overlap(s.Brokers, other.Brokers) && overlap(s.topics(), other.topics())
}

// Starts is what a source's From meant when it was made, by topic. Were each consumer
// to work that out, one that took over before the first commit would skip records.
type Starts map[string]start

type start struct {
	TopicID [16]byte        `json:"topic_id"`
	Offsets map[int32]int64 `json:"offsets"`
}

// of is -1 for a partition that came later, as all do in a topic that was made anew.
func (s Starts) of(topic kadm.TopicDetail, partition int32) int64 {
	known := s[topic.Topic]
	if offset, ok := known.Offsets[partition]; ok && known.TopicID == topic.ID {
		return offset
	}
	return -1
}

// FindStarts asks the brokers about the topics that are not known already, unless From needs no asking.
func (s Source) FindStarts(ctx context.Context, known Starts) (Starts, error) {
	if s.From == catalog.FromStart {
		return nil, nil
	}
	starts := Starts{}
	var unknown []string
	for _, topic := range s.topics() {
		if starts[topic] = known[topic]; starts[topic].Offsets == nil {
			unknown = append(unknown, topic)
		}
	}
	if unknown == nil {
		return starts, nil
	}
	return starts, s.inquire(ctx, unknown, func(ctx context.Context, kafka inquiry) (err error) {
		var listed kadm.ListedOffsets
		if at, notTime := schedule.ParseTime(s.From); notTime != nil {
			listed, err = kafka.ListCommittedOffsets(ctx, unknown...)
		} else {
			listed, err = kafka.ListOffsetsAfterMilli(ctx, max(at.UnixMilli(), 0), unknown...)
		}
		for name, topic := range kafka.topics {
			starts[name] = start{topic.ID, map[int32]int64{}}
			for partition, o := range listed[name] {
				starts[name].Offsets[partition] = o.Offset
			}
		}
		return cmp.Or(err, listed.Error())
	})
}

// Progress counts offsets that a group has not had.
type Progress struct {
	Lag    int64 // It could read these, and has not committed them.
	Missed int64 // Kafka deleted these first.
}

// Progress asks the brokers.
func (s Source) Progress(ctx context.Context, starts Starts) (progress Progress, _ error) {
	topics := s.topics()
	err := s.inquire(ctx, topics, func(ctx context.Context, kafka inquiry) error {
		committed, err := kafka.FetchOffsets(ctx, s.Group)
		// Kafka makes its own topic for offsets when it is first asked for one.
		for among(err, kerr.CoordinatorNotAvailable, kerr.CoordinatorLoadInProgress, kerr.NotCoordinator) && nudge.Sleep(ctx, 50*time.Millisecond, nil) {
			committed, err = kafka.FetchOffsets(ctx, s.Group)
		}
		if err = cmp.Or(err, committed.Error()); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
			return fmt.Errorf("reading the offsets of the group %q: %w", s.Group, err)
		}
		first, firstErr := kafka.ListStartOffsets(ctx, topics...)
		ends, err := kafka.ListCommittedOffsets(ctx, topics...)
		ends.Each(func(end kadm.ListedOffset) {
			at := placeAt(starts.of(kafka.topics[end.Topic], end.Partition))
			if o, ok := committed.Lookup(end.Topic, end.Partition); ok && o.At >= 0 {
				at = committedPlace(o.At, o.Metadata, s.Reader)
			}
			logStart := first[end.Topic][end.Partition].Offset
			progress.Lag += max(0, end.Offset-max(at.resume(), logStart))
			progress.Missed += at.missed + at.deleted(logStart)
		})
		return cmp.Or(firstErr, err, first.Error(), ends.Error())
	})
	return progress, err
}
