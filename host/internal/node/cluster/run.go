package cluster

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/internal/machine"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/journal"
)

const (
	// A cluster host looks at its routes and its streams' leaders this often, and a standalone one needs to far less.
	clusterPulse    = 10 * time.Millisecond
	standalonePulse = 250 * time.Millisecond
	// settling is how long a host is in touch before it is given partitions that have an owner.
	settling = time.Second
)

// A run lasts as long as one start of the journal's server.
type run struct {
	*Node
	server  *journal.Server
	ctx     context.Context
	end     context.CancelCauseFunc
	workers sync.WaitGroup
	changed nudge.Chan

	holders    atomic.Pointer[map[int]*holder] // Replaced, never changed.
	memberList atomic.Pointer[[]string]
	prepared   atomic.Pointer[control]         // The latest whose modules are compiled here.
	atStart    atomic.Pointer[catalog.Catalog] // As the state folder had it.
	replayed   atomic.Int64                    // Bytes, as a standby.
	toPrepare  nudge.Chan
	toSteward  nudge.Chan

	// Only for watch.
	followed, swept, sweptAgain bool
	note                        string
	inTouchSince                time.Time // With a majority. Zero if it is not.
	routes                      <-chan struct{}
	steadySince                 time.Time // When the routes last changed.
}

// runOnce returns why it ended, and whether it got as far as serving.
func (n *Node) runOnce(ctx context.Context, again bool) (ready bool, err error) {
	server, err := journal.Start(ctx, journal.Config{Dir: n.dir, Cluster: n.cluster, Logger: n.logger})
	if err != nil {
		if ctx.Err() != nil {
			err = nil
		}
		return false, n.excuse(err)
	}
	defer server.Close()
	r := &run{Node: n, server: server, changed: nudge.New(), toPrepare: nudge.New(), toSteward: nudge.New()}
	r.holders.Store(&map[int]*holder{})
	r.memberList.Store(&[]string{n.dir.Name})
	r.ctx, r.end = context.WithCancelCause(ctx)
	defer r.end(nil)
	// A sync that hangs holds up the loop below too, so callers are told from here.
	defer context.AfterFunc(server.Broken(), func() {
		r.end(context.Cause(server.Broken()))
		n.down(context.Cause(server.Broken()))
	})()
	if n.clustered() {
		if err := n.Mesh.Join(server); err != nil {
			return false, err
		}
		if err := mesh.AnswerSurvey(n.Mesh, statsSurvey, n.ownStats); err != nil {
			return false, err
		}
		r.note = n.clock.note
		r.workers.Go(r.countMembers)
	}
	r.checkRoom()
	n.run.Store(r)
	defer n.run.Store(nil)
	for _, loop := range []func(){r.prepareLoop, r.stewardLoop, r.garbageLoop, r.roomLoop, r.sweepLoop, r.scrubLoop} {
		r.workers.Go(loop)
	}

	pulse := time.NewTicker(r.pulse())
	defer pulse.Stop()
	for r.ctx.Err() == nil {
		if r.watch(); !ready && n.Working() {
			if ready = true; again {
				n.logger.Info("recovered")
			} else if n.clustered() {
				n.logger.Info("joined the cluster", "hosts", len(n.Mesh.Hosts()))
			}
			n.warnOfRestore()
		}
		select {
		case <-r.ctx.Done():
		case <-pulse.C:
		case <-r.changed:
		case <-n.Mesh.Heard:
		}
	}
	if err = context.Cause(r.ctx); errors.Is(err, context.Canceled) && ctx.Err() != nil {
		n.Mesh.Down(errors.New("it is shutting down"))
		err = nil
	} else {
		err = n.excuse(err)
		n.down(err)
	}
	r.workers.Wait()
	for _, h := range r.all() {
		if !machine.Shortage(h.stopErr) { // The journal has all that was answered for.
			err = errors.Join(err, h.stopErr)
		}
	}
	return ready, err
}

func (r *run) pulse() time.Duration {
	if r.clustered() {
		return clusterPulse
	}
	return standalonePulse
}

// handledBytes counts the entries that this host has committed or replayed, which tells whether it is busy.
func (r *run) handledBytes() int64 { return r.Engine.Committed() + r.replayed.Load() }

func (r *run) all() map[int]*holder { return *r.holders.Load() }

func (r *run) members() []string { return *r.memberList.Load() }

// countMembers asks Raft what [run.watch] cannot wait for.
func (r *run) countMembers() {
	for ok := true; ok; ok = nudge.Sleep(r.ctx, 250*time.Millisecond, nil) {
		if members, err := r.server.Members(r.ctx); err == nil {
			r.memberList.Store(&members)
		}
		for _, h := range r.all() {
			h.holders.Store(new(strings.Join(h.stream.Hosts(), " ")))
		}
	}
}
