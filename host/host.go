// Package host runs a wasmactor host inside a Go program: the same engine,
// journal and sandbox as wasmactord, with or without its HTTP API.
package host

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/api/httpapi"
	"github.com/wasmactor/wasmactor/host/internal/connect/otlp"
	"github.com/wasmactor/wasmactor/host/internal/node/cluster"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/service"
	"github.com/wasmactor/wasmactor/host/internal/service/backups"
	"github.com/wasmactor/wasmactor/host/internal/service/source"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/journal"
)

// Config sets up a [Host]. Only DataDir is required.
type Config struct {
	// DataDir holds everything that the host stores. One host at a time may use it.
	DataDir string
	// CacheDir holds compiled modules, by default in DataDir. What is in it is
	// run, so only the host may be able to write there.
	CacheDir string
	// KeyRetention is how long a finished message, with its reply and its
	// idempotency key, is remembered. The default is 24 hours.
	KeyRetention time.Duration
	// CheckpointAfter is how many bytes a partition's journal grows, at the least,
	// before it is checkpointed and trimmed. The default is 32 MiB.
	CheckpointAfter int64
	// Cluster, if set, makes this host one of several.
	Cluster *Cluster
	// Logger gets the host's log and the guests'. The default is [slog.Default].
	Logger *slog.Logger
	// Tracing, if set, exports spans. Traces are passed on without it too.
	Tracing *Tracing
}

// Cluster says how a host finds the others.
type Cluster struct {
	// Name is this host's, for as long as it has its data directory.
	Name string
	// Listen is the address for the other hosts, and Advertise how they reach that, if it differs.
	Listen, Advertise string
	// Peers are the others' addresses. This host's own may be among them.
	Peers []string
	// Secret is the same on every host.
	Secret string
	// With these files, hosts talk TLS and check each other's certificates.
	CertFile, KeyFile, CAFile string
}

// Host is a running host. It is safe for concurrent use.
type Host struct {
	service service.Service
	logger  *slog.Logger
	issuers sync.Map // By *OIDC.

	spans *otlp.Exporter // Nil if none are exported.

	stopSources, stopBackups func()
}

// Open recovers what the data directory holds, and starts its actors, timers and sources.
// A host of a cluster joins it in the background, and refuses requests until then. So does any host while its disk is full.
func Open(ctx context.Context, cfg Config) (*Host, error) {
	h, err := open(ctx, cfg)
	if err == nil {
		h.stopSources = source.Start(h.service, h.logger)
		h.stopBackups = backups.Start(h.service, h.logger)
	}
	return h, err
}

func open(ctx context.Context, cfg Config) (*Host, error) {
	if cfg.DataDir == "" {
		return nil, errors.New("a host needs a data directory")
	}
	if cfg.KeyRetention < 0 {
		return nil, errors.New("the key retention cannot be negative")
	}
	if cfg.CheckpointAfter < 0 {
		return nil, errors.New("the size after which to checkpoint cannot be negative")
	}
	setUp := cluster.Config{DataDir: cfg.DataDir, Config: engine.Config{
		CacheDir: cmp.Or(cfg.CacheDir, filepath.Join(cfg.DataDir, "cache")), Retention: cmp.Or(cfg.KeyRetention, 24*time.Hour),
		CheckpointAfter: uint64(cmp.Or(cfg.CheckpointAfter, 32<<20)), Logger: cmp.Or(cfg.Logger, slog.Default()),
	}}
	if c := cfg.Cluster; c != nil {
		if c.Name == "" {
			return nil, errors.New("a host of a cluster needs a name")
		}
		setUp.Name, setUp.Cluster = c.Name, &journal.Cluster{
			Listen: c.Listen, Advertise: c.Advertise, Peers: c.Peers, Secret: c.Secret, CertFile: c.CertFile, KeyFile: c.KeyFile, CAFile: c.CAFile,
		}
	}
	spans, err := cfg.Tracing.start(&setUp)
	if err != nil {
		return nil, err
	}
	node, err := cluster.Open(ctx, setUp)
	if err != nil {
		spans.Close()
		return nil, err
	}
	return &Host{service: service.New(node), logger: setUp.Logger, spans: spans, stopSources: func() {}, stopBackups: func() {}}, nil
}

// Convert makes a stopped standalone host's data directory that of a cluster's
// host. Opened with new, empty peers, it then founds a cluster with its data.
func Convert(ctx context.Context, cfg Config, name string) error {
	// Opening it checks the journal, and brings an older format up to date. With no journal, datadir says what is wrong.
	if _, err := os.Stat(filepath.Join(cfg.DataDir, "journal")); err == nil {
		cfg.Cluster = nil
		h, err := open(ctx, cfg)
		if err == nil {
			if !h.service.Ready() {
				err = errors.New("there is no room to convert the directory, as the log says")
			}
			err = errors.Join(err, h.Close())
		}
		if err != nil {
			return err
		}
	}
	return datadir.Convert(cfg.DataDir, name)
}

// Close stops the host and frees its data directory. Mail that is still waiting
// is handled after the next Open. If the host had already failed, Close returns why.
func (h *Host) Close() error {
	h.stopBackups()
	h.stopSources()
	defer h.spans.Close() // After the last commit.
	return h.service.Close()
}

// Deployment is a type's current module.
type Deployment struct {
	Type    string
	Version uint32
	SHA256  string
	Changed bool // False if this module was already current.
}

// Deploy makes a Wasm module the code of a type: of the one that it declares, if typeName is empty.
// One that could not read a stored event or a waiting command is refused, with the code [CodeIncompatible].
func (h *Host) Deploy(ctx context.Context, typeName string, wasm []byte) (Deployment, error) {
	return h.deploy(ctx, typeName, wasm, service.Deploying{})
}

// CodeIncompatible is the code of the [Error] for a module that could not read what is stored.
const CodeIncompatible = service.CodeIncompatible

// ForceDeploy is [Host.Deploy], whatever is stored.
func (h *Host) ForceDeploy(ctx context.Context, typeName string, wasm []byte) (Deployment, error) {
	return h.deploy(ctx, typeName, wasm, service.Deploying{Force: true})
}

func (h *Host) deploy(ctx context.Context, typeName string, wasm []byte, how service.Deploying) (Deployment, error) {
	h.service.AwaitStart()
	d, p := h.service.Deploy(ctx, typeName, wasm, how)
	if p != nil {
		return Deployment{}, errorOf(p)
	}
	return Deployment{Type: d.Type, Version: d.Version, SHA256: d.SHA256, Changed: d.Changed}, nil
}

// Serve answers HTTP until ctx ends, and then drains and returns nil; a host of a
// cluster hands its partitions over first, for good. If the host fails for good, it returns why.
func (h *Host) Serve(ctx context.Context, ln net.Listener, access Access) error {
	allowed, err := h.allow(access, ln)
	if err != nil {
		return err
	}
	if err := httpapi.Serve(ctx, ln, h.service, allowed, h.logger); err != nil {
		return err
	}
	select {
	case <-h.service.Done():
		return h.service.Close()
	default:
		return nil
	}
}
