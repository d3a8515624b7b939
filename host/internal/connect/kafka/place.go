package kafka

import (
	"context"
	"strconv"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// missedNote, with a count, is a committed offset's metadata. There it outlasts any host, and all see the same.
const missedNote = "missed="

// place is where a group is in a partition.
type place struct {
	next   int64 // Negative if it is to begin wherever the log does.
	missed int64 // How many earlier offsets Kafka deleted before they were read.
}

func committedPlace(offset int64, metadata string) place {
	at := place{next: offset}
	if count, ours := strings.CutPrefix(metadata, missedNote); ours {
		at.missed, _ = strconv.ParseInt(count, 10, 64) // Anything else is none.
	}
	return at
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
	mu sync.Mutex
	of map[partitionID]place
}

func (all *places) get(id partitionID) place {
	all.mu.Lock()
	defer all.mu.Unlock()
	if at, known := all.of[id]; known {
		return at
	}
	return place{next: -1}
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
			all.set(partitionID{topic.Topic, p.Partition}, committedPlace(p.Offset, metadata))
		}
	}
	return nil
}

// stamp adds the notes to a commit.
func (all *places) stamp(commit *kmsg.OffsetCommitRequest) error {
	for _, topic := range commit.Topics {
		for i, p := range topic.Partitions {
			if at := all.get(partitionID{topic.Topic, p.Partition}); at.missed > 0 {
				topic.Partitions[i].Metadata = new(missedNote + strconv.FormatInt(at.missed, 10))
			}
		}
	}
	return nil
}
