package replica

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/s2"

	"github.com/wasmactor/wasmactor/store/disk"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

// A checkpoint is every row in key order, each as a varint length and a key,
// then a varint length and a value. That is one S2 stream, cut into segments.

// segmentSize is about what a segment adds to the commit that carries it.
const segmentSize = 256 << 10

// ErrNoCheckpoint means that there is none to restore from.
var ErrNoCheckpoint = errors.New("the journal has no checkpoint")

// Checkpoint passes the state on disk to store, a segment at a time. A tight one
// is about 7% smaller, for more CPU. It may be called from any goroutine.
func (r *Replica) Checkpoint(ctx context.Context, tight bool, store func(*entry.Segment) error) (whole *entry.Checkpoint, _ error) {
	err := r.view(ctx, func(view pacedDisk) (err error) {
		whole, err = encode(view, tight, store)
		return err
	})
	return whole, err
}

func encode(view state.Disk, tight bool, store func(*entry.Segment) error) (*entry.Checkpoint, error) {
	s, mark, err := state.Open(view)
	if err != nil {
		return nil, err
	}
	cut := &segmenter{Checkpoint: entry.Checkpoint{Of: s.Position(), Mark: mark}, store: store}
	segments := bufio.NewWriterSize(cut, segmentSize)
	options := []s2.WriterOption{s2.WriterConcurrency(1), s2.WriterBlockSize(segmentSize)}
	if tight {
		options = append(options, s2.WriterBetterCompression())
	}
	rows := s2.NewWriter(segments, options...)
	var head []byte
	unread := view.Scan(nil, nil, func(key, value []byte) bool {
		head = binary.AppendUvarint(append(binary.AppendUvarint(head[:0], uint64(len(key))), key...), uint64(len(value)))
		if _, err = rows.Write(head); err == nil {
			_, err = rows.Write(value)
		}
		return err == nil
	})
	if unread != nil {
		return nil, state.Failure{Err: unread}
	}
	return &cut.Checkpoint, cmp.Or(err, rows.Close(), segments.Flush())
}

type segmenter struct {
	entry.Checkpoint
	store func(*entry.Segment) error
}

func (s *segmenter) Write(data []byte) (int, error) {
	s.Size += uint64(len(data))
	return len(data), s.store(&entry.Segment{Of: s.Of, Data: data})
}

// Restore makes cfg's folder from the journal's last checkpoint.
func Restore(ctx context.Context, cfg Config) error {
	commit, err := cfg.Stream.LastCheckpoint(ctx)
	if err != nil || commit == nil {
		return cmp.Or(err, ErrNoCheckpoint)
	}
	whole, err := CheckpointIn(commit)
	if err != nil {
		return err
	}
	follower, err := cfg.Stream.Follow(ctx, whole.Mark)
	if err != nil {
		return err
	}
	next := func() ([]byte, error) { return follower.Next(ctx) }
	cfg.Logger.Info("restoring from a checkpoint", "bytes", whole.Size)
	return build(cfg.Dir, func(draft string) error {
		db, err := disk.OpenToFill(draft, nil, cfg.Logger)
		if err != nil {
			return err
		}
		out := db.Bulk()
		if err = errors.Join(ReadRows(whole, next, out.Put), out.Close()); err == nil {
			err = db.Flushed(ctx)
		}
		return errors.Join(err, db.Close())
	})
}

// CheckRebuildable returns an error unless the journal alone adds up to the state, which it does not from a mend until the next checkpoint.
func CheckRebuildable(ctx context.Context, stream *journal.Stream) error {
	first, _, _ := stream.Extent()
	if first <= 1 {
		return nil
	}
	commit, err := stream.LastCheckpoint(ctx)
	whole := new(entry.Checkpoint)
	if commit != nil {
		whole, err = CheckpointIn(commit)
	}
	if err == nil && whole.Mark.Seq+1 < first {
		err = fmt.Errorf("%w: its records before %d are gone, and no checkpoint covers them", record.ErrDamaged, first)
	}
	return err
}

// CheckpointIn returns the checkpoint that a commit completes.
func CheckpointIn(commit []byte) (whole *entry.Checkpoint, _ error) {
	err := entry.Read(commit, func(_ uint64, e entry.Entry) error {
		if c, ok := e.(*entry.Checkpoint); ok {
			whole = c
		}
		return nil
	})
	if err == nil && whole == nil {
		err = fmt.Errorf("%w: its last checkpoint names no segments", record.ErrDamaged)
	}
	return whole, err
}

// ReadRows gives put each of a checkpoint's rows. next returns the commits after its mark, and then nil.
func ReadRows(whole *entry.Checkpoint, next func() ([]byte, error), put func(key, value []byte) error) error {
	in := bufio.NewReader(s2.NewReader(&segments{next: next, of: whole, left: whole.Size}))
	var row [2]bytes.Buffer
	for {
		for i := range row {
			n, err := binary.ReadUvarint(in)
			if i == 0 && errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			row[i].Reset() // It grows with what is there, and not with what the length claims.
			if _, err := io.CopyN(&row[i], in, int64(min(n, math.MaxInt64))); err != nil {
				return fmt.Errorf("reading a checkpoint's row: %w", err)
			}
		}
		if err := put(row[0].Bytes(), row[1].Bytes()); err != nil {
			return err
		}
	}
}

// segments reads one checkpoint's data from among the commits that carried it.
type segments struct {
	next func() ([]byte, error)
	of   *entry.Checkpoint
	left uint64
	data []byte
}

func (s *segments) Read(into []byte) (int, error) {
	for len(s.data) == 0 {
		if s.left == 0 {
			return 0, io.EOF
		}
		commit, err := s.next()
		if err != nil || commit == nil {
			return 0, cmp.Or(err, journal.ErrBehind)
		}
		if err := entry.Read(commit, func(_ uint64, e entry.Entry) error {
			if segment, ok := e.(*entry.Segment); ok && segment.Of == s.of.Of {
				s.data, s.left = append(s.data, segment.Data...), s.left-uint64(len(segment.Data))
			}
			return nil
		}); err != nil {
			return 0, err
		}
	}
	n := copy(into, s.data)
	s.data = s.data[n:]
	return n, nil
}
