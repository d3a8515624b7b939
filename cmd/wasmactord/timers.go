package main

import (
	"context"
	"strings"

	"github.com/wasmactor/wasmactor/host/client"
)

type timersCmd struct {
	Actor actorArg `arg:"" name:"type/id" help:"The actor."`
	remote
}

func (timersCmd) examples() string { return `wasmactord timers order/42` }

func (c *timersCmd) Run(ctx context.Context) error {
	return reportList(&c.remote, c.client.Timers(ctx, c.Actor.Address), "No timers.",
		"NAME,DUE,REPEATS,COMMAND,BODY", func(t client.Timer) []any {
			repeats := strings.TrimSpace(t.Cron + " " + t.Zone)
			if t.Every != "" {
				repeats = "every " + t.Every
			}
			return []any{t.Name, t.Due, repeats, t.Command, t.Body}
		})
}
