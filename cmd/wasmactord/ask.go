package main

import (
	"context"
	"time"
)

// askGrace lets the host's own time-out, which names the message, come first.
const askGrace = 5 * time.Second

type askCmd struct {
	commandArgs
	remote
}

func (askCmd) examples() string {
	return `wasmactord ask counter/visits add '{"by":1}'
wasmactord ask order/42 pay @payment.json --key pay-42
echo '{"tracking":"T-1"}' | wasmactord ask order/42 ship -`
}

func (c *askCmd) Run(ctx context.Context) error {
	cmd, err := c.read()
	if err != nil {
		return err
	}
	c.client.HTTP.Timeout = c.Timeout + askGrace
	return c.reportJSON(c.client.Ask(ctx, cmd, c.Timeout))
}
