// Package host runs a wasmactor host inside a Go program: the same engine,
// journal and sandbox as wasmactord, with or without its HTTP API.
package host

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"path/filepath"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/engine"
	"github.com/wasmactor/wasmactor/host/internal/httpapi"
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
	// Logger gets the host's log and the guests'. The default is [slog.Default].
	Logger *slog.Logger
}

// Host is a running host. It is safe for concurrent use.
type Host struct {
	engine *engine.Engine
	logger *slog.Logger
}

// Open recovers what the data directory holds, and starts its actors and timers.
func Open(ctx context.Context, cfg Config) (*Host, error) {
	if cfg.DataDir == "" {
		return nil, errors.New("a host needs a data directory")
	}
	if cfg.KeyRetention < 0 {
		return nil, errors.New("the key retention cannot be negative")
	}
	h := &Host{logger: cmp.Or(cfg.Logger, slog.Default())}
	var err error
	h.engine, err = engine.Open(ctx, engine.Config{
		DataDir: cfg.DataDir, CacheDir: cmp.Or(cfg.CacheDir, filepath.Join(cfg.DataDir, "cache")),
		Retention: cmp.Or(cfg.KeyRetention, 24*time.Hour), Logger: h.logger,
	})
	if err != nil {
		return nil, err
	}
	return h, nil
}

// Close stops the host and frees its data directory. Mail that is still waiting
// is handled after the next Open. If the host had already failed, Close returns why.
func (h *Host) Close() error { return h.engine.Close() }

// Deployment is a type's current module.
type Deployment struct {
	Type    string
	Version uint32
	SHA256  string
	Changed bool // False if this module was already current.
}

// Deploy makes a Wasm module the code of a type: of the one that it declares, if typeName is empty.
func (h *Host) Deploy(ctx context.Context, typeName string, wasm []byte) (Deployment, error) {
	t, changed, p := h.engine.Deploy(ctx, typeName, wasm)
	if p != nil {
		return Deployment{}, errorOf(p)
	}
	return Deployment{Type: t.Name, Version: t.Version, SHA256: t.SHA256, Changed: changed}, nil
}

// Access says who may call the HTTP API. It needs one of its fields at least.
type Access struct {
	// Token must come with each request, as a bearer token.
	Token string
	// LoopbackOnly needs a loopback listener, and refuses a Host or Origin header that names anything else.
	LoopbackOnly bool
}

// Serve answers HTTP until ctx ends, and then drains and returns nil. If the
// host fails for good, it returns why.
func (h *Host) Serve(ctx context.Context, ln net.Listener, access Access) error {
	if access == (Access{}) {
		return errors.New("serving needs a token, or LoopbackOnly")
	}
	if addr, ok := ln.Addr().(*net.TCPAddr); access.LoopbackOnly && ok && !addr.IP.IsLoopback() {
		return errors.New("LoopbackOnly needs a listener on 127.0.0.1 or [::1], not " + addr.String())
	}
	if err := httpapi.Serve(ctx, ln, h.engine, httpapi.Access(access), h.logger); err != nil {
		return err
	}
	select {
	case <-h.engine.Done():
		return h.engine.Close()
	default:
		return nil
	}
}
