package engine

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"golang.org/x/time/rate"

	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/store/disk"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

// openSession brings the state up to the journal's end, and starts to serve.
// With rebuild, or if the state cannot be read, it starts from the journal's beginning.
func (e *Engine) openSession(ctx context.Context, rebuild bool) (*session, error) {
	server, err := journal.Start(ctx, e.dir.Journal(), e.dir.Name, e.cfg.Logger)
	if err != nil {
		return nil, err
	}
	s := &session{
		logger: e.cfg.Logger, warnings: rate.NewLimiter(warningsPerSecond, warningBurst),
		poller: &e.poller, tidy: e.tidy, sandbox: e.sandbox, server: server, pools: map[string]*versionPool{},
		commitDue: make(chan struct{}, 1), tickDue: make(chan struct{}, 1),
		generations: make(chan generation, maxUnwritten), inbox: inbox{filled: make(chan struct{}, 1)},
	}
	if !rebuild {
		err = e.load(ctx, s)
		if rebuild = errors.As(err, new(state.Failure)); rebuild {
			e.cfg.Logger.Warn("the state folder cannot be used, so it is rebuilt from the journal", "cause", err)
		}
	}
	if rebuild {
		err = e.rebuild(ctx, s)
	}
	if err != nil {
		return nil, errors.Join(err, s.closeStores())
	}
	s.room.L = &s.mu
	s.catalog.Store(s.partition.Catalog())
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.halted = s.ctx.Done()
	s.workers.Go(s.inboxLoop)
	s.workers.Go(s.commitLoop)
	s.workers.Go(s.writeLoop)
	s.workers.Go(s.tick)
	return s, nil
}

func (e *Engine) rebuild(ctx context.Context, s *session) error {
	// Closing may well repeat the error that brought us here.
	if s.disk != nil {
		_ = s.disk.Close()
	}
	if s.log != nil {
		_ = s.log.Close()
	}
	s.disk, s.log = nil, nil
	if err := os.RemoveAll(e.dir.State()); err != nil {
		return err
	}
	err := e.load(ctx, s)
	if errors.Is(err, state.ErrMismatch) {
		return fmt.Errorf("%w: %w", record.ErrDamaged, err)
	}
	return err
}

// load returns a [state.Failure] if the fault may lie with the state folder.
func (e *Engine) load(ctx context.Context, s *session) (err error) {
	if s.disk, err = disk.Open(e.dir.State(), nil, e.cfg.Logger); err != nil {
		return state.Failure{Err: err}
	}
	var from record.Mark
	if s.state, from, err = state.Open(s.disk); err != nil {
		return err
	}
	reported := time.Now()
	s.log, err = s.server.Claim(ctx, e.dir.Witness(), from, func(commit []byte, mark record.Mark) error {
		if err := s.state.Replay(commit); err != nil || !s.state.Full() {
			return err
		}
		if time.Since(reported) > 5*time.Second {
			reported = time.Now()
			e.cfg.Logger.Info("replaying the journal", "record", mark.Seq)
		}
		return s.write(generation{s.state.Seal(), mark})
	})
	if err != nil {
		return err
	}
	failure := state.Guard(func() {
		s.partition, err = partition.New(s.state, partition.Config{
			IDs: e.ids, Rand: rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())), Retention: e.cfg.Retention.Milliseconds(),
		})
	})
	return errors.Join(failure, err)
}
