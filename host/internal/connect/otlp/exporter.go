// Package otlp sends spans to an OpenTelemetry collector, as protobuf over HTTP.
// Whatever the collector does, the work that makes spans never waits for it.
package otlp

import (
	"cmp"
	"context"
	"crypto/tls"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

const (
	// maxQueued spans may wait, at about 600 bytes each. Any more are dropped.
	maxQueued = 32 << 10
	// A request goes when it has maxBatch spans, or when the first has waited for linger.
	maxBatch = 1024
	linger   = 500 * time.Millisecond
	// The pause before a retry doubles from the first to the last, until a batch has had retryFor.
	firstPause, lastPause = 250 * time.Millisecond, 5 * time.Second
	retryFor              = time.Minute
	// flushPatience is how long a shutdown waits for the collector.
	flushPatience = 3 * time.Second
)

// Config says where spans go.
type Config struct {
	URL      string
	Headers  map[string]string
	TLS      *tls.Config
	Gzip     bool
	Timeout  time.Duration
	Resource map[string]string
	Logger   *slog.Logger
}

// Exporter is safe for concurrent use.
type Exporter struct {
	collector *collector
	logger    *slog.Logger
	queue     chan *trace.Span
	dropped   atomic.Int64 // Since the last warning.
	warnings  rate.Sometimes

	running, sending context.Context // These end when it is closed, and flushPatience later.
	stop, abort      context.CancelFunc
	done             chan struct{}
}

// Start checks the settings, but does not call the collector until there is a span.
func Start(cfg Config) (*Exporter, error) {
	c, err := newCollector(cfg)
	if err != nil {
		return nil, err
	}
	e := &Exporter{
		collector: c, logger: cfg.Logger.With("collector", c.shown), queue: make(chan *trace.Span, maxQueued),
		warnings: rate.Sometimes{Interval: time.Minute}, done: make(chan struct{}),
	}
	e.running, e.stop = context.WithCancel(context.Background())
	e.sending, e.abort = context.WithCancel(context.Background())
	e.logger.Info("spans are exported")
	go e.run()
	return e, nil
}

// Export queues a span, or drops it if the queue is full.
func (e *Exporter) Export(s *trace.Span) {
	select {
	case e.queue <- s:
	default:
		e.dropped.Add(1)
	}
}

// Close sends what is queued, for as long as flushPatience allows. e may be nil, or closed already.
func (e *Exporter) Close() {
	if e == nil {
		return
	}
	e.stop()
	defer time.AfterFunc(flushPatience, e.abort).Stop()
	<-e.done
}

func (e *Exporter) run() {
	defer close(e.done)
	defer e.collector.close()
	var cause error
	for batch := e.gather(); len(batch) > 0; batch = e.gather() {
		if cause = e.send(batch); cause != nil {
			e.dropped.Add(int64(len(batch)))
		}
		if cause != nil && e.running.Err() != nil {
			e.dropped.Add(int64(len(e.queue)))
			break
		} else if e.dropped.Load() > 0 {
			e.warnings.Do(func() { e.warnOfLoss(cause) })
		}
	}
	if e.dropped.Load() > 0 {
		e.warnOfLoss(cause)
	}
}

func (e *Exporter) warnOfLoss(cause error) {
	e.logger.Warn("spans were dropped; check the collector, or trace fewer requests", "count", e.dropped.Swap(0), "cause", cmp.Or(cause, errBehind))
}

// gather returns no spans only once e is closed and its queue is empty.
func (e *Exporter) gather() (batch []*trace.Span) {
	var due <-chan time.Time
	for len(batch) < maxBatch {
		select {
		case s := <-e.queue:
			if batch = append(batch, s); due == nil {
				due = time.After(linger)
			}
		case <-due:
			return batch
		case <-e.running.Done():
			if len(e.queue) == 0 {
				return batch
			}
		}
	}
	return batch
}

// send repeats a batch while the collector may yet take it. A shutdown cuts the pause short, and allows one more try.
func (e *Exporter) send(batch []*trace.Span) error {
	body, err := e.collector.encode(batch)
	if err != nil {
		return err
	}
	for pause, giveUp := firstPause, time.Now().Add(retryFor); ; pause = min(2*pause, lastPause) {
		last := e.running.Err() != nil
		again, after, err := e.collector.post(e.sending, body)
		if after = max(after, pause); !again || last || time.Now().Add(after).After(giveUp) {
			return err
		}
		e.warnings.Do(func() { e.logger.Warn("spans cannot be exported for now", "cause", err) })
		nudge.Sleep(e.running, after, nil)
	}
}
