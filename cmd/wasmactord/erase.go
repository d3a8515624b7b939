package main

import "context"

type eraseCmd struct {
	Actor actorArg `arg:"" name:"type/id" help:"The actor."`
	remote
}

func (eraseCmd) examples() string { return `wasmactord erase order/42` }

func (c *eraseCmd) Run(ctx context.Context) error {
	return c.reportDone(c.client.Erase(ctx, c.Actor.Address), "erased %s", c.Actor)
}
