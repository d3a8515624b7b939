package main

import (
	"context"

	"github.com/wasmactor/wasmactor/host/client"
)

type eventsCmd struct {
	Actor actorArg `arg:"" name:"type/id" help:"The actor."`
	remote
}

func (eventsCmd) examples() string { return `wasmactord events order/42` }

func (c *eventsCmd) Run(ctx context.Context) error {
	return reportList(&c.remote, c.client.Events(ctx, c.Actor.Address), "No events.",
		"SEQ,TIME,EVENT,DATA", func(e client.Event) []any { return []any{e.Seq, e.Time, e.Name, e.Data} })
}
