package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/wholefile"
)

type exportCmd struct {
	Actor  actorArg `arg:"" name:"type/id" help:"The actor."`
	Output string   `short:"o" placeholder:"FILE" help:"Write it here instead of to standard output."`
	remote
}

func (exportCmd) examples() string { return `wasmactord export order/42 -o testdata/order-42.jsonl` }

func (c *exportCmd) Run(ctx context.Context) error {
	if c.Output == "" || c.Output == "-" {
		out := bufio.NewWriter(os.Stdout)
		_, err := c.client.Export(ctx, c.Actor.Address, escaping{out})
		return errors.Join(err, out.Flush())
	}
	var events uint64
	_, err := wholefile.Write(c.Output, func(file io.Writer) (err error) {
		out := bufio.NewWriter(file)
		events, err = c.client.Export(ctx, c.Actor.Address, out)
		return errors.Join(err, out.Flush())
	})
	return c.report(map[string]uint64{"events": events}, err, func() error { return say("wrote %s (events: %d)", c.Output, events) })
}
