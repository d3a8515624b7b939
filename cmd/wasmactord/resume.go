package main

import "context"

type resumeCmd struct {
	Actor actorArg `arg:"" name:"type/id" help:"The actor."`
	remote
}

func (resumeCmd) examples() string { return `wasmactord resume order/42` }

func (c *resumeCmd) Run(ctx context.Context) error {
	return c.reportDone(c.client.Resume(ctx, c.Actor.Address), "resumed %s", c.Actor)
}
