package main

import "context"

type skipCmd struct {
	Actor actorArg `arg:"" name:"type/id" help:"The actor."`
	remote
}

func (skipCmd) examples() string { return `wasmactord skip order/42` }

func (c *skipCmd) Run(ctx context.Context) error {
	return c.reportDone(c.client.Skip(ctx, c.Actor.Address), "the first message of %s is now a dead letter", c.Actor)
}
