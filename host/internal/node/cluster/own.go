package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/replica"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/state"
)

// yieldTime is how long a host that has handed over leaves the partition alone, in case it still leads.
const yieldTime = 800 * time.Millisecond

func (h *holder) permit(permitted bool) {
	if h.permitted.Swap(permitted) != permitted {
		h.wake.Send()
	}
}

// own serves for one term, and leaves the replica a standby's again.
func (h *holder) own(r *replica.Replica) error {
	role := h.stream.Role()
	if !role.Leads {
		return nil
	}
	log, err := h.claim(r, role)
	if err != nil {
		return err
	}
	s, err := h.run.Engine.Own(engine.Term{Server: h.run.server, Replica: r, Log: log, Changed: h.run.changed.Send})
	if err != nil {
		return errors.Join(err, r.Rewind())
	}
	defer context.AfterFunc(h.ctx, s.Stop)()
	h.owning.Store(&ownership{s, role})
	if h.run.clustered() {
		h.config.Logger.Info("this host owns a partition", "epoch", s.Epoch)
	}
	if h.ID != topology.Control {
		h.run.configure(s)
		h.run.workers.Go(func() { h.run.deliver(s) })
	}
	h.run.changed.Send()
	err = s.Wait()
	h.atEndAt.Store(new(time.Now()))
	h.owning.Store(nil)
	h.run.changed.Send()
	h.wake.Send()
	if h.ctx.Err() != nil && !h.run.clustered() && !errors.Is(context.Cause(h.ctx), err) {
		h.stopErr = err
	}
	if errors.As(err, new(state.Failure)) {
		return err
	}
	return errors.Join(err, r.Rewind())
}

// claim gives up once the stream has another leader, who would otherwise be fenced by this host.
func (h *holder) claim(r *replica.Replica, role journal.Role) (*journal.Log, error) {
	ctx, cancel := context.WithCancel(h.ctx)
	defer cancel()
	go func() {
		for nudge.Sleep(ctx, h.run.pulse(), nil) && h.stream.Role() == role {
			continue
		}
		cancel()
	}()
	return r.Claim(ctx)
}

func (h *holder) yielding() bool {
	if h == nil {
		return false
	}
	at := h.yieldedAt.Load()
	return at != nil && time.Since(*at) < yieldTime
}

// handOver stores what is decided, and then makes another host the stream's leader.
func (h *holder) handOver(to string) {
	if h.yielding() {
		return
	}
	h.yieldedAt.Store(new(time.Now()))
	h.run.workers.Go(func() {
		if owning := h.owning.Load(); owning != nil {
			owning.Stop()
			<-owning.Ended()
		}
		if err := h.stream.StepDown(to); err != nil {
			h.config.Logger.Debug("a hand-over failed", "to", to, "cause", err)
		}
	})
}
