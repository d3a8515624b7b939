// Package engine gives a partition its clock, its disk and its guests.
//
// Requests and finished jobs enter the partition under one lock. One goroutine
// stores its commits, one at a time, and only then releases their callers; so
// whatever is decided during one append shares the next.
package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/catalog"
	"github.com/wasmactor/wasmactor/host/internal/problem"
	"github.com/wasmactor/wasmactor/host/internal/sandbox"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

const (
	// recoveryPause is the wait between tries to get a failed disk back.
	recoveryPause = time.Second
	// tidyPause lets one collection serve several modules that are loaded together.
	tidyPause = 250 * time.Millisecond
)

// Config is what an engine needs. All of it is required.
type Config struct {
	DataDir, CacheDir string
	Retention         time.Duration // Of finished messages and their keys.
	Logger            *slog.Logger
}

// Engine is one host's actors. It is safe for concurrent use.
type Engine struct {
	cfg     Config
	dir     *datadir.Dir
	sandbox *sandbox.Runtime
	ids     *entry.Minter
	poller  poller
	tidy    *time.Timer // Reset it to give back what compiling has left.

	current   atomic.Pointer[session]
	deploying sync.Mutex

	stop context.CancelFunc
	done chan struct{}
	err  error
}

// Open recovers the data directory, and returns once commands can be served.
func Open(ctx context.Context, cfg Config) (_ *Engine, err error) {
	e := &Engine{cfg: cfg, ids: entry.NewMinter(rand.Uint32(), uint64(time.Now().UnixNano())), done: make(chan struct{})}
	if e.dir, err = datadir.Open(cfg.DataDir); err != nil {
		return nil, err
	}
	if e.sandbox, err = sandbox.New(ctx, sandbox.Config{CacheDir: cfg.CacheDir, Logger: cfg.Logger}); err != nil {
		return nil, errors.Join(err, e.dir.Close())
	}
	e.tidy = time.AfterFunc(tidyPause, debug.FreeOSMemory)
	var s *session
	if err = e.poller.open(); err == nil {
		go e.poller.listen()
		s, err = e.openSession(ctx, false)
	}
	if err != nil {
		return nil, e.shut(err)
	}
	e.current.Store(s)
	ctx, e.stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(e.done)
		e.err = e.shut(e.keep(ctx))
	}()
	return e, nil
}

// keep replaces each session that fails, until ctx ends or the journal cannot be trusted.
func (e *Engine) keep(ctx context.Context) error {
	var lastTry time.Time
	for s := e.current.Load(); ; e.current.Store(s) {
		select {
		case <-ctx.Done():
		case <-s.halted:
		}
		cause := s.close()
		for s = nil; s == nil; s, cause = e.openSession(ctx, errors.As(cause, new(state.Failure))) {
			if ctx.Err() != nil || hopeless(cause) {
				return cause
			}
			e.cfg.Logger.Error("commands are refused until the host has recovered from its journal", "cause", cause)
			select {
			case <-ctx.Done():
				return cause
			case <-time.After(recoveryPause - time.Since(lastTry)):
				lastTry = time.Now()
			}
		}
		e.cfg.Logger.Info("recovered")
	}
}

func hopeless(err error) bool {
	return errors.Is(err, record.ErrDamaged) || errors.Is(err, record.ErrNewer) || errors.Is(err, entry.ErrUnknownKind)
}

// shut frees what outlasts sessions, and words why for an operator.
func (e *Engine) shut(cause error) error {
	if errors.Is(cause, record.ErrDamaged) {
		cause = fmt.Errorf("%w; the host stops rather than give wrong answers, so restore %s from a copy", cause, e.dir.Path)
	}
	e.tidy.Stop()
	return errors.Join(cause, e.poller.close(), e.sandbox.Close(), e.dir.Close())
}

// Done is closed when the engine has stopped, by [Engine.Close] or for good cause.
func (e *Engine) Done() <-chan struct{} { return e.done }

// Close stores what has been decided and frees the directory. If the engine
// had already stopped, it returns why.
func (e *Engine) Close() error {
	e.stop()
	<-e.done
	return e.err
}

// Ready returns why commands cannot be served, or nil.
func (e *Engine) Ready() *problem.Problem {
	s := e.current.Load()
	select {
	case <-s.halted:
		return s.unavailable()
	default:
		return nil
	}
}

// Catalog returns the types and endpoints, for checking a request before it enters.
func (e *Engine) Catalog() *catalog.Catalog { return e.current.Load().catalog.Load() }
