package journal

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/wasmactor/wasmactor/store/record"
)

// ErrTrimmed means that a record has made way for a checkpoint, from which the reader must start again.
var ErrTrimmed = errors.New("that part of the journal was trimmed")

// ErrBehind means that the stream has records that the writer has not read.
var ErrBehind = errors.New("the journal has moved on")

// Follower reads a stream's commits in order. It is for one goroutine at a time.
type Follower struct {
	stream *Stream
	reader record.Reader
	whole  record.Mark
	// linked says that the reader's mark is known to be on this stream's chain.
	linked bool
}

// Follow reads on from a mark. On a standalone host it refuses a stream that
// has lost records; in a cluster a copy that ends sooner is only behind.
func (st *Stream) Follow(ctx context.Context, from record.Mark) (*Follower, error) {
	if st.server.cluster == nil {
		if err := st.checkAlone(from); err != nil {
			return nil, err
		}
	}
	f := &Follower{stream: st, reader: record.Reader{Mark: from}, whole: from, linked: from.Seq == 0}
	err := f.link(ctx)
	if from.Seq == 0 || errors.Is(err, ErrTrimmed) {
		_, err = st.record(ctx, from.Seq+1) // Its link to from is as good a proof.
	}
	// Whatever else is in the way, Next and Claim will meet it again.
	if errors.Is(err, ErrTrimmed) || errors.Is(err, record.ErrDamaged) || errors.Is(err, record.ErrNewer) {
		return nil, err
	}
	return f, nil
}

func (st *Stream) checkAlone(from record.Mark) error {
	if err := vet(st.server.folder, st.name, from.Seq); err != nil {
		return err
	}
	known := max(from.Seq, st.server.witnesses.seq(st.name))
	switch _, end, _ := st.Extent(); {
	case end >= known:
		return nil
	case st.store() == nil:
		return gone(st.name, known)
	default:
		return fmt.Errorf("%w: the stream %s ends at record %d, and once reached %d", record.ErrDamaged, st.name, end, known)
	}
}

// link proves that the state which has reached the reader's mark came from this stream.
func (f *Follower) link(ctx context.Context) error {
	if f.linked {
		return nil
	}
	at := f.reader.Mark
	m, err := f.stream.record(ctx, at.Seq)
	if err != nil {
		return err
	}
	err = isAt(at, m.data, f.stream.name)
	f.linked = err == nil
	return err
}

func isAt(at record.Mark, data []byte, stream string) error {
	found, err := record.MarkOf(at.Seq, data)
	if err == nil && found != at {
		err = fmt.Errorf("%w: record %d of %s is not the one that the state folder was built from", record.ErrDamaged, at.Seq, stream)
	}
	return err
}

// Next returns the next commit, or nil if there is none just now.
func (f *Follower) Next(ctx context.Context) ([]byte, error) {
	for {
		m, err := f.stream.record(ctx, f.reader.Mark.Seq+1)
		if errors.Is(err, errAbsent) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		before := f.reader
		commit, err := f.reader.Next(m.seq, m.data)
		if err == nil && commit != nil {
			commit, err = unpack(commit, m.seq)
		}
		if err != nil {
			f.reader = before
			return nil, doing("reading "+f.stream.name, err)
		}
		f.linked = true
		if !f.reader.Midway() {
			f.whole = f.reader.Mark
		}
		if commit != nil {
			return commit, nil
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
}

// Mark is the end of the last whole commit, fence or barrier that was read.
func (f *Follower) Mark() record.Mark { return f.whole }

// Claim fences off every earlier owner, provided that the follower has read all
// there is; otherwise it returns [ErrBehind]. The follower stays where it was,
// and will read the fence if that was stored.
func (f *Follower) Claim(ctx context.Context) (*Log, error) {
	st := f.stream
	if _, last, _ := st.Extent(); last > f.reader.Mark.Seq {
		return nil, fmt.Errorf("claiming %s: %w", st.name, ErrBehind)
	}
	// A fence that follows from a foreign mark would break the chain for everyone.
	if err := f.link(ctx); errors.Is(err, errAbsent) {
		return nil, fmt.Errorf("claiming %s: the copy has yet to reach record %d: %w", st.name, f.reader.Mark.Seq, ErrBehind)
	} else if err != nil {
		return nil, err
	}
	if err := st.server.guardAlone(st.name); err != nil { // Whoever made the stream may have given up before it heard so.
		return nil, err
	}
	w, err := st.server.witnesses.open(st.name)
	if err != nil {
		return nil, err
	}
	l := &Log{stream: st, witness: w}
	if l.mark, err = f.reader.Mark.Fence(rand.Uint64(), l.storeUnder(ctx, st.subject())); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}
