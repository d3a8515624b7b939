package main

import (
	"context"
	"fmt"
	"time"

	"github.com/wasmactor/wasmactor/host/client"
)

type tellCmd struct {
	commandArgs
	Delay      time.Duration `xor:"when" placeholder:"DURATION" help:"Deliver after this long, such as 1500ms or 30m."`
	At         string        `xor:"when" placeholder:"TIME" help:"Deliver at this RFC 3339 time."`
	Prepare    bool          `help:"Hold the message until it is committed or cancelled."`
	Check      string        `placeholder:"WHO" help:"Who to ask about a prepared message left undecided: endpoint:NAME or actor:TYPE/ID/COMMAND."`
	CheckAfter time.Duration `placeholder:"DURATION" help:"How long a prepared message may stay undecided before that."`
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
	hold := client.Hold{Delay: c.Delay, Prepare: c.Prepare, Check: c.Check, CheckAfter: c.CheckAfter}
	if c.At != "" {
		if hold.At, err = time.Parse(time.RFC3339, c.At); err != nil {
			return fmt.Errorf("--at %q is not an RFC 3339 time; an hour from now is %s",
				c.At, time.Now().Add(time.Hour).Format(time.RFC3339))
		}
	}
	c.client.HTTP.Timeout = c.Timeout
	id, err := c.client.Tell(ctx, cmd, hold)
	return c.report(map[string]string{"message_id": id}, err, func() error { return say("%s", id) })
}
