package cluster

import (
	"context"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/entry"
)

// redeliveryPause follows a delivery that was not taken.
const redeliveryPause = 50 * time.Millisecond

var receive = mesh.Define(mesh.Op[*entry.Delivery, bool]{
	Name: "receive", Repeat: mesh.Freely,
	Run: func(ctx context.Context, s *engine.Session, d *entry.Delivery) (taken bool, _ *problem.Problem) {
		p := s.Do(ctx, func(p *partition.Partition) *problem.Problem {
			taken = s.Receiving() && p.Receive(d)
			return nil
		})
		return taken, p
	},
})

// deliver empties a session's outbox, with one delivery at a time under way to
// each partition, so that one which is down holds up only its own mail.
func (r *run) deliver(s *engine.Session) {
	ctx := s.Context()
	busy, returned := map[entry.Range]bool{}, make(chan entry.Range)
	for {
		routes, changed := r.Mesh.Routes()
		for _, route := range routes {
			if route.ID == topology.Control || route.Owner == "" || busy[route.Range] {
				continue
			}
			if d := nextDelivery(s, route.Range); d != nil {
				busy[d.To] = true
				go func() {
					if taken, p := receive.At(ctx, r.Mesh, d.To.Lo, d); p == nil && taken {
						s.Delivered(d)
					} else {
						nudge.Sleep(ctx, redeliveryPause, nil)
					}
					select {
					case returned <- d.To:
					case <-ctx.Done():
					}
				}()
			}
		}
		select {
		case to := <-returned:
			delete(busy, to)
		case <-s.Posted:
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// nextDelivery passes over the stretches of the outbox that are all for others.
func nextDelivery(s *engine.Session, to entry.Range) *entry.Delivery {
	for {
		d := s.Outgoing(to)
		if d == nil || len(d.Signals) > 0 {
			return d
		}
		s.Delivered(d)
	}
}
