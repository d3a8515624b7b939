package main

import (
	"context"

	"github.com/wasmactor/wasmactor/host/client"
)

type actorsCmd struct {
	Type string `arg:"" help:"The type."`
	remote
}

func (actorsCmd) examples() string { return `wasmactord actors order` }

func (c *actorsCmd) Run(ctx context.Context) error {
	return reportList(&c.remote, c.client.Actors(ctx, c.Type), "No actors.",
		"ACTOR,EVENTS,STATUS,WAITING", func(a client.Actor) []any { return []any{a.Address, a.Seq, a.Status, a.Depth} })
}
