package main

import "context"

type stateCmd struct {
	Actor actorArg `arg:"" name:"type/id" help:"The actor."`
	remote
}

func (stateCmd) examples() string { return `wasmactord state order/42` }

func (c *stateCmd) Run(ctx context.Context) error {
	return c.reportJSON(c.client.State(ctx, c.Actor.Address))
}
