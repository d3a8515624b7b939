package main

import "context"

type tellCmd struct {
	commandArgs
	holding
	remote
}

func (tellCmd) examples() string {
	return `wasmactord tell counter/visits add '{"by":1}'
wasmactord tell order/42 cancel --delay 30m
wasmactord tell counter/visits add '{"by":1}' --prepare --check endpoint:shop --check-after 1m`
}

func (c *tellCmd) Run(ctx context.Context) error {
	cmd, err := c.read()
	if err != nil {
		return err
	}
	hold, err := c.hold()
	if err != nil {
		return err
	}
	c.client.HTTP.Timeout = c.Timeout
	return c.reportID(c.client.Tell(ctx, cmd, hold))
}
