package kafka

import (
	"bytes"
	"errors"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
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
