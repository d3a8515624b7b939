// Package restore makes a data directory from a backup.
package restore

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/wasmactor/wasmactor/host/internal/node/cluster"
	"github.com/wasmactor/wasmactor/host/internal/node/replica"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/store/backup"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

// Config says where to, and how.
type Config struct {
	DataDir          string
	Name             string // Of the cluster host that it is for, if any.
	WithoutEndpoints bool
	Logger           *slog.Logger
}

// Run returns what was restored, and the catalog that it now has. It writes nothing until it has read every source.
func Run(ctx context.Context, cfg Config, sources []backup.Source) (_ *backup.Manifest, control *catalog.Catalog, _ error) {
	if cfg.Name != "" {
		if err := datadir.CheckName(cfg.Name); err != nil {
			return nil, nil, err
		}
	}
	if err := datadir.CheckEmpty(cfg.DataDir); err != nil {
		return nil, nil, err
	}
	chain, err := backup.Open(ctx, sources...)
	if err != nil {
		return nil, nil, err
	}
	err = datadir.Restore(cfg.DataDir, cfg.Name, func(dir *datadir.Dir) error {
		setUp := journal.Config{Dir: dir, Logger: cfg.Logger}
		if err := journal.Load(ctx, setUp, func(l *journal.Loader) error { return chain.CopyTo(ctx, l) }); err != nil {
			return err
		}
		server, err := journal.Start(ctx, setUp)
		if err != nil {
			return err
		}
		defer server.Close()
		if control, err = readControl(ctx, server, dir, cfg.Logger); err == nil {
			control, err = adapt(ctx, cfg, server, chain.Last(), control)
		}
		return err
	})
	return chain.Last(), control, err
}

func readControl(ctx context.Context, server *journal.Server, dir *datadir.Dir, logger *slog.Logger) (c *catalog.Catalog, err error) {
	defer func() { err = errors.Join(err, os.RemoveAll(dir.State())) }()
	cfg := replica.Config{Dir: filepath.Join(dir.State(), journal.Control), Stream: server.Stream(journal.Control), Logger: logger}
	if err := replica.Restore(ctx, cfg); err != nil && !errors.Is(err, replica.ErrNoCheckpoint) {
		return nil, err
	}
	r, err := replica.Open(cfg)
	if err != nil {
		return nil, err
	}
	for atEnd := false; !atEnd && err == nil; {
		_, atEnd, err = r.CatchUp(ctx)
	}
	if err == nil {
		failure := state.Guard(func() { c, err = catalog.Of(r.State) })
		err = errors.Join(failure, err)
	}
	return c, errors.Join(err, r.Close(false))
}

// adapt ends every journal with the settings that a copy needs. A partition acts
// on its own settings as soon as it has an owner, and so cannot wait to be told.
func adapt(ctx context.Context, cfg Config, server *journal.Server, m *backup.Manifest, control *catalog.Catalog) (*catalog.Catalog, error) {
	quiet, err := quieten(control, cfg)
	if err != nil {
		return nil, err
	}
	own, err := cluster.WithoutHosts(control)
	for _, s := range m.Streams {
		if err != nil {
			return nil, err
		}
		if s.Name == journal.Control {
			err = appendSettings(ctx, server, s, append(own, quiet...))
		} else {
			err = appendSettings(ctx, server, s, forPartitions(quiet))
		}
	}
	for i := 0; i < len(quiet) && err == nil; i++ {
		control, err = control.After(quiet[i])
	}
	return control, err
}

// appendSettings also proves that the stream reaches the backup's end, and has that noted in the directory.
func appendSettings(ctx context.Context, server *journal.Server, to backup.Stream, settings []*entry.Setting) error {
	follower, err := server.Stream(to.Name).Follow(ctx, record.Mark(to.End))
	if err != nil {
		return err
	}
	log, err := follower.Claim(ctx)
	if err != nil {
		return err
	}
	var commit entry.Writer
	for i, s := range settings {
		commit.Add(to.Position+1+uint64(i), s)
	}
	_, err = log.Append(ctx, commit.Swap(nil))
	return errors.Join(err, log.Close())
}
