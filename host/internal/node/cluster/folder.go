package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/wasmactor/wasmactor/host/internal/node/replica"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/store/record"
)

// open finds the folder, or makes it: from a checkpoint, from the sealed parent, or empty.
func (h *holder) open() error {
	if _, err := os.Stat(h.config.Dir); errors.Is(err, fs.ErrNotExist) {
		h.rebuilt = true
		if err := h.make(); err != nil {
			return err
		}
	}
	r, err := replica.Open(h.config)
	if err != nil {
		return err
	}
	h.replica.Store(r)
	if h.rebuilt || !h.run.clustered() { // Alone, it would take a stream that has since been deleted for a lost one.
		return nil
	}
	// So that tokens hold, and modules count as compiled, from the start.
	if err = h.noteCatalog(r); h.ID == topology.Control {
		h.run.atStart.CompareAndSwap(nil, h.catalog.Load())
	}
	return err
}

func (h *holder) make() error {
	if _, last, _ := h.stream.Extent(); last > 0 || !h.stream.Role().Held {
		if err := replica.Restore(h.ctx, h.config); !errors.Is(err, replica.ErrNoCheckpoint) {
			return err
		}
	}
	if h.Parent == nil {
		return nil
	}
	parent := h.run.all()[*h.Parent]
	if parent == nil {
		if !h.run.clustered() && h.run.control.Load().partitions.Gone(*h.Parent) {
			return fmt.Errorf("%w: %s has lost its checkpoint", record.ErrDamaged, topology.Stream(h.ID))
		}
		return errUnborn
	}
	parent.lending.RLock()
	defer parent.lending.RUnlock()
	if r := parent.current(); r != nil && r.Progress().Closed {
		return r.Clone(h.ctx, h.config.Dir)
	}
	return errUnborn
}

func (h *holder) wakeHalves() {
	for _, half := range h.run.all() {
		if half.Parent != nil && *half.Parent == h.ID && half.current() == nil {
			half.wake.Send()
		}
	}
}

func (h *holder) close(flush bool) error {
	h.lending.Lock()
	defer h.lending.Unlock()
	if r := h.replica.Swap(nil); r != nil {
		return r.Close(flush)
	}
	return nil
}

// onlyCopy says why the folder must be kept, whatever has gone wrong with it: that may pass.
func (h *holder) onlyCopy() error {
	if h.rebuilt || h.run.clustered() {
		return nil
	}
	return replica.CheckRebuildable(h.ctx, h.stream)
}

// discard renames the folder first, since part of a database can pass for an older one.
func (h *holder) discard() error {
	_ = h.close(false) // It may well repeat the error that brought us here.
	doomed := h.config.Dir + replica.DraftSuffix
	err := os.RemoveAll(doomed)
	if moved := os.Rename(h.config.Dir, doomed); !errors.Is(moved, fs.ErrNotExist) {
		err = errors.Join(err, moved, os.RemoveAll(doomed))
	}
	return err
}
