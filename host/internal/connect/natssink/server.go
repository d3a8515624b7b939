package natssink

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/store/entry"
)

const (
	// overStreamLimit is JetStream's code for a message that is larger than its stream allows.
	overStreamLimit jetstream.ErrorCode = 10054
	// maxUnconfirmed is within what the client lets be pending.
	maxUnconfirmed = 1000
)

// toServer publishes to a server outside.
type toServer struct {
	*config
	target  sink.Target
	conn    *nats.Conn // Nil after a failure.
	streams jetstream.JetStream
	printer feed.Printer
}

// connect turns off the client's own reconnecting, which could lose a message and send those after it.
func (s *toServer) connect(ctx context.Context) (err error) {
	s.conn, err = nats.Connect(s.URL, append([]nats.Option{
		nats.Name("wasmactord " + s.target.Subscription), nats.NoReconnect(), nats.Timeout(patience / 2), nats.FlusherTimeout(patience),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // The next delivery reports it.
	}, s.options...)...)
	if err != nil || !s.JetStream {
		return err
	}
	if s.streams, err = jetstream.New(s.conn, jetstream.WithPublishAsyncTimeout(patience)); err == nil {
		err = s.findStream(ctx)
	}
	if err != nil {
		s.Close()
	}
	return err
}

// findStream lets pass a user who may publish but not list streams, whose question gets no answer.
func (s *toServer) findStream(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience/5)
	defer cancel()
	switch _, err := s.streams.StreamNameBySubject(ctx, s.subject.filter()); {
	case errors.Is(err, jetstream.ErrStreamNotFound):
		return fmt.Errorf("no stream takes the subjects %s; make one", s.subject.filter())
	case errors.Is(err, nats.ErrNoResponders), errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return errors.New("it has no JetStream for this account")
	}
	return nil
}

func (s *toServer) Deliver(ctx context.Context, entries []feed.Entry) error {
	if s.conn == nil || s.conn.IsClosed() {
		if err := s.connect(ctx); err != nil {
			return s.explain(err)
		}
	}
	publish, before := s.publish, s.conn.LastError()
	if s.JetStream {
		publish = s.store
	}
	err := publish(ctx, entries)
	if last := s.conn.LastError(); last != before { //nolint:errorlint // A new error is the only sign of a subject that is not allowed.
		err = cmp.Or(last, err)
	}
	if err == nil {
		return nil
	}
	if said, ok := errors.AsType[*jetstream.APIError](err); ok && said.ErrorCode == overStreamLimit || errors.Is(err, nats.ErrMaxPayload) {
		return sink.Refusal{Err: s.explain(err)}
	}
	s.Close()
	return s.explain(err)
}

func (s *toServer) publish(ctx context.Context, entries []feed.Entry) error {
	var data []byte
	for i := range entries { // So that a refusal repeats nothing.
		if e := &entries[i]; int64(len(e.Data)+8<<10) > s.conn.MaxPayload() {
			if data = s.printer.Append(data[:0], e, nil); int64(len(data)+trace.HeaderBytes(e.Trace)) > s.conn.MaxPayload() {
				return nats.ErrMaxPayload
			}
		}
	}
	for i := range entries {
		data = s.printer.Append(data[:0], &entries[i], nil)
		if err := s.conn.PublishMsg(message(s.conn, s.subject.of(&entries[i]), data, entries[i].Trace)); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return s.conn.FlushWithContext(ctx)
}

func message(conn *nats.Conn, subject string, data []byte, in *entry.Trace) *nats.Msg {
	m := &nats.Msg{Subject: subject, Data: data}
	if in != nil && conn.HeadersSupported() {
		m.Header = nats.Header{}
		trace.Inject(in, m.Header.Set)
	}
	return m
}

// store has one entry of a key unconfirmed at most, since a stream may refuse one and take the next.
func (s *toServer) store(ctx context.Context, entries []feed.Entry) error {
	var unconfirmed []jetstream.PubAckFuture
	keys := map[string]bool{}
	for i := range entries {
		e := &entries[i]
		if e.Key != "" && keys[e.Key] || len(unconfirmed) == maxUnconfirmed {
			if err := confirm(ctx, unconfirmed); err != nil {
				return err
			}
			unconfirmed = unconfirmed[:0]
			clear(keys)
		}
		// The stream drops a retry, but neither a rewind nor another subscription's copy.
		id := fmt.Sprintf("%s.%d.%s", e.ID, s.target.Epoch, s.target.Subscription)
		ack, err := s.streams.PublishMsgAsync(message(s.conn, s.subject.of(e), s.printer.Append(nil, e, nil), e.Trace),
			jetstream.WithMsgID(id), jetstream.WithRetryAttempts(0))
		if err != nil {
			return cmp.Or(confirm(ctx, unconfirmed), err)
		}
		unconfirmed, keys[e.Key] = append(unconfirmed, ack), true
	}
	return confirm(ctx, unconfirmed)
}

// confirm waits for them all, so that none is still on its way when the entries are sent again.
func confirm(ctx context.Context, acks []jetstream.PubAckFuture) (first error) {
	for _, ack := range acks {
		select {
		case <-ack.Ok():
		case err := <-ack.Err():
			first = cmp.Or(first, fmt.Errorf("storing %.200s: %w", ack.Msg().Subject, err))
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return first
}

func (s *toServer) explain(err error) error {
	return fmt.Errorf("the NATS server %s: %w", s.shownURL, err)
}

func (s *toServer) Close() {
	if s.conn != nil {
		s.conn.Close()
		s.conn = nil
	}
}
