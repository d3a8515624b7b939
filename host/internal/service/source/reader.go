package source

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/connect/kafka"
	"github.com/wasmactor/wasmactor/host/internal/connect/registry"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/host/internal/service"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

// The pause after a failure doubles from firstPause to lastPause.
const firstPause, lastPause = 100 * time.Millisecond, 3 * time.Second

// reader is this host's part in one source.
type reader struct {
	stored
	name    string
	setting []byte
	host    service.Service
	logger  *slog.Logger

	decoder *registry.Decoder // Nil for JSON.
	trouble atomic.Pointer[string]
	stop    context.CancelFunc
}

// persist repeats work until it returns nil or ctx ends, and shows why meanwhile.
func (r *reader) persist(ctx context.Context, work func() error) error {
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		err := work()
		if ctx.Err() != nil {
			return err
		}
		if r.Trouble(err); err == nil {
			return nil
		}
		if !nudge.Sleep(ctx, pause, nil) {
			return ctx.Err()
		}
	}
}

func (r *reader) run(ctx context.Context) {
	_ = r.persist(ctx, func() (err error) { // It ends only with ctx, unless the source is paused.
		if r.stored, err = load(r.setting); err != nil || r.Paused {
			return err
		}
		if r.Kafka.Registry != nil && r.decoder == nil {
			if r.decoder, err = r.Kafka.Registry.Decoder(); err != nil {
				return err
			}
		}
		r.Kafka.Reader = kafka.Reader{Name: r.name, Restored: r.host.KnownCatalog().Restored()}
		return r.Kafka.Consume(ctx, r.Starts, r)
	})
}

func (r *reader) Trouble(err error) {
	if err == nil {
		if r.trouble.Swap(nil) != nil {
			r.logger.Info("a source is running again")
		}
	} else if r.trouble.Swap(new(err.Error())) == nil {
		r.logger.Warn("a source is held up, and keeps trying", "cause", err)
	}
}

func (r *reader) Lost(err error) {
	r.logger.Error("Kafka has lost records; those that had been read keep their effect", "cause", err)
}

func (r *reader) Missed(topic string, partition int32, from, to int64) {
	r.logger.Error("Kafka deleted records before the source had read them; let the topic keep them longer",
		"topic", topic, "partition", partition, "first_offset", from, "last_offset", to)
}

func (r *reader) Handle(ctx context.Context, batch kafka.Batch) error {
	records := r.convert(batch.Records)
	if r.decoder != nil {
		return r.decodeAndIngest(ctx, batch.Stream, records)
	}
	return r.ingest(ctx, batch.Stream, records)
}

func (r *reader) ingest(ctx context.Context, stream string, records []intake.Record) error {
	return r.persist(ctx, func() error {
		if known := r.host.KnownCatalog(); known != nil && !bytes.Equal(known.Sources[r.name], r.setting) {
			<-ctx.Done() // The source has just been changed or deleted, and the runner has yet to look.
			return ctx.Err()
		}
		return r.host.Ingest(ctx, r.name, r.name+"/"+stream, records).Err()
	})
}

// convert leaves it to Ingest to find what does not fit.
func (r *reader) convert(from []*kgo.Record) []intake.Record {
	records := make([]intake.Record, len(from))
	origin := fmt.Appendf(nil, "in %s, partition %d, offset ", from[0].Topic, from[0].Partition)
	for i, record := range from {
		records[i] = intake.Record{
			Number: kafka.Number(record), To: abi.Address{Type: r.Type, ID: string(record.Key)}, Command: header(record, r.CommandHeader, r.Command),
			Body: record.Value, Origin: string(strconv.AppendInt(origin, record.Offset, 10)),
			Trace: trace.Parse(header(record, trace.Parent, ""), header(record, trace.State, "")),
		}
	}
	return records
}

// header takes the last of its name, as Kafka's own clients do.
func header(record *kgo.Record, name, otherwise string) string {
	for _, h := range slices.Backward(record.Headers) {
		if name != "" && h.Key == name {
			return string(h.Value)
		}
	}
	return otherwise
}
