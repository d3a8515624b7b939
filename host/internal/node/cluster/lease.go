package cluster

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
)

// tokenLease is how long a host trusts its copy of the tokens after it has seen that to be current.
// A revocation waits this long for a host that does not answer, so that not even a thawed one can miss it.
const tokenLease = 2 * time.Second

type lease struct {
	confirmed atomic.Pointer[time.Time] // When the last confirmation was asked for.
	renewing  singleflight.Group
}

// ConfirmTokens returns once [Node.Tokens] lacks no revocation that has been answered, and has the cluster's time.
// While in use, the lease is renewed ahead.
func (n *Node) ConfirmTokens(ctx context.Context) *problem.Problem {
	if !n.clustered() {
		return nil
	}
	for began := time.Now(); ; {
		age := tokenLease
		if at := n.lease.confirmed.Load(); at != nil {
			age = began.Sub(*at) // However long a renewal takes, one that was asked for since will do.
		}
		if age < tokenLease/2 {
			return nil
		}
		renewed := n.lease.renewing.DoChan("", func() (any, error) {
			asked := time.Now()
			_, p := n.CurrentCatalog(context.WithoutCancel(ctx))
			if p != nil {
				return nil, p.Err()
			}
			patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*doubt)
			defer cancel()
			if !n.await(patience, n.clock.known.Load) {
				return nil, errors.New("its clock has not been compared with the other hosts' yet")
			}
			n.lease.confirmed.Store(&asked)
			return nil, nil
		})
		if age < tokenLease {
			return nil
		}
		var err error
		select {
		case r := <-renewed:
			err = r.Err
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return problem.New(problem.Unavailable, "unavailable", "the host cannot learn whether the token still holds, so nothing was accepted: %v", err)
		}
	}
}

// AwaitTokens returns once the hosts that are in touch have a revision of the tokens or, with everybody, once no host can use an older one.
func (n *Node) AwaitTokens(ctx context.Context, revision uint64, everybody bool) *problem.Problem {
	outlasted := time.Now().Add(tokenLease + tokenLease/20) // Clocks run at slightly different speeds.
	if _, p := n.Catalog(ctx, revision); p != nil || !n.clustered() {
		return p
	}
	if !n.await(ctx, func() bool {
		hosts, r := n.Mesh.Hosts(), n.run.Load()
		behind := slices.ContainsFunc(hosts, func(h *topology.Host) bool { return h.Revision < revision })
		absent := r == nil || slices.ContainsFunc(r.members(), func(name string) bool { return hosts.Named(name) == nil })
		waiting := behind || everybody && absent
		return !waiting || time.Now().After(outlasted)
	}) {
		return problem.OutcomeUnknown()
	}
	return nil
}
