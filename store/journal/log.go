package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/record"
)

const (
	// appendPatience is how long a cluster may take over one record. It outlasts an unhastened election.
	appendPatience = 10 * time.Second
	// resendAfter is how long an answer may take before its record is sent again.
	resendAfter = 250 * time.Millisecond
)

// Log is a stream, held by its owner. It is for one goroutine at a time.
//
// After an error the outcome is unknown until the next [Follower.Claim], so
// every later write fails too.
type Log struct {
	stream  *Stream
	witness witness
	mark    record.Mark
	err     error
	scratch []byte
}

// Mark is the end of what is known to be stored. Its epoch is this owner's.
func (l *Log) Mark() record.Mark { return l.mark }

// Append returns once the commit is on disk, with the log's new end. An empty
// commit writes nothing, and so proves nothing.
func (l *Log) Append(ctx context.Context, commit []byte) (record.Mark, error) {
	if l.err != nil {
		return l.mark, l.err
	}
	return l.advance(l.mark.Commit(l.pack(commit), l.storeUnder(ctx, l.stream.subject())))
}

// Barrier proves that this was still the owner at some time during the call.
// On a standalone host the directory's lock does, and nothing is written.
func (l *Log) Barrier(ctx context.Context) (record.Mark, error) {
	if l.err != nil || l.stream.server.cluster == nil {
		return l.mark, l.err
	}
	return l.advance(l.mark.Barrier(l.storeUnder(ctx, l.stream.subject())))
}

// AppendCheckpoint appends a commit that [Stream.LastCheckpoint] can find. It must fit one record.
func (l *Log) AppendCheckpoint(ctx context.Context, commit []byte) (record.Mark, error) {
	if l.err != nil {
		return l.mark, l.err
	}
	packed := l.pack(commit)
	if len(packed) == 0 || len(packed) > record.MaxPayload {
		return l.mark, fmt.Errorf("a checkpoint's last commit must pack into 1 to %d bytes, not %d", record.MaxPayload, len(packed))
	}
	return l.advance(l.mark.Commit(packed, l.storeUnder(ctx, l.stream.checkpointSubject())))
}

func (l *Log) advance(to record.Mark, err error) (record.Mark, error) {
	if l.err = err; err == nil {
		l.mark = to
	}
	return l.mark, err
}

// Close lets go of the log.
func (l *Log) Close() error { return l.witness.close() }

func (l *Log) storeUnder(ctx context.Context, subject string) record.AppendFunc {
	return func(seq uint64, b []byte) error {
		store := l.stream.settle
		if l.stream.server.cluster == nil {
			store = l.stream.hand
		}
		if err := store(ctx, message{subject, seq, b}); err != nil {
			return fmt.Errorf("appending record %d to %s: %w", seq, l.stream.name, err)
		}
		return l.witness.note(seq)
	}
}

// hand gives a record to a standalone stream on the caller's goroutine. A publish
// and its answer would pass through six more, which takes as long as the sync.
func (st *Stream) hand(ctx context.Context, m message) error {
	if err := cmp.Or(context.Cause(st.server.broken), context.Cause(ctx)); err != nil {
		return err
	}
	stream, held := st.server.replica(st.name)
	if !held {
		return jetstream.ErrStreamNotFound
	}
	_, before, _ := st.Extent()
	header := strconv.AppendUint([]byte("NATS/1.0\r\n"+jetstream.ExpectedLastSeqHeader+": "), m.seq-1, 10)
	// Nothing can interrupt a sync, but requests must stop piling up behind one that hangs.
	defer time.AfterFunc(patience, st.server.giveUpOnDisk).Stop()
	err := stream.process(m.subject, append(header, "\r\n\r\n"...), m.data)
	switch _, after, _ := st.Extent(); {
	case st.server.broken.Err() != nil:
		return context.Cause(st.server.broken)
	case before != m.seq-1 || err != nil && after >= m.seq:
		return ErrBehind
	case err == nil && after < m.seq: // A stream that is not active drops it without a word.
		return jetstream.ErrNoStreamResponse
	}
	return err
}

func (s *Server) giveUpOnDisk() {
	err := fmt.Errorf("%w: the disk has not answered for %s", ErrWrite, patience)
	s.log.Error("commands are refused until the disk answers", "cause", err)
	s.fail(err)
}

// publish sends a record once. [ErrBehind] means that its sequence is taken.
func (st *Stream) publish(ctx context.Context, m message) error {
	opts := []jetstream.PublishOpt{jetstream.WithRetryAttempts(0)}
	opts = append(opts, jetstream.WithExpectLastSequence(m.seq-1))
	_, err := st.server.js.Publish(ctx, m.subject, m.data, opts...)
	if refusal := new(jetstream.APIError); errors.As(err, &refusal) && refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence {
		return ErrBehind
	}
	return err
}

// settle sends a record until it is known what its sequence holds. Once a try
// has gone unanswered, a refusal may be for the sake of that very try, and even
// that may yet be lost with its leader: only the stored record tells.
func (st *Stream) settle(ctx context.Context, m message) error {
	ctx, cancel := st.server.within(ctx, appendPatience)
	defer cancel()
	unanswered := false
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		once, cancel := context.WithTimeout(ctx, resendAfter)
		err := st.publish(once, m)
		cancel()
		if err == nil || errors.Is(err, ErrBehind) && !unanswered {
			return err
		}
		unanswered = unanswered || !errors.Is(err, jetstream.ErrNoStreamResponse)
		switch found, err := st.record(ctx, m.seq); {
		case err == nil && bytes.Equal(found.data, m.data):
			return nil
		case err == nil, errors.Is(err, ErrTrimmed):
			return ErrBehind
		}
		if !nudge.Sleep(ctx, pause, nil) {
			return withCause(ctx, errors.New("no majority of its hosts confirmed it"))
		}
	}
}
