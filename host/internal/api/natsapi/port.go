// Package natsapi serves a host to outside NATS clients. They talk to a server of
// their own, with no JetStream and no routes, so no subject leads to the journal.
package natsapi

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/service"
	"github.com/wasmactor/wasmactor/internal/certificate"
)

const (
	// maxPayload fits the largest reply or entry, and lets a command that is a little too large get its 413.
	maxPayload = 2 * catalog.MaxBody
	// A client that falls maxPending behind, or reads nothing for writeDeadline, is cut off.
	maxPending    = 32 << 20
	writeDeadline = 5 * time.Second
	// maxSubscriptions is for each client.
	maxSubscriptions = 10_000
	// drainTime is how long a shutdown lets requests finish, as over HTTP.
	drainTime = 3 * time.Second
	// beat is how soon the port notices a restarted journal, or an empty room.
	beat = 100 * time.Millisecond
)

// Serve answers clients until ctx ends or the host stops, and then drains.
func Serve(ctx context.Context, ln net.Listener, host service.Service, verifier *service.Verifier, log *slog.Logger) error {
	defer ln.Close()
	requests, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	lanes := newLanes(requests, host, log)
	door := newDoor(verifier, lanes, log)
	srv, err := server.NewServer(&server.Options{
		DontListen: true, NoSigs: true, NoLog: true, NoSystemAccount: true, CustomClientAuthentication: door,
		MaxPayload: maxPayload, MaxPending: maxPending, WriteDeadline: writeDeadline, MaxSubs: maxSubscriptions, AuthTimeout: usualTimeouts.login.Seconds(),
	})
	if err != nil {
		return fmt.Errorf("starting the port for NATS clients: %w", err)
	}
	door.server = srv
	srv.Start()
	defer srv.WaitForShutdown()
	defer srv.Shutdown()
	defer door.close()
	ln, files := certificate.Unwrap(ln)
	go files.Watch(requests)
	clients := &clients{server: srv, log: log, certificate: files, timeouts: usualTimeouts, crowded: door.crowded}
	eachBeat(ctx, host, func() {
		door.follow(host.HostsConn())
		if door.sweep(); host.KnowsTokens() { // Until then they wait, since a client that is refused may give up for good.
			clients.accepting.Do(func() { go clients.accept(ln, usualLimits()) })
		}
	})
	_ = ln.Close()
	defer time.AfterFunc(drainTime, giveUp).Stop()
	lanes.drain()
	door.flush()
	return nil
}

// eachBeat calls tick until ctx ends or the host stops.
func eachBeat(ctx context.Context, host service.Service, tick func()) {
	beats := time.NewTicker(beat)
	defer beats.Stop()
	for {
		tick()
		select {
		case <-beats.C:
		case <-ctx.Done():
			return
		case <-host.Done():
			return
		}
	}
}
