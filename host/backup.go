package host

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/service/backups"
	"github.com/wasmactor/wasmactor/host/internal/service/restore"
	"github.com/wasmactor/wasmactor/store/backup"
)

// Backup writes a consistent backup of the whole cluster or, after an earlier one's manifest, an increment of that.
func (h *Host) Backup(ctx context.Context, out io.Writer, after *backup.Manifest) (*backup.Manifest, error) {
	h.service.AwaitStart()
	return h.service.Backup(ctx, out, after)
}

// Restoring is the choices of a [Restore].
type Restoring struct {
	// Name, if set, makes the directory that of the cluster host with this name, as [Convert] does.
	Name string
	// WithoutEndpoints deletes the endpoints, so that a trial's behaviours call nobody.
	WithoutEndpoints bool
}

// Restored says what a directory now holds.
type Restored struct {
	Manifest *backup.Manifest
	// These were running, and are paused until each is resumed.
	Subscriptions, Sources []string
	// Backups are the backup schedules, all of which are paused.
	Backups []string
	// Endpoints are called as soon as a host starts.
	Endpoints []string
}

// Restore makes a new or empty data directory from a full backup and its increments. It reads
// each twice, and writes nothing until it has found all whole. It uses only cfg's DataDir and Logger.
func Restore(ctx context.Context, cfg Config, how Restoring, chain ...backup.Source) (Restored, error) {
	if cfg.DataDir == "" {
		return Restored{}, errors.New("a restore needs a data directory")
	}
	m, control, err := restore.Run(ctx, restore.Config{
		DataDir: cfg.DataDir, Name: how.Name, WithoutEndpoints: how.WithoutEndpoints, Logger: cmp.Or(cfg.Logger, slog.Default()),
	}, chain)
	if err != nil {
		return Restored{}, err
	}
	done := Restored{Manifest: m, Endpoints: slices.Sorted(maps.Keys(control.Endpoints))}
	done.Subscriptions, done.Sources = control.PausedByRestore()
	done.Backups = slices.Sorted(maps.Keys(backups.All(control)))
	return done, nil
}
