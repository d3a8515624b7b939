package journal_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

const (
	secret = `$2a$ "s3cret" @/:%é`
	// limit is for what takes a moment, on a machine that may be busy.
	limit = 40 * time.Second
)

// host is a cluster host on loopback, which can be stopped and started again.
type host struct {
	*journal.Server
	t       *testing.T
	name    string
	path    string
	cluster journal.Cluster
	log     logBuffer
	stop    func()
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

var ports atomic.Int32

// freeAddress stays below the ephemeral ports, so that no connection takes it while its host is down.
func freeAddress() string {
	for {
		address := fmt.Sprint("127.0.0.1:", 12000+os.Getpid()%40*400+int(ports.Add(1))%400)
		if l, err := net.Listen("tcp", address); err == nil {
			_ = l.Close()
			return address
		}
	}
}

func newHost(t *testing.T, name string, peers ...*host) *host {
	h := &host{t: t, name: name, path: t.TempDir(), cluster: journal.Cluster{Listen: freeAddress(), Secret: secret}, stop: func() {}}
	for _, peer := range peers {
		h.cluster.Peers = append(h.cluster.Peers, peer.cluster.Listen)
	}
	t.Cleanup(func() {
		h.stop()
		if t.Failed() {
			t.Logf("%s at %s said:\n%s", h.name, h.cluster.Listen, &h.log)
		}
		if strings.Contains(h.log.String(), "s3cret") {
			t.Error("the secret was logged")
		}
	})
	return h
}

// newHosts makes hosts that list each other, and themselves.
func newHosts(t *testing.T, names ...string) (hosts []*host) {
	var addresses []string
	for _, name := range names {
		hosts = append(hosts, newHost(t, name))
		addresses = append(addresses, hosts[len(hosts)-1].cluster.Listen)
	}
	for _, h := range hosts {
		h.cluster.Peers = slices.Clone(addresses)
	}
	return hosts
}

// newCluster founds a cluster of a, b and c, with the stream P0.
func newCluster(t *testing.T) []*host {
	hosts := newHosts(t, "a", "b", "c")
	startAll(hosts...)
	check(t, hosts[0].CreateStream(t.Context(), "P0"))
	settled(hosts[0])
	return hosts
}

// begin starts the host, and reports how that went. Until it stops, the host hastens elections.
func (h *host) begin() <-chan error {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	outcome, cluster := make(chan error, 1), h.cluster
	var tasks sync.WaitGroup
	h.stop = func() { cancel(); tasks.Wait() }
	tasks.Go(func() {
		dir, err := datadir.Open(h.path, h.name)
		if err != nil {
			outcome <- err
			return
		}
		level := slog.LevelInfo
		if testing.Verbose() {
			level = slog.LevelDebug
		}
		log := slog.New(slog.NewTextHandler(&h.log, &slog.HandlerOptions{Level: level}))
		s, err := journal.Start(ctx, journal.Config{Dir: dir, Cluster: &cluster, Logger: log})
		if err != nil {
			_ = dir.Close()
			outcome <- err
			return
		}
		defer dir.Close()
		defer s.Close()
		h.Server = s
		outcome <- nil
		for ctx.Err() == nil {
			routes := s.Routes()
			if members, _ := s.Members(ctx); len(routes)+1 > len(members)/2 {
				s.Hasten(func(name string) bool { return routes[name] == 0 })
			}
			time.Sleep(20 * time.Millisecond)
		}
	})
	return outcome
}

func startAll(hosts ...*host) {
	t := hosts[0].t
	t.Helper()
	var outcomes []<-chan error
	for _, h := range hosts {
		outcomes = append(outcomes, h.begin())
	}
	for _, outcome := range outcomes {
		check(t, <-outcome)
	}
}

// crash stops the host without letting it hand anything over.
func (h *host) crash() {
	h.Silence()
	h.stop()
}

func (h *host) says(text string) {
	h.t.Helper()
	eventually(h.t, h.name+" says "+text, func() bool { return strings.Contains(h.log.String(), text) })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(limit / 2); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came about that " + what)
		}
	}
}

func settled(h *host) (placements []journal.Placement) {
	h.t.Helper()
	eventually(h.t, "every stream is settled", func() bool {
		var err error
		placements, err = h.Placements(h.t.Context())
		return err == nil && !slices.ContainsFunc(placements, func(p journal.Placement) bool { return !p.Settled })
	})
	return placements
}

// leader waits for one of the hosts to lead P0, and returns it and the rest.
func leader(hosts ...*host) (*host, []*host) {
	hosts[0].t.Helper()
	var i int
	eventually(hosts[0].t, "P0 has a leader", func() bool {
		i = slices.IndexFunc(hosts, func(h *host) bool { return h.Stream("P0").Role().Leads })
		return i >= 0
	})
	return hosts[i], slices.Delete(slices.Clone(hosts), i, i+1)
}

// own reads all of P0 and claims it.
func (h *host) own() (l *journal.Log, commits []string) {
	h.t.Helper()
	f := follow(h.t, h.Server, record.Mark{})
	eventually(h.t, h.name+" owns P0", func() bool {
		more, _ := drain(h.t, f)
		commits = append(commits, more...)
		l, _ = f.Claim(h.t.Context())
		return l != nil
	})
	return l, commits
}

// holds waits until the host reads just these commits in P0.
func (h *host) holds(from record.Mark, want ...string) {
	h.t.Helper()
	eventually(h.t, fmt.Sprintf("%s reads %.20q", h.name, want), func() bool {
		got, _ := replay(h.t, h.Server, from)
		return slices.Equal(got, want)
	})
}
