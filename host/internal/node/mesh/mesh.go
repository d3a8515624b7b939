// Package mesh carries work to the owner of its partition: on this host, or one NATS hop away.
package mesh

import (
	"encoding/hex"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/journal"
)

const (
	reportEvery = 200 * time.Millisecond
	// silence is when a host whose route is open counts as lost.
	silence = 3 * time.Second

	reportSubject = "host.report"
)

func callSubject(host string) string  { return "host.call." + hex.EncodeToString([]byte(host)) }
func replySubject(host string) string { return "host.reply." + hex.EncodeToString([]byte(host)) }

// Callers' text must reach the owner as it came, even to be refused there.
var (
	encoding, _ = cbor.EncOptions{Time: cbor.TimeRFC3339Nano}.EncMode()
	decoding, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode()
)

// Mesh is one host's view of the others. It is safe for concurrent use.
type Mesh struct {
	name   string
	quorum int
	logger *slog.Logger
	// Heard is nudged when another host reports a change.
	Heard nudge.Chan

	table atomic.Pointer[table]
	hosts atomic.Pointer[topology.Hosts]
	conn  atomic.Pointer[nats.Conn]
	calls atomic.Uint64

	mu      sync.Mutex
	reports map[string]*report
	pending map[uint64]chan *reply

	// Only for [Mesh.Update].
	said   *topology.Host
	saidAt time.Time
}

type report struct {
	*topology.Host
	at   time.Time
	link uint64 // The connection that it came by.
}

// New returns a mesh in which nothing can be reached yet.
func New(name string, clustered bool, logger *slog.Logger) *Mesh {
	m := &Mesh{name: name, quorum: 1, logger: logger, Heard: nudge.New(), reports: map[string]*report{}, pending: map[uint64]chan *reply{}}
	if clustered {
		m.quorum = topology.Copies/2 + 1
	}
	m.calls.Store(rand.Uint64()) // A reply may be meant for the process before this one.
	m.table.Store(&table{changed: make(chan struct{})})
	m.Down(errors.New("it is starting, or waiting for the other hosts, as its log says"))
	return m
}

// Join listens to the other hosts until the server is closed.
func (m *Mesh) Join(server *journal.Server) error {
	conn := server.Conn()
	m.conn.Store(conn)
	for subject, handle := range map[string]func([]byte){
		reportSubject:        func(data []byte) { m.hear(data, server.Routes()) },
		callSubject(m.name):  func(data []byte) { go m.answer(data) },
		replySubject(m.name): m.replied,
	} {
		sub, err := conn.Subscribe(subject, func(msg *nats.Msg) { handle(msg.Data) })
		if err == nil {
			err = sub.SetPendingLimits(-1, -1) // Nothing would tell a caller of a dropped message.
		}
		if err != nil {
			return err
		}
	}
	return conn.Flush()
}

func (m *Mesh) decode(data []byte, into any) bool {
	err := decoding.Unmarshal(data, into)
	if err != nil {
		m.logger.Warn("a message from another host cannot be read; run the same release on all", "cause", err)
	}
	return err == nil
}

func (m *Mesh) publish(subject string, value any) error {
	data, err := encoding.Marshal(value)
	if err != nil {
		return err
	}
	return m.conn.Load().Publish(subject, data)
}

func (m *Mesh) hear(data []byte, routes map[string]uint64) {
	r := &report{Host: new(topology.Host), at: time.Now()}
	if !m.decode(data, r.Host) || r.Name == m.name {
		return
	}
	r.link = routes[r.Name]
	m.mu.Lock()
	before := m.reports[r.Name]
	m.reports[r.Name] = r
	m.mu.Unlock()
	if before == nil || !alike(before.Host, r.Host) {
		m.Heard.Send()
	}
}

// alike reports whether two reports differ only in figures that nobody acts on.
func alike(a, b *topology.Host) bool {
	return a.Willing() == b.Willing() && a.Revision == b.Revision && a.Prepared == b.Prepared &&
		slices.EqualFunc(a.Copies, b.Copies, func(a, b topology.Copy) bool {
			a.Seq, a.Lag, a.Bytes, a.Actors = b.Seq, b.Lag, b.Bytes, b.Actors
			return a == b
		})
}

// Update takes this host's report, its sessions and its open routes. One goroutine calls it, whenever any may have changed.
// It returns the other hosts' wall clocks.
func (m *Mesh) Update(self *topology.Host, sessions map[int]*engine.Session, routes map[string]uint64) (clocks []int64) {
	hosts, links := topology.Hosts{self}, map[string]uint64{}
	m.mu.Lock()
	for name, r := range m.reports {
		if link, open := routes[name]; open && link == r.link && time.Since(r.at) < silence {
			hosts, self.Sees = append(hosts, r.Host), append(self.Sees, name)
			links[name], clocks = link, append(clocks, r.Time+int64(time.Since(r.at)))
		} else {
			delete(m.reports, name)
		}
	}
	m.mu.Unlock()
	slices.SortFunc(hosts, func(a, b *topology.Host) int { return strings.Compare(a.Name, b.Name) })
	m.hosts.Store(&hosts)
	m.install(&table{routes: m.routesOf(hosts, sessions, links), links: links})
	if m.conn.Load() != nil && (m.said == nil || !alike(m.said, self) || len(m.said.Sees) < len(self.Sees) || time.Since(m.saidAt) >= reportEvery) {
		m.said, m.saidAt = self, time.Now()
		_ = m.publish(reportSubject, self) // The next one follows shortly.
	}
	return clocks
}

// Down refuses all work, for that cause, until the next [Mesh.Update].
func (m *Mesh) Down(cause error) {
	m.hosts.Store(&topology.Hosts{{Name: m.name}})
	m.install(&table{down: problem.New(problem.Unavailable, "unavailable",
		"the host cannot take requests now: %v; nothing was accepted, so try again", cause)})
}

// Hosts returns those that are in touch, this one among them.
func (m *Mesh) Hosts() topology.Hosts { return *m.hosts.Load() }
