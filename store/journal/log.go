package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/wasmactor/wasmactor/store/record"
)

const (
	streamName = "P0"
	subject    = "journal.P0"
	// replayWindow bounds the records fetched ahead of a replay.
	replayWindow = 8 << 20
)

// Log is a partition's stream, held by its owner.
type Log struct {
	js       jetstream.JetStream
	stream   jetstream.Stream
	writable context.Context
	witness  witness
	mark     record.Mark
	err      error
	scratch  []byte
}

// Claim replays the commits after from, each with the mark at its end, and then
// fences off every earlier owner. It refuses a log that has lost records.
func (s *Server) Claim(ctx context.Context, witnessPath string, from record.Mark, replay func([]byte, record.Mark) error) (*Log, error) {
	if err := vet(s.dir, streamName, from.Seq); err != nil {
		return nil, err
	}
	w, err := openWitness(witnessPath)
	if err != nil {
		return nil, err
	}
	l := &Log{js: s.js, writable: s.writable, witness: w}
	if err := l.claim(ctx, from, replay); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *Log) claim(ctx context.Context, from record.Mark, replay func([]byte, record.Mark) error) (err error) {
	known := max(from.Seq, l.witness.seq())
	l.stream, err = l.js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if known > 0 {
			return fmt.Errorf("%w: it is gone, and once held %d records", record.ErrDamaged, known)
		}
		l.stream, err = l.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: streamName, Subjects: []string{subject},
			Storage: jetstream.FileStorage, Retention: jetstream.LimitsPolicy, Discard: jetstream.DiscardNew,
			Duplicates: 100 * time.Millisecond, // The least: it is not used, and each start reads that much of the stream.
		})
	}
	if err != nil {
		return err
	}
	end := l.stream.CachedInfo().State.LastSeq
	if end < known {
		return fmt.Errorf("%w: it ends at record %d, and once reached %d", record.ErrDamaged, end, known)
	}
	if err := l.check(ctx, from); err != nil {
		return err
	}
	reader := record.Reader{Mark: from}
	if err := l.read(ctx, &reader, end, replay); err != nil {
		return err
	}
	l.mark, err = reader.Mark.Fence(rand.Uint64(), l.store)
	return err
}

// check proves that the state which has reached m came from this log.
func (l *Log) check(ctx context.Context, m record.Mark) error {
	if m.Seq == 0 {
		return nil
	}
	found, err := l.markAt(ctx, m.Seq)
	if err == nil && found != m {
		err = fmt.Errorf("%w: record %d is not the one that the state folder was built from", record.ErrDamaged, m.Seq)
	}
	return err
}

func (l *Log) markAt(ctx context.Context, seq uint64) (record.Mark, error) {
	msg, err := l.stream.GetMsg(ctx, seq)
	if err != nil {
		return record.Mark{}, unreadable(fmt.Sprint("record ", seq), err)
	}
	return record.MarkOf(seq, msg.Data)
}

func (l *Log) read(ctx context.Context, reader *record.Reader, end uint64, replay func([]byte, record.Mark) error) error {
	if reader.Mark.Seq == end {
		return nil
	}
	// A consumer skips what it cannot read, and would wait for ever for a lost last record.
	if _, err := l.markAt(ctx, end); err != nil {
		return err
	}
	consumer, err := l.stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: reader.Mark.Seq + 1,
	})
	if err != nil {
		return err
	}
	records, err := consumer.Messages(jetstream.PullMaxBytes(replayWindow))
	if err != nil {
		return err
	}
	defer records.Stop()
	defer context.AfterFunc(ctx, records.Stop)()
	for reader.Mark.Seq < end {
		msg, err := records.Next(jetstream.NextMaxWait(patience))
		if err != nil {
			return fmt.Errorf("reading record %d of the journal: %w", reader.Mark.Seq+1, errors.Join(ctx.Err(), err))
		}
		meta, err := msg.Metadata()
		if err != nil {
			return err
		}
		commit, err := reader.Next(meta.Sequence.Stream, msg.Data())
		if err == nil && commit != nil {
			if commit, err = unpack(commit, reader.Mark); err == nil {
				err = replay(commit, reader.Mark)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Append returns once the commit is on disk, with the log's new end. An empty
// commit writes nothing: the directory's lock already proves that this host is
// the owner. After an error the outcome is unknown until the next Claim, so
// every later Append fails too.
func (l *Log) Append(commit []byte) (record.Mark, error) {
	if l.err == nil {
		l.mark, l.err = l.mark.Commit(l.pack(commit), l.store)
	}
	return l.mark, l.err
}

func (l *Log) store(seq uint64, b []byte) error {
	if _, err := l.js.Publish(l.writable, subject, b, jetstream.WithExpectLastSequence(seq-1)); err != nil {
		return fmt.Errorf("appending record %d to the journal: %w", seq, cmp.Or(context.Cause(l.writable), err))
	}
	return l.witness.note(seq)
}

// Close lets go of the log.
func (l *Log) Close() error { return l.witness.file.Close() }
