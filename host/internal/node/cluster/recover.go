package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

// recoveryPause is the wait between tries to get a failed disk back.
const recoveryPause = time.Second

// keep starts the journal's server again after each failure, until ctx ends or the journal cannot be trusted.
func (n *Node) keep(ctx context.Context) error {
	var waiting spell
	for served := false; ; {
		began := time.Now()
		ready, cause := false, n.roomToRun()
		tried := cause == nil
		if tried {
			ready, cause = n.runOnce(ctx, served || n.starved.Load())
		}
		if c := n.control.Load(); ready && errors.Is(cause, journal.ErrRefused) && c.partitions.Wishes[n.dir.Name] == topology.Remove {
			n.logger.Info("this host has been removed from the cluster, and its data directory may be deleted")
			return nil
		}
		served = served || ready
		var mended bool
		if mended, cause = n.mend(ctx, cause); mended {
			continue
		}
		short := machine.Shortage(cause)
		if !short && (ctx.Err() != nil || hopeless(cause) || !served && !n.clustered()) {
			return cause
		}
		if n.down(cause); tried || waiting.worthALine() || !n.starved.Load() {
			n.logger.Error("commands are refused until the host has recovered from its journal", "cause", cause)
		}
		n.starved.Store(short)
		switch {
		case nudge.Sleep(ctx, recoveryPause-time.Since(began), nil):
		case short: // Nothing is amiss with the data.
			return nil
		default:
			return cause
		}
	}
}

// down refuses all work for that cause.
func (n *Node) down(cause error) {
	n.full.Store(machine.OutOfSpace(cause))
	n.Mesh.Down(cause)
}

func hopeless(err error) bool {
	return errors.Is(err, record.ErrDamaged) || errors.Is(err, record.ErrNewer) || errors.Is(err, entry.ErrUnknownKind) || errors.Is(err, journal.ErrRefused)
}

// shut frees what outlasts runs, and words why for an operator.
func (n *Node) shut(cause error) error {
	switch {
	case errors.Is(cause, journal.ErrRefused):
		cause = errors.Join(cause, n.dir.Release())
	case !errors.Is(cause, record.ErrDamaged):
	case n.clustered():
		cause = fmt.Errorf("%w; the host stops rather than give wrong answers, so move %s aside and start it again to copy from the others", cause, n.dir.Path)
	default:
		cause = fmt.Errorf("%w; the host stops rather than give wrong answers, so restore %s from a copy", cause, n.dir.Path)
	}
	return errors.Join(cause, n.Engine.Close(), n.dir.Close())
}
