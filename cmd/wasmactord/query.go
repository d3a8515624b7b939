package main

import (
	"context"
	"os"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/input"
)

type queryCmd struct {
	Actor actorArg `arg:"" name:"type/id" help:"The actor."`
	Name  string   `arg:"" help:"The name of the query."`
	Args  string   `arg:"" optional:"" help:"Its arguments: JSON, @FILE, or - for standard input."`
	remote
}

func (queryCmd) examples() string { return `wasmactord query order/42 status` }

func (c *queryCmd) Run(ctx context.Context) error {
	args, err := input.JSON(c.Args, os.Stdin)
	if err != nil {
		return err
	}
	return c.reportJSON(c.client.Query(ctx, c.Actor.Address, c.Name, args))
}
