package source

import (
	"bytes"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/host/internal/service"
)

const (
	lookEvery = 100 * time.Millisecond
	// A host that stays unready for longer than a failover leaves its Kafka partitions to the others.
	unreadyPatience = 5 * time.Second
)

// runner keeps a reader going for each source in the catalog.
type runner struct {
	host    service.Service
	logger  *slog.Logger
	running sync.WaitGroup
	conn    *nats.Conn // Where it answers for its readers.

	mu      sync.Mutex
	readers map[string]*reader
}

// Start runs this host's part of every source. Calling stop returns once it has left their groups.
func Start(host service.Service, logger *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	r := &runner{host: host, logger: logger, readers: map[string]*reader{}}
	r.running.Go(func() {
		defer cancel()
		r.run(ctx)
	})
	return func() {
		cancel()
		r.running.Wait()
	}
}

func (r *runner) run(ctx context.Context) {
	var lastReady time.Time
	for ticks := time.Tick(lookEvery); ; {
		if r.host.Ready() {
			lastReady = time.Now()
		}
		var wanted map[string][]byte
		if known := r.host.KnownCatalog(); known != nil && time.Since(lastReady) < unreadyPatience {
			wanted = known.Sources
		}
		r.follow(ctx, wanted)
		r.listen()
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		case <-r.host.Done():
			return
		}
	}
}

// follow need not wait for a reader that it replaces, since a record that both send takes effect once.
func (r *runner) follow(ctx context.Context, wanted map[string][]byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, old := range r.readers {
		if !bytes.Equal(old.setting, wanted[name]) {
			old.stop()
			delete(r.readers, name)
		}
	}
	for name, setting := range wanted {
		if r.readers[name] == nil {
			ctx, stop := context.WithCancel(ctx)
			next := &reader{name: name, setting: setting, host: r.host, logger: r.logger.With("source", name), stop: stop}
			r.readers[name] = next
			r.running.Go(func() { next.run(ctx) })
		}
	}
}
