package journal

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats-server/v2/server"
)

// Loader fills a new standalone journal, many times faster than appends would: it
// writes straight to the streams' files, and leaves syncing them to its caller.
type Loader struct {
	*Server
	streams map[string]loading
}

type loading struct {
	store                      server.StreamStore
	subject, checkpointSubject string
}

// Load lets fill write the journal of a directory that has none.
func Load(ctx context.Context, cfg Config, fill func(*Loader) error) error {
	s := newServer(cfg, cfg.Dir.Journal())
	s.unsynced = true
	err := s.run(&server.Options{})
	if err == nil {
		err = s.create(ctx, s.modulesConfig())
	}
	if err == nil {
		err = fill(&Loader{s, map[string]loading{}})
	}
	s.Close()
	return errors.Join(err, context.Cause(s.broken))
}

// Start makes a stream whose first record will follow the one with that sequence.
func (l *Loader) Start(ctx context.Context, name string, after uint64) error {
	st := l.Stream(name)
	if err := l.create(ctx, st.configFrom(after+1)); err != nil {
		return err
	}
	l.streams[name] = loading{st.store(), st.subject(), st.checkpointSubject()}
	return nil
}

// Record adds the next to a stream that has been started.
func (l *Loader) Record(name string, data []byte, checkpoint bool) error {
	to := l.streams[name]
	if checkpoint {
		to.subject = to.checkpointSubject
	}
	if _, _, err := to.store.StoreMsg(to.subject, nil, data, 0); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	return nil
}
