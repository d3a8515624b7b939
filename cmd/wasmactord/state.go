package main

import "context"

type stateCmd struct {
	Actor actorArg `arg:"" name:"type/id" help:"The actor."`
	Seq   string   `xor:"when" placeholder:"N" help:"As it was after this many events."`
	At    string   `xor:"when" placeholder:"TIME" help:"As it was at this RFC 3339 time."`
	remote
}

func (stateCmd) examples() string {
	return `wasmactord state order/42
wasmactord state order/42 --seq 2
wasmactord state order/42 --at 2030-01-31T09:30:00Z`
}

func (c *stateCmd) Run(ctx context.Context) error {
	return c.reportJSON(c.client.StateAt(ctx, c.Actor.Address, c.Seq, c.At))
}
