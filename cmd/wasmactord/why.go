package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
)

type whyCmd struct {
	Actor actorArg `arg:"" name:"type/id" help:"The actor."`
	remote
}

func (whyCmd) examples() string { return `wasmactord why order/42` }

func (c *whyCmd) Run(ctx context.Context) error {
	m, err := c.client.Mailbox(ctx, c.Actor.Address)
	return c.report(m, err, func() error {
		fields := []any{"actor", c.Actor, "status", m.Status, "waiting", m.Depth, "stashed", m.Stashed, "parent", m.Parent}
		if _, err := fmt.Printf("%s\n\n", strings.TrimSpace(term.Indented(m.Explanation)+"\n"+term.Indented(m.Advice))); err != nil {
			return err
		}
		if m.Head != nil {
			fields = append(fields, "first message", m.Head.MessageID)
			fields = append(fields, messageFields(*m.Head)...)
		}
		return term.Fields(os.Stdout, fields...)
	})
}
