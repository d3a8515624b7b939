package kafka

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"
)

// maxExpanded is what one compressed batch may grow to, on a machine with ample memory.
const maxExpanded = 128 << 20

// errFetchFull ends a partition's share of a fetch. The client asks for the rest again.
var errFetchFull = errors.New("enough has been fetched for now")

// expander bounds what compressed records grow to. The client's own bound is for each batch, and a fetch can hold thousands.
type expander struct {
	batches kgo.Decompressor
	most    int          // For one batch. No other is begun once half as much is waiting.
	waiting atomic.Int64 // Bytes since the last poll.
}

func newExpander(most int) (*expander, error) {
	// Only a client can make a decompressor with a bound. This one never connects.
	maker, err := kgo.NewClient(kgo.MaxDecompressBatchBytes(most), kgo.DisableClientMetrics())
	if err != nil {
		return nil, err
	}
	defer maker.Close()
	return &expander{batches: maker.OptValue(kgo.WithDecompressor).(kgo.Decompressor), most: most}, nil
}

// Decompress implements [kgo.Decompressor].
func (e *expander) Decompress(batch []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	if e.waiting.Load() > int64(e.most/2) {
		return nil, errFetchFull
	}
	records, err := e.batches.Decompress(batch, codec)
	if errors.Is(err, kgo.ErrMaxDecompress) {
		e.waiting.Add(int64(e.most)) // It took that much to find out.
	}
	e.waiting.Add(int64(len(records)))
	return records, err
}

func (e *expander) handedOver() { e.waiting.Store(0) }

func (e *expander) refusal(large *kgo.ErrDecompressTooLarge) error {
	return fmt.Errorf("the batch at offset %d in partition %d of the Kafka topic %q expands to over %d MiB, which is this host's limit (%w); "+
		"have its producer send smaller ones, and to skip this one pause the source and move its group's offset to %d",
		large.Offset, large.Partition, large.Topic, e.most>>20, kgo.ErrMaxDecompress, large.NextOffset)
}
