package natssink

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/store/entry"
)

const (
	// relaySubject carries publications between hosts, to each that has a port.
	relaySubject = "host.publish"
	// relayBytes is about how much one such message carries.
	relayBytes = 1 << 20
	// patience is how long a server or a port may take to confirm.
	patience = 10 * time.Second
)

type publication struct {
	_       struct{} `cbor:",toarray"`
	Subject string
	Data    []byte
}

// toPorts publishes to the clients of every host's port.
type toPorts struct {
	hosts   *nats.Conn
	subject template
	printer feed.Printer
}

func (s *toPorts) Deliver(ctx context.Context, entries []feed.Entry) error {
	var group []publication
	size := 0
	for i := range entries {
		p := publication{Subject: s.subject.of(&entries[i]), Data: s.printer.Append(nil, &entries[i], nil)}
		if group, size = append(group, p), size+len(p.Data); size >= relayBytes || i == len(entries)-1 {
			if err := s.send(ctx, group, entries[i+1-len(group):i+1]); err != nil {
				return err
			}
			group, size = group[:0], 0
		}
	}
	return nil
}

// send waits for the first port to confirm, so that a backlog does not flood them.
func (s *toPorts) send(ctx context.Context, group []publication, entries []feed.Entry) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	data, _ := cbor.Marshal(group) // Text and bytes cannot fail.
	// Traces follow the publications, and only if there are any, so that a host from before them reads the rest.
	traces := map[int]*entry.Trace{}
	for i := range entries {
		if entries[i].Trace != nil {
			traces[i] = entries[i].Trace
		}
	}
	if len(traces) > 0 {
		more, _ := cbor.Marshal(traces)
		data = append(data, more...)
	}
	switch _, err := s.hosts.RequestWithContext(ctx, relaySubject, data); {
	case errors.Is(err, nats.ErrNoResponders):
		return errors.New(`no host has a port for NATS clients; start one with --nats-listen, or give the sink the "url" of a server`)
	case err != nil:
		return fmt.Errorf("no host's port for NATS clients confirmed the entries: %w", err)
	}
	return nil
}

func (s *toPorts) Close() {}

// Relay publishes what any host's sinks have for a port's clients, on each of its connections to them.
func Relay(hosts *nats.Conn, connections func() []*nats.Conn) (*nats.Subscription, error) {
	return hosts.Subscribe(relaySubject, func(m *nats.Msg) {
		var group []publication
		var traces map[int]*entry.Trace
		rest, err := cbor.UnmarshalFirst(m.Data, &group)
		if len(rest) > 0 {
			err = cbor.Unmarshal(rest, &traces)
		}
		for _, port := range connections() {
			for i := 0; i < len(group) && err == nil; i++ {
				err = port.PublishMsg(message(port, group[i].Subject, group[i].Data, traces[i]))
			}
			if err == nil {
				err = port.FlushTimeout(patience)
			}
			if errors.Is(err, nats.ErrConnectionClosed) { // Its clients have left.
				err = nil
			}
		}
		if err == nil {
			_ = m.Respond(nil) // Unconfirmed, they are sent again.
		}
	})
}
