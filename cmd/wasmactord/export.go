package main

import (
	"bufio"
	"context"
	"errors"
	"os"
	"path/filepath"
)

type exportCmd struct {
	Actor  actorArg `arg:"" name:"type/id" help:"The actor."`
	Output string   `short:"o" placeholder:"FILE" help:"Write it here instead of to standard output."`
	remote
}

func (exportCmd) examples() string { return `wasmactord export order/42 -o testdata/order-42.jsonl` }

func (c *exportCmd) Run(ctx context.Context) error {
	if c.Output == "" {
		out := bufio.NewWriter(os.Stdout)
		_, err := c.client.Export(ctx, c.Actor.Address, out)
		return errors.Join(err, out.Flush())
	}
	draft, err := os.CreateTemp(filepath.Dir(c.Output), filepath.Base(c.Output)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	out := bufio.NewWriter(draft)
	events, err := c.client.Export(ctx, c.Actor.Address, out)
	if err = errors.Join(err, out.Flush(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), c.Output)
	}
	return c.report(map[string]uint64{"events": events}, err, func() error { return say("wrote %s (events: %d)", c.Output, events) })
}
