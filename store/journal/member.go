package journal

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/internal/certificate"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/journal/internal/admission"
)

const (
	// A route is replaced after six seconds without an answer: an overloaded host
	// does better than that, and TCP's own retries would soon be further apart.
	routePing   = time.Second
	routePings  = 5
	routeWrites = 5 * time.Second
	// routeRetries is for how many seconds a host that is not in --peers is dialled after it has gone.
	routeRetries = 7 * 24 * 60 * 60
	// noPort is for clients, and cannot be listened on. DontListen will not do: routes wait until that has been tried.
	noPort = 1 << 16
	// nonceSubjects are where a host answers to its name, to show that a namesake is not its successor.
	nonceSubjects = "admission."
)

// member is what a [Server] has only in a cluster.
type member struct {
	server    *Server
	dir       *datadir.Dir
	admission *admission.Host
	system    *nats.Conn
	ready     chan struct{} // Closed once the server is connected, or never will be.
	suspect   chan struct{} // Full when a read has met damage, which [Server.Scrub] is to look for.
	tasks     sync.WaitGroup
	life      context.Context
	end       context.CancelFunc

	certificate *certificate.Files // Nil without TLS.

	names sync.Map // Raft's id → host name.
	terms sync.Map // Stream name → seenTerm.
	notes sync.Map // Raft node → *logNotes.

	strangers sync.Map // A connection's remote net.Addr → the context.CancelFunc that ends its wait.

	removing sync.Mutex
	notices  notices

	hastening sync.Mutex
	hastened  time.Time
	elections map[string]*election // By Raft group.
}

func startMember(ctx context.Context, cfg Config) (*Server, error) {
	if err := cfg.Cluster.Check(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	files, err := cfg.Cluster.loadCertificate(cfg.Logger)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if err := errors.Join(removeHalfMade(cfg.Dir.Journal()), mendMember(ctx, cfg.Dir.Journal(), cfg.Logger)); err != nil {
		return nil, fmt.Errorf("checking the journal in %s: %w", cfg.Dir.Journal(), err)
	}
	s := newServer(cfg, cfg.Dir.Journal())
	m := &member{server: s, dir: cfg.Dir, certificate: files, ready: make(chan struct{}), suspect: make(chan struct{}, 1)}
	m.life, m.end = context.WithCancel(context.Background())
	s.cluster = m
	ctx, cancel := s.within(ctx, forever)
	defer cancel()
	err = m.start(ctx, cfg.Cluster)
	if err == nil {
		err = m.establish(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (m *member) start(ctx context.Context, c *Cluster) error {
	s := m.server
	defer close(m.ready)
	m.admission = admission.New(admission.Config{Dir: m.dir, Listen: c.Listen, Peers: c.peers(), Secret: c.Secret, TLS: m.certificate, Log: s.log})
	if err := m.admission.Learn(m.dir.Membership()); err != nil {
		return err
	}
	peers, err := m.admission.Admit(ctx)
	if err != nil {
		return err
	}
	opts := m.options(c, peers)
	if m.certificate != nil {
		opts.Cluster.TLSConfig = m.certificate.Config()
	}
	if err := s.run(opts); err != nil {
		return fmt.Errorf("starting the journal in %s: %w", s.folder, err)
	}
	if err := m.takePort(ctx); err != nil {
		return err
	}
	if m.system, err = s.connect(systemAccount); err != nil {
		return err
	}
	_, err = s.js.Conn().Subscribe(nonceSubjects+peerID(s.name), func(request *nats.Msg) {
		_ = request.Respond([]byte(m.admission.Nonce())) // The asker takes silence for an answer too.
	})
	if err != nil {
		return err
	}
	m.tasks.Go(func() { m.refuse(m.admission.Watch(m.life, peers, m)) })
	m.tasks.Go(m.watchNotices)
	m.tasks.Go(m.noteLogs)
	if secure := opts.Cluster.TLSConfig; secure != nil {
		m.tasks.Go(func() { m.followCertificate(secure) })
	}
	return nil
}

func (m *member) options(c *Cluster, peers []string) *server.Options {
	host, port, _ := splitAddress("", c.Listen) // It has been checked.
	user, password := m.admission.Credentials()
	opts := &server.Options{
		Host: "127.0.0.1", Port: noPort,
		Tags:                       []string{hostTag(m.dir.Name)},
		MaxControlLine:             admission.MaxLine / 16, // NATS allows a route 16 times this.
		CustomRouterAuthentication: m,
		Cluster: server.ClusterOpts{
			Name: "wasmactor", Host: host, Port: port, Advertise: c.Advertise, Username: user, Password: password,
			// One connection for the journal's account, beside the system account's own.
			PoolSize:     1,
			Compression:  server.CompressionOpts{Mode: server.CompressionOff},
			PingInterval: routePing, MaxPingsOut: routePings, WriteDeadline: routeWrites, ConnectRetries: routeRetries,
			AuthTimeout: routeWrites.Seconds(), TLSTimeout: routeWrites.Seconds(),
		},
	}
	// With nothing advertised, the others use the address that this host's connections come from.
	if c.Advertise == "" && !wildcard(host) {
		opts.Cluster.Advertise = c.Listen
	}
	for _, peer := range peers {
		opts.Routes = append(opts.Routes, &url.URL{Scheme: "nats-route", User: url.UserPassword(user, password), Host: peer})
	}
	return opts
}

// followCertificate keeps NATS's routes up with the files. Those that are open stay so.
func (m *member) followCertificate(inUse *tls.Config) {
	for sleep(m.life, routePing/2) {
		if next := m.certificate.Config(); next != inUse {
			inUse = next
			m.server.secureRoutes(next)
		}
	}
}

// CertificateExpires is when the certificate for the other hosts ends, or the zero time if there is none.
func (s *Server) CertificateExpires() time.Time {
	if s.cluster == nil {
		return time.Time{}
	}
	return s.cluster.certificate.Expires()
}

func (m *member) stop() {
	m.end()
	m.tasks.Wait()
}

func (m *member) refuse(err error) {
	if errors.Is(err, ErrRefused) {
		m.server.fail(err)
	}
}

// Check is NATS's hook for whoever connects to the route port.
func (m *member) Check(c server.ClientAuthentication) bool {
	defer m.identified(c.RemoteAddress())
	<-m.ready
	if m.system == nil {
		return false
	}
	opts := c.GetOpts()
	route, answer := m.admission.Check(admission.Login{User: opts.Username, Password: opts.Password, Name: opts.Name}, c.RemoteAddress(), m)
	if answer != "" {
		tell(c, answer)
	}
	return route
}

// Quorate is for [admission.Running].
func (m *member) Quorate() bool {
	meta := m.server.meta()
	return meta != nil && !meta.Leaderless()
}

// Routed is for [admission.Running].
func (m *member) Routed(name string) bool {
	_, routed := m.server.Routes()[name]
	return routed
}

// NonceOf is for [admission.Running].
func (m *member) NonceOf(name string) string {
	reply, err := m.server.js.Conn().Request(nonceSubjects+peerID(name), nil, directTimeout)
	if err != nil {
		return ""
	}
	return string(reply.Data)
}

// Refresh is for [admission.Running].
func (m *member) Refresh() { _ = m.learn() } // watchNotices meets the same error, and acts on it.

func (m *member) watchNotices() {
	for sleep(m.life, noticeInterval) {
		m.removing.Lock()
		m.refuse(m.learn())
		m.removing.Unlock()
	}
}

// learn writes down what the host will need to know before its next start.
func (m *member) learn() error {
	return m.admission.Learn(datadir.Membership{
		ID:      m.dir.Membership().ID,
		Hosts:   slices.Sorted(maps.Keys(m.server.Routes())),
		Removed: m.notices.read(m.life, m.server.Stream(moduleStream)),
	})
}
