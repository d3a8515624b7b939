// Package journal keeps records and modules in an embedded JetStream, which
// syncs each to disk, on a majority of its copies, before it acknowledges it.
//
// A standalone host has one copy of each stream and a cluster three. Who leads
// a stream is only a hint of who should own it: the authority is the fence
// that [Follower.Claim] appends.
package journal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/journal/internal/admission"
)

const (
	// account is the journal's alone, and part of its path on disk.
	account = "WASMACTOR"
	// systemAccount carries Raft's traffic, on route connections of its own.
	systemAccount = server.DEFAULT_SYSTEM_ACCOUNT
	// patience is how long JetStream may take over one request before it counts as failed.
	patience = 30 * time.Second
	// unlimited leaves the disk as the only limit. By default JetStream takes a
	// share of what is free at start, and refuses its own data once that shrinks.
	unlimited = 1 << 60
	// maxMessage lets a call between hosts carry 256 MiB and its headers.
	maxMessage = 257 << 20
)

// ErrWrite means that the disk failed a write. Only a new [Server] can write again.
var ErrWrite = errors.New("the journal cannot be written")

// ErrRefused means that this host cannot be in the cluster as it was started,
// so that trying again is of no use.
var ErrRefused = admission.ErrRefused

// Config says where a [Server] keeps its data, and with whom it shares them.
type Config struct {
	Dir     *datadir.Dir
	Cluster *Cluster // Nil for a standalone host.
	Logger  *slog.Logger
}

// Server is a running JetStream. It opens no port for clients.
type Server struct {
	name      string
	folder    string // JetStream's.
	started   time.Time
	witnesses witnesses
	unsynced  bool     // Only for a [Loader].
	guarded   sync.Map // A standalone stream's name → the *sync.Once that guards it.
	log       *slog.Logger
	cluster   *member // Nil for a standalone host.

	nats     *server.Server
	account  *server.Account
	password string // Of the in-process connections.
	conns    []*nats.Conn
	js       jetstream.JetStream
	shared   *nats.Conn

	broken  context.Context
	fail    context.CancelCauseFunc
	closing sync.Once
}

// Start starts a server. In a cluster it returns once this host has been
// admitted and the cluster is founded, however long that takes.
func Start(ctx context.Context, cfg Config) (*Server, error) {
	if cfg.Logger == nil {
		cfg.Logger = slog.New(slog.DiscardHandler)
	}
	if cfg.Dir.Clustered != (cfg.Cluster != nil) {
		return nil, fmt.Errorf("%w: a cluster host needs a name, an address and peers, and a standalone host none of them", ErrRefused)
	}
	if cfg.Cluster != nil {
		return startMember(ctx, cfg)
	}
	return startAlone(ctx, cfg, cfg.Dir.Journal())
}

func newServer(cfg Config, folder string) *Server {
	s := &Server{name: cfg.Dir.Name, folder: folder, started: time.Now(), log: cfg.Logger, password: rand.Text()}
	s.broken, s.fail = context.WithCancelCause(context.Background())
	return s
}

func startAlone(ctx context.Context, cfg Config, folder string) (*Server, error) {
	if err := errors.Join(removeHalfMade(folder), vetAlone(folder, witnesses(cfg.Dir.Witnesses()))); err != nil {
		return nil, err
	}
	s := newServer(cfg, folder)
	s.witnesses = witnesses(cfg.Dir.Witnesses())
	err := s.run(&server.Options{})
	if err == nil {
		err = s.prepare(ctx)
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("starting the journal in %s: %w", folder, err)
	}
	return s, nil
}

// run starts NATS with what every host needs added to opts, and connects to it.
func (s *Server) run(opts *server.Options) error {
	// Only a configuration can give an account JetStream before its streams are recovered.
	err := opts.ProcessConfigString(fmt.Sprintf(`
		accounts {
			%[1]q { jetstream: enabled, users: [{user: %[1]q, password: %[3]q}] }
			%[2]q { users: [{user: %[2]q, password: %[3]q}] }
		}
		system_account: %[2]q`, account, systemAccount, s.password))
	if err != nil {
		return err
	}
	opts.ServerName, opts.StoreDir = s.name, s.folder
	opts.DontListen, opts.NoSigs, opts.DisableJetStreamBanner = s.cluster == nil, true, true
	opts.JetStream, opts.SyncAlways, opts.JetStreamMaxStore = true, !s.unsynced, unlimited
	opts.MaxPayload, opts.MaxPending = maxMessage, 4*maxMessage
	// A frozen process must find its own connections open when it thaws.
	opts.PingInterval, opts.WriteDeadline, opts.AuthTimeout = 24*time.Hour, 24*time.Hour, patience.Seconds()
	if s.nats, err = server.NewServer(opts); err != nil {
		return err
	}
	if s.account, err = s.nats.LookupAccount(account); err != nil {
		return err
	}
	s.nats.SetLogger(logger{s}, s.cluster != nil, false)
	s.nats.Start()
	if s.cluster != nil {
		s.cluster.restrain()
	} else if err := s.guardRecovered(); err != nil {
		return err
	}
	if err := context.Cause(s.broken); err != nil {
		return err
	}
	own, err := s.connect(account)
	if err != nil {
		return err
	}
	if s.js, err = jetstream.New(own, jetstream.WithDefaultTimeout(patience)); err != nil {
		return err
	}
	s.shared, err = s.connect(account)
	return err
}

func (s *Server) connect(user string) (*nats.Conn, error) {
	conn, err := nats.Connect("", nats.InProcessServer(s.nats), nats.UserInfo(user, s.password),
		nats.Timeout(patience), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { s.log.Warn("nats", "says", err) }))
	if err == nil {
		s.conns = append(s.conns, conn)
	}
	return conn, err
}

// Broken ends when the server is of no more use. After an [ErrWrite] a new one
// may work; after an [ErrRefused] none will.
func (s *Server) Broken() context.Context { return s.broken }

// Conn is for messages between hosts, on subjects under "host.". It is not the
// connection that appends use. A subscription drops what exceeds its pending
// limit, 64 MiB unless raised, and so does the one behind Request.
func (s *Server) Conn() *nats.Conn { return s.shared }

// Close stops the server.
func (s *Server) Close() {
	s.closing.Do(func() {
		if s.cluster != nil {
			s.cluster.stop()
		}
		for _, conn := range s.conns {
			conn.Close()
		}
		if s.nats != nil {
			s.nats.Shutdown()
			s.nats.WaitForShutdown()
		}
		if errors.Is(context.Cause(s.broken), ErrWrite) {
			uncache(s.folder)
		}
	})
}
