// Package httpapi serves a host over HTTP. It only parses and prints.
package httpapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
	"github.com/wasmactor/wasmactor/internal/certificate"
	"github.com/wasmactor/wasmactor/internal/gate"
)

const (
	// maxHeader bounds a request's line and headers. Each connection holds this much.
	maxHeader = 16 << 10
	// ioTimeout is how long a WebSocket's message may take to arrive, once it has begun.
	ioTimeout = 2 * time.Minute
	// Connections with and without a token, if the process may open enough files. Each holds some 30 KB.
	maxConnections = 1 << 16
	maxStrangers   = 4096
	// A shutdown lets requests finish for drainTime, then answers those still
	// waiting with 504, and gives up on their connections after cutOffTime.
	drainTime  = 3 * time.Second
	cutOffTime = 8 * time.Second
)

// timeouts cut off a slow client.
type timeouts struct {
	header time.Duration // For a request's headers and a small body, with the handshake if it is the first.
	body   time.Duration // For each readStride of a body.
	stall  time.Duration // For each writeStride of an answer.
	whole  time.Duration // For all of a body, or of an answer.
	idle   time.Duration // Between requests.
}

var usualTimeouts = timeouts{header: 10 * time.Second, body: 20 * time.Second, stall: maxStall, whole: 15 * time.Minute, idle: 10 * time.Minute}

type server struct {
	service  service.Service
	access   Access
	verifier *service.Verifier
	refusals *rate.Limiter // Of those that are audited.
	denials  *rate.Limiter // Of those that are logged.
	log      *slog.Logger
	requests context.Context // Ends when a drain has waited long enough.
	buffered atomic.Int64    // Bytes of large bodies held.
	unread   atomic.Int64    // Bytes of large answers that clients have yet to take.
	streams  *streams

	certificate *certificate.Files // Nil without TLS.
	timeouts    timeouts
	connections gate.Limits
}

// Serve answers requests until ctx ends or the host stops, and then hands over and drains.
func Serve(ctx context.Context, ln net.Listener, host service.Service, access Access, log *slog.Logger) error {
	s := &server{service: host, access: access, streams: newStreams(ctx, maxWatches, maxStall)}
	return s.serve(ctx, ln, log)
}

func (s *server) serve(ctx context.Context, ln net.Listener, log *slog.Logger) error {
	defer s.streams.end()
	requests, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	s.requests, s.log = requests, log
	s.denials = rate.NewLimiter(1, 20)
	s.verifier, s.refusals = s.service.NewVerifier(s.access.Token, s.access.Issuer), newRefusalLimit()
	s.timeouts = cmp.Or(s.timeouts, usualTimeouts)
	s.connections = cmp.Or(s.connections, gate.Limits{Strangers: gate.Share(1.0/8, maxStrangers), Admitted: gate.Share(3.0/4, maxConnections), Grace: gate.Grace})
	ln, s.certificate = certificate.Unwrap(ln)
	go s.certificate.Watch(requests)
	srv := s.http(log)
	s.service.ShareToken(requests, s.access.Token)
	served := make(chan error, 1)
	go func() { served <- srv.Serve(port{ln, gate.New(ln, s.connections, log), s}) }()
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
		s.service.Leave()
	case <-s.service.Done():
		s.streams.end()
	}
	drain := time.AfterFunc(drainTime, giveUp)
	defer drain.Stop()
	cutOff, cancel := context.WithTimeout(context.WithoutCancel(ctx), cutOffTime)
	defer cancel()
	if err := errors.Join(srv.ShutdownWithContext(cutOff), s.streams.await(cutOff)); err != nil {
		log.Warn("some connections were still open at shutdown", "cause", err)
	}
	_ = ln.Close() // In case the shutdown came before the server had taken it.
	if err := <-served; !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

func (s *server) http(log *slog.Logger) *fasthttp.Server {
	return &fasthttp.Server{
		Handler: s.handle, ErrorHandler: s.unreadable, Logger: logger{log},
		ReadBufferSize: maxHeader, ReadTimeout: s.timeouts.header, IdleTimeout: s.timeouts.idle,
		// A body is read only once its sender and its limit are known.
		StreamRequestBody: true, DisablePreParseMultipartForm: true,
		NoDefaultServerHeader: true, NoDefaultContentType: true, SecureErrorLogMessage: true,
		CloseOnShutdown: true, LazyRequestTime: true, KeepHijackedConns: true,
	}
}

// unreadable answers what could not be parsed as HTTP.
func (s *server) unreadable(ctx *fasthttp.RequestCtx, err error) {
	p := problem.New(problem.Invalid, "malformed_request", "the request is not valid HTTP/1.1: %v", err)
	if _, ok := errors.AsType[*fasthttp.ErrSmallBuffer](err); ok {
		p = problem.New(fasthttp.StatusRequestHeaderFieldsTooLarge, "too_large", "the request's path and headers are over %d bytes", maxHeader)
	} else if late, ok := errors.AsType[net.Error](err); ok && late.Timeout() {
		p = problem.New(fasthttp.StatusRequestTimeout, "request_timeout", "the request's headers, and its body's first %d KiB, did not arrive within %s", smallBody>>10, s.timeouts.header)
	}
	ctx.Conn().(*link).linger.Store(int64(farewell))
	writeProblem(ctx, p)
}

type logger struct{ log *slog.Logger }

func (l logger) Printf(format string, args ...any) {
	l.log.Debug("http", "says", fmt.Sprintf(format, args...))
}
