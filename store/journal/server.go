// Package journal keeps records and modules in an embedded JetStream, which
// syncs each to disk before it acknowledges it.
package journal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"

	"github.com/wasmactor/wasmactor/store/record"
)

const (
	// account is the journal's alone, and part of its path on disk.
	account = "WASMACTOR"
	// patience is how long JetStream may take over one request before it counts as failed.
	patience = 30 * time.Second
	// unlimited leaves the disk as the only limit. By default JetStream takes a
	// share of what is free at start, and refuses its own data once that shrinks.
	unlimited = 1 << 60
)

// ErrWrite means that the disk failed a write. Only a new [Server] can write again.
var ErrWrite = errors.New("the journal cannot be written")

// Server is a running JetStream that opens no port.
type Server struct {
	dir      string
	nats     *server.Server
	conn     *nats.Conn
	js       jetstream.JetStream
	modules  jetstream.ObjectStore
	writable context.Context // Ends with an [ErrWrite].
}

// Start starts a server on the data in dir.
func Start(ctx context.Context, dir, name string, log *slog.Logger) (*Server, error) {
	if err := errors.Join(vet(dir, streamName, math.MaxUint64), vet(dir, moduleStream, 0)); err != nil {
		return nil, err
	}
	key, err := nkeys.CreateUser()
	if err != nil {
		return nil, err
	}
	user, err := key.PublicKey()
	if err != nil {
		return nil, err
	}
	owner := server.NewAccount(account)
	ns, err := server.NewServer(&server.Options{
		ServerName:             name,
		DontListen:             true,
		NoSigs:                 true,
		JetStream:              true,
		DisableJetStreamBanner: true,
		StoreDir:               dir,
		SyncAlways:             true,
		JetStreamMaxStore:      unlimited,
		Accounts:               []*server.Account{owner},
		Nkeys:                  []*server.NkeyUser{{Nkey: user, Account: owner}},
	})
	if err != nil {
		return nil, err
	}
	writable, writeFailed := context.WithCancelCause(context.Background())
	logs := &logger{log: log, writeFailed: writeFailed}
	ns.SetLogger(logs, false, false)
	s := &Server{dir: dir, nats: ns, writable: writable}
	ns.Start()
	if fatal := logs.fatal.Load(); fatal != nil {
		err = errors.New(*fatal)
	} else {
		err = s.connect(ctx, nats.Nkey(user, key.Sign))
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("starting the journal in %s: %w", dir, err)
	}
	return s, nil
}

func (s *Server) connect(ctx context.Context, credentials nats.Option) error {
	owner, err := s.nats.LookupAccount(account)
	if err != nil {
		return err
	}
	if err := owner.EnableJetStream(nil, nil); err != nil {
		return err
	}
	s.conn, err = nats.Connect("", nats.InProcessServer(s.nats), credentials, nats.Timeout(patience))
	if err != nil {
		return err
	}
	if s.js, err = jetstream.New(s.conn, jetstream.WithDefaultTimeout(patience)); err != nil {
		return err
	}
	s.modules, err = s.js.ObjectStore(ctx, moduleBucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		s.modules, err = s.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: moduleBucket})
	}
	return err
}

// unreadable blames the journal for what it should hold and does not, unless JetStream only failed to answer.
func unreadable(what string, err error) error {
	for _, passing := range []error{context.Canceled, context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, nats.ErrConnectionClosed} {
		if errors.Is(err, passing) {
			return fmt.Errorf("reading %s: %w", what, err)
		}
	}
	return fmt.Errorf("%w: %s cannot be read: %w", record.ErrDamaged, what, err)
}

// Close stops the server.
func (s *Server) Close() {
	if s.conn != nil {
		s.conn.Close()
	}
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
	if s.writable.Err() != nil {
		uncache(s.dir)
	}
}

type logger struct {
	log         *slog.Logger
	fatal       atomic.Pointer[string]
	writeFailed context.CancelCauseFunc
}

func (l *logger) say(level slog.Level, format string, args []any) {
	l.log.Log(context.Background(), level, "jetstream", "says", fmt.Sprintf(format, args...))
}

func (l *logger) Tracef(string, ...any)              {}
func (l *logger) Debugf(string, ...any)              {}
func (l *logger) Noticef(format string, args ...any) { l.say(slog.LevelDebug, format, args) }
func (l *logger) Warnf(format string, args ...any)   { l.say(slog.LevelWarn, format, args) }

// Errorf is the only way to hear of a failed write: JetStream leaves its publisher unanswered.
func (l *logger) Errorf(format string, args ...any) {
	l.say(slog.LevelError, format, args)
	if _, cause, failed := strings.Cut(fmt.Sprintf(format, args...), "critical write error: "); failed {
		l.writeFailed(fmt.Errorf("%w: %s", ErrWrite, cause))
	}
}

func (l *logger) Fatalf(format string, args ...any) {
	l.fatal.Store(new(fmt.Sprintf(format, args...)))
	l.say(slog.LevelError, format, args)
}
