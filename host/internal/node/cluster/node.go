// Package cluster makes a host one of several, or of one: it keeps this host's
// copies of the partitions, owns those whose streams it leads, and carries out
// what [topology] decides. NATS does the electing and the replicating.
package cluster

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/observe/actorlog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/disk"
	"github.com/wasmactor/wasmactor/store/journal"
)

const (
	// startPatience is how long a host that has just started holds requests, in the hope of joining.
	startPatience = 3 * time.Second
	shortSecret   = 16
)

// Config is what a node needs. Its engine's clock is set here.
type Config struct {
	DataDir string
	Name    string           // Empty for a standalone host.
	Cluster *journal.Cluster // Nil for a standalone host.
	engine.Config
}

// Node is this host. It is safe for concurrent use.
type Node struct {
	Engine *engine.Engine
	Mesh   *mesh.Mesh
	Tokens access.Keyring

	dir     *datadir.Dir
	cluster *journal.Cluster
	clock   *clock
	logger  *slog.Logger

	run     atomic.Pointer[run] // Nil while the journal is not open.
	control atomic.Pointer[control]
	lease   lease
	leaving atomic.Bool
	full    atomic.Bool  // Its disk.
	starved atomic.Bool  // It has had to wait for room.
	sharing atomic.Int64 // Tokens that other hosts have yet to hear of.
	backups atomic.Int64 // Under way through this host.

	mended string // What was found the last time. Only for [Node.keep].

	compacting chan struct{} // Full while this host directs a compaction.

	started chan struct{}
	stop    context.CancelFunc
	done    chan struct{}
	err     error
}

// Open starts a node. A standalone one can serve when it returns, unless it is waiting for room; one of a cluster joins in the background.
func Open(ctx context.Context, cfg Config) (_ *Node, err error) {
	n := &Node{cluster: cfg.Cluster, clock: newClock(), logger: cfg.Logger, started: make(chan struct{}), done: make(chan struct{})}
	n.compacting = make(chan struct{}, 1)
	if err := checkFileLimit(); err != nil {
		return nil, err
	}
	if n.clustered() {
		if err := cfg.Cluster.Check(); err != nil {
			return nil, err
		}
		if len(cfg.Cluster.Secret) < shortSecret {
			n.logger.Warn("the cluster's secret is short, and whoever guesses it can read and write everything; use 32 random characters")
		}
	}
	if n.dir, err = datadir.Open(cfg.DataDir, cfg.Name); err != nil {
		return nil, err
	}
	keepTime := n.chooseClock(&cfg.Config)
	cfg.Logger, cfg.Known = actorlog.Keeping(cfg.Logger), n.KnownCatalog
	if n.Engine, err = engine.New(ctx, cfg.Config); err != nil {
		return nil, errors.Join(err, n.dir.Close())
	}
	n.Mesh = mesh.New(n.dir.Name, n.clustered(), n.logger)
	var running context.Context
	running, n.stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(n.done)
		var timekeeper sync.WaitGroup
		timekeeper.Go(func() { keepTime(running) })
		cause := n.keep(running)
		n.stop()
		timekeeper.Wait()
		n.err = n.shut(cause)
	}()
	go func() {
		defer close(n.started)
		starting, cancel := context.WithTimeout(running, startPatience)
		defer cancel()
		n.await(starting, func() bool { return n.serving() || n.starved.Load() })
	}()
	if !n.clustered() && !n.await(ctx, func() bool { return n.Working() || n.starved.Load() }) {
		return nil, errors.Join(ctx.Err(), n.Close())
	}
	return n, nil
}

// chooseClock gives the engine and the tokens their time, and returns what must run beside them.
func (n *Node) chooseClock(cfg *engine.Config) (keep func(context.Context)) {
	if n.clustered() {
		cfg.Now, cfg.Reached, keep = n.clock.now, func(time.Time) {}, func(context.Context) {}
	} else {
		lone := newLoneClock(n.dir.Path, n.logger, machine.Uptime)
		cfg.Now, cfg.Reached, keep = lone.now, lone.reached, func(ctx context.Context) { lone.keep(ctx, n.serving) }
	}
	n.Tokens.Now = cfg.Now
	return keep
}

// Name is this host's.
func (n *Node) Name() string { return n.dir.Name }

// Member is this host's name, and empty for a standalone one.
func (n *Node) Member() string {
	if !n.clustered() {
		return ""
	}
	return n.dir.Name
}

func (n *Node) clustered() bool { return n.cluster != nil }

// await reports whether done came true before ctx ended or the node stopped.
func (n *Node) await(ctx context.Context, done func() bool) bool {
	for pause := time.Millisecond; !done(); pause = min(pause+pause/4, 20*time.Millisecond) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return false
		case <-n.done:
			return false
		}
	}
	return true
}

// Done is closed when the node has stopped, by [Node.Close] or for good cause.
func (n *Node) Done() <-chan struct{} { return n.done }

// Close hands over, stores what has been decided and frees the directory. If the node had already stopped, it returns why.
func (n *Node) Close() error {
	n.Leave()
	n.stop()
	<-n.done
	return n.err
}

// AwaitStart holds a request for the first moments of a restart, which it would otherwise fail.
func (n *Node) AwaitStart() {
	select {
	case <-n.started: // This way takes no lock.
	default:
		<-n.started
	}
}

// Ready reports whether this host should be sent commands.
func (n *Node) Ready() bool { return n.Working() && !n.DiskFull() }

// Working is [Node.Ready], or that but for a full disk.
func (n *Node) Working() bool { return !n.leaving.Load() && n.sharing.Load() == 0 && n.serving() }

func (n *Node) serving() bool {
	r, c := n.run.Load(), n.control.Load()
	if r == nil || c == nil || c.partitions == nil || !n.clustered() && c.Format() < datadir.Format {
		return false
	}
	// One partition that has lost its hosts must not take every host out of service.
	excused, served := len(r.members())-len(n.Mesh.Hosts()) > topology.Copies/2, false
	for _, p := range append(c.partitions.Serving(), topology.Partition{ID: topology.Control}) {
		route := n.Mesh.Route(slotOf(p))
		if route == nil && !excused || route != nil && route.Owner == "" {
			return false
		}
		served = served || route != nil
	}
	return served
}

// PutModule stores a module for every host.
func (n *Node) PutModule(ctx context.Context, wasm []byte) *problem.Problem {
	if err := disk.Leaves(n.dir.Path, disk.Reserve, uint64(len(wasm))); err != nil {
		return noRoom(err)
	}
	err := errors.New("the journal is not open")
	if r := n.run.Load(); r != nil {
		err = r.server.PutModule(ctx, wasm)
	}
	if err != nil {
		return problem.New(problem.Unavailable, "unavailable", "the module could not be stored: %v", err)
	}
	return nil
}

// HostsConn reaches every host, on subjects under "host.". It is nil while the journal is not open, and then another.
func (n *Node) HostsConn() *nats.Conn {
	if r := n.run.Load(); r != nil {
		return r.server.Conn()
	}
	return nil
}
