// Package engine gives the partitions that this host owns their clock, their journal and their guests.
//
// Requests and finished jobs enter a partition under one lock. One goroutine
// stores its commits, one at a time, and only then releases their callers; so
// whatever is decided during one append shares the next.
package engine

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/wasmactor/wasmactor/host/internal/observe/metrics"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/host/internal/wasm/sandbox"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/internal/yield"
	"github.com/wasmactor/wasmactor/store/entry"
)

const (
	// tidyPause lets one collection serve several modules that are loaded together.
	tidyPause = 250 * time.Millisecond

	growthStep = 512 << 10

	warningsPerSecond = 5
	warningBurst      = 50
)

// Config is what an engine needs. All but the tracer is required.
type Config struct {
	CacheDir        string
	Retention       time.Duration // Of finished messages and their keys.
	CheckpointAfter uint64        // The least tail of a journal, in bytes, that is worth a checkpoint.
	Now             func() time.Time
	Reached         func(time.Time)         // Hears how far the time has come in each journal that is taken over.
	Known           func() *catalog.Catalog // The control journal's, as this host has it, or nil.
	Logger          *slog.Logger
	Tracer          *trace.Tracer // Nil unless spans are exported.
}

// Engine is what a host's sessions share. It is safe for concurrent use.
type Engine struct {
	Config
	IDs     *entry.Minter
	Metrics *metrics.Host
	// Grown is nudged each time that the journals have taken another growthStep.
	Grown nudge.Chan

	sandbox   *sandbox.Runtime
	modules   modules
	yields    yield.Turns
	gaps      deliveryGaps
	tidy      *time.Timer   // Reset it to give back what compiling has left.
	warnings  *rate.Limiter // Of what actors cause.
	admission admission
	refusal   atomic.Pointer[problem.Problem] // Of all input.
	committed atomic.Int64
	retiring  sync.WaitGroup
}

// New returns an engine with no session.
func New(ctx context.Context, cfg Config) (_ *Engine, err error) {
	e := &Engine{
		Config: cfg, IDs: entry.NewMinter(rand.Uint32(), uint64(time.Now().UnixNano())), Metrics: metrics.New(),
		Grown: nudge.New(), admission: admission{bounds: fullBounds.scaled()},
		modules: modules{loaded: map[string]*module{}}, warnings: rate.NewLimiter(warningsPerSecond, warningBurst),
	}
	if e.sandbox, err = sandbox.New(ctx, sandbox.Config{CacheDir: cfg.CacheDir, Logger: cfg.Logger}); err != nil {
		return nil, err
	}
	e.tidy = time.AfterFunc(tidyPause, debug.FreeOSMemory)
	return e, nil
}

// Close frees the engine, once its sessions have ended.
func (e *Engine) Close() error {
	e.retiring.Wait()
	e.tidy.Stop()
	return e.sandbox.Close()
}

// Committed counts the bytes of entries that its sessions have stored.
func (e *Engine) Committed() int64 { return e.committed.Load() }

// warn logs something that actors caused, unless there is a flood of such.
func (e *Engine) warn(message string, args ...any) {
	if e.warnings.Allow() {
		e.Logger.Warn(message, args...)
	}
}
