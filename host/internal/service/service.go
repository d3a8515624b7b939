// Package service is what callers can do, whichever way they came in and
// whichever host holds their actor. Each thing is one op for a partition's
// owner; a list is merged from all of them.
package service

import (
	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/node/cluster"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/nudge"
)

// Service is safe for concurrent use.
type Service struct {
	*cluster.Node
	awaited *nudge.Shared[nothing]
	tails   *nudge.Shared[polled]
	rates   *access.TypeRates
}

// New returns a node's service.
func New(node *cluster.Node) Service {
	// Consumers come and go with each pull, and a wait on another host cannot be called off.
	return Service{node, &nudge.Shared[nothing]{Linger: true}, new(nudge.Shared[polled]), new(access.TypeRates)}
}

// nothing is the question or the answer of an op that has none.
type nothing struct{}

func failure[A any](_ A, p *problem.Problem) *problem.Problem { return p }
