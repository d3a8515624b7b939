package cluster

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/durable"
)

// sweepPatience is how long one step of a sweep may take. What takes longer goes on between steps.
const sweepPatience = 5 * time.Second

// swept is how far a host has come with its part of a compaction.
type swept struct {
	Left    string // What it is doing or waiting for. Empty once its disk has nothing from below the floors.
	Working bool   // It needs only time.
	Failed  bool
	down    bool
}

func waitingFor(format string, args ...any) swept { return swept{Left: fmt.Sprintf(format, args...)} }

func sweepSubject(host string) string { return "host.sweep." + hex.EncodeToString([]byte(host)) }

func (r *run) askToSweep(ctx context.Context, host string, floors []floor) (s swept) {
	ctx, cancel := context.WithTimeout(ctx, sweepPatience+time.Second)
	defer cancel()
	question, _ := json.Marshal(floors) // Numbers cannot fail.
	reply, err := r.server.Conn().RequestWithContext(ctx, sweepSubject(host), question)
	if err == nil {
		err = json.Unmarshal(reply.Data, &s)
	}
	if err != nil {
		return waitingFor("nothing answers: %v", err)
	}
	return s
}

// sweepLoop takes a step whenever the host that directs a compaction asks.
func (r *run) sweepLoop() {
	asked := make(chan *nats.Msg, 64) // One that is dropped is asked again.
	if _, err := r.server.Conn().ChanSubscribe(sweepSubject(r.dir.Name), asked); err != nil {
		r.end(err)
	}
	for {
		select {
		case <-r.ctx.Done():
			return
		case msg := <-asked:
			var floors []floor
			s := waitingFor("the request cannot be read; run the same release on all hosts")
			if json.Unmarshal(msg.Data, &floors) == nil {
				s = r.sweep(floors)
			}
			answer, _ := json.Marshal(s) // If there is none, it is asked again.
			_ = msg.Respond(answer)
		}
	}
}

func (r *run) sweep(floors []floor) swept {
	known, holders := r.control.Load(), r.all()
	if known == nil || known.partitions == nil {
		return waitingFor("the partitions are not known yet")
	}
	for _, f := range floors {
		if h := holders[f.ID]; h != nil {
			if s := h.rewrite(f); s.Left != "" {
				return s
			}
		}
	}
	kept := func(name string) bool {
		return slices.ContainsFunc(floors, func(f floor) bool { return holders[f.ID] != nil && topology.Stream(f.ID) == name })
	}
	if s := r.sweepFolders(kept); s.Left != "" {
		return s
	}
	err := r.server.Sweep(kept, func(name string) bool {
		id, isPartition := topology.PartitionOf(name)
		return isPartition && known.partitions.Gone(id)
	})
	ctx, cancel := context.WithTimeout(r.ctx, sweepPatience)
	defer cancel()
	for _, f := range floors {
		if err == nil {
			err = r.server.Stream(topology.Stream(f.ID)).Wipe(ctx, f.Seq)
		}
	}
	if err != nil {
		return waitingFor("%v", err)
	}
	// Neither JetStream nor Pebble syncs its deletions, so a power cut could bring back what was erased.
	if err := errors.Join(r.server.SyncDeletions(), durable.SyncFolders(r.dir.State()), durable.SyncFolder(r.dir.Path)); err != nil {
		return swept{Left: err.Error(), Failed: true}
	}
	return swept{}
}

// rewrite rids the partition's folder of what had been removed by the floor.
func (h *holder) rewrite(f floor) swept {
	h.lending.RLock()
	defer h.lending.RUnlock()
	r, name := h.current(), topology.Stream(h.ID)
	switch {
	case r == nil:
		return waitingFor("the state of %s is being rebuilt", name)
	case !r.HasWritten(f.Position):
		return waitingFor("the state of %s is behind, with %d records to go", name, f.Seq-min(f.Seq, r.Progress().Seq))
	case !r.HasShed():
		return swept{Left: "the other half's rows are being removed from " + name, Working: true}
	}
	switch done, copied, err := r.Rewrite(f.Position); {
	case err != nil:
		return swept{Left: fmt.Sprintf("the state of %s cannot be rewritten: %v", name, err), Failed: true}
	case !done:
		return swept{Left: fmt.Sprintf("the state of %s is being rewritten (%d MB so far)", name, copied/1e6), Working: true}
	}
	if first, _, _ := h.stream.Extent(); first < f.Seq && h.stream.Role().Held {
		return waitingFor("%s has yet to be trimmed, which a backup can hold up", name)
	}
	return swept{}
}

// sweepFolders waits for the views that share old files, and for the folders of partitions that have ended or moved.
func (r *run) sweepFolders(kept func(name string) bool) swept {
	if r.dir.HasSetAside() {
		return swept{Left: r.dir.SetAside() + " still holds the journal from before the host joined the cluster; delete it", Failed: true}
	}
	found, err := os.ReadDir(r.dir.State())
	if err != nil {
		return swept{Left: err.Error(), Failed: true}
	}
	for _, f := range found {
		if !kept(f.Name()) {
			return waitingFor("%s is still in use, as by a split, a backup or a rehearsal", filepath.Join(r.dir.State(), f.Name()))
		}
	}
	return swept{}
}
