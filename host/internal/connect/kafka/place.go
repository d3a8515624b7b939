package kafka

import (
	"context"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// noteForm is a committed offset's metadata. There it outlasts any host, and all see the same.
const noteForm = "missed=%d first=%d restored=%d source=%s"

// place is where a group is in a partition.
type place struct {
	next   int64 // Negative if it is to begin wherever the log does.
	missed int64 // How many earlier offsets Kafka deleted before they were read.
	first  int64 // The lowest offset that the source has read, or negative.
	// again says that next is another journal's place, so that this one must read from first, and drop what it has.
	again bool
}

func placeAt(next int64) place { return place{next: next, first: -1} }

// committedPlace takes an offset with no note, as Kafka's tools set it, at its word.
func committedPlace(offset int64, note string, reader Reader) place {
	at, by := placeAt(offset), Reader{}
	_, _ = fmt.Sscanf(note, noteForm, &at.missed, &at.first, &by.Restored, &by.Name) // An older release noted only the first part.
	if by.Name != reader.Name {                                                      // What an earlier source of this group read would not be known for a repeat.
		at.first = -1
	}
	at.again = by.Restored != reader.Restored && at.first >= 0
	return at
}

// resume is the offset to read next.
func (at place) resume() int64 {
	if at.again {
		return at.first
	}
	return at.next
}

// after is the place once the records from first to last have been handled.
func (at place) after(first, last int64) place {
	if at.first >= 0 {
		first = min(first, at.first)
	}
	return place{next: last + 1, missed: at.missed, first: first}
}

// deleted counts the offsets from here on that a log no longer has. The client passes over them in silence.
func (at place) deleted(logStart int64) int64 {
	if at.next < 0 {
		return 0
	}
	return max(0, logStart-at.next)
}

type partitionID struct {
	topic     string
	partition int32
}

// places is a consumer's, in the partitions that it has been given.
type places struct {
	reader Reader

	mu sync.Mutex
	of map[partitionID]place
}

func (all *places) get(id partitionID) place {
	all.mu.Lock()
	defer all.mu.Unlock()
	if at, known := all.of[id]; known {
		return at
	}
	return placeAt(-1)
}

func (all *places) set(id partitionID, at place) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.of[id] = at
}

// recall takes over what the group has committed for partitions just assigned.
func (all *places) recall(_ context.Context, _ *kgo.Client, committed *kmsg.OffsetFetchResponse) error {
	for _, topic := range committed.Topics {
		for _, p := range topic.Partitions {
			var metadata string
			if p.Metadata != nil {
				metadata = *p.Metadata
			}
			all.set(partitionID{topic.Topic, p.Partition}, committedPlace(p.Offset, metadata, all.reader))
		}
	}
	return nil
}

// stamp adds the notes to a commit.
func (all *places) stamp(commit *kmsg.OffsetCommitRequest) error {
	for _, topic := range commit.Topics {
		for i, p := range topic.Partitions {
			at := all.get(partitionID{topic.Topic, p.Partition})
			topic.Partitions[i].Metadata = new(fmt.Sprintf(noteForm, at.missed, at.first, all.reader.Restored, all.reader.Name))
		}
	}
	return nil
}
