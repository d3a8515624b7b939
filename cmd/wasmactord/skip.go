package main

import "context"

type skipCmd struct {
	Actor actorArg `arg:"" name:"type/id" help:"The actor."`
	remote
}

func (skipCmd) examples() string { return `wasmactord skip order/42` }

func (c *skipCmd) Run(ctx context.Context) error {
	// The host answers the same whether or not there was a message.
	mailbox, err := c.client.Mailbox(ctx, c.Actor.Address)
	if err == nil {
		err = c.client.Skip(ctx, c.Actor.Address)
	}
	if mailbox.Head == nil {
		return c.reportDone(err, "%s has no message to skip", c.Actor)
	}
	return c.reportDone(err, "the first message of %s is now a dead letter", c.Actor)
}
