package main

import (
	"context"
	"errors"

	"github.com/wasmactor/wasmactor/host/client"
)

type deadLettersCmd struct {
	List    deadListCmd    `cmd:"" default:"1" help:"List dead letters (the default)."`
	Redrive deadRedriveCmd `cmd:"" help:"Queue dead letters again, behind their actors' other mail."`
	Drop    deadDropCmd    `cmd:"" help:"Discard dead letters for good."`

	Type    string `placeholder:"TYPE" help:"Only those sent to this type."`
	ID      string `placeholder:"ID" help:"Only those sent to this actor id."`
	Command string `placeholder:"NAME" help:"Only those with this command."`
	Code    string `placeholder:"CODE" help:"Only those with this error code."`
	remote
}

func (deadLettersCmd) examples() string {
	return `wasmactord dead-letters --type order
wasmactord dead-letters redrive --type order --code panic
wasmactord dead-letters drop --all`
}

func (c *deadLettersCmd) filter() client.Filter {
	return client.Filter{Type: c.Type, ID: c.ID, Command: c.Command, Code: c.Code}
}

type deadListCmd struct{}

func (deadListCmd) Run(ctx context.Context, parent *deadLettersCmd) error {
	return reportList(&parent.remote, parent.client.DeadLetters(ctx, parent.filter()), "No dead letters.",
		"MESSAGE,ACTOR,COMMAND,ERROR", func(m client.Message) []any { return []any{m.MessageID, m.Address, m.Command, failure(m)} })
}

// deadChoice says which dead letters to act on, where no filter does.
type deadChoice struct {
	MessageID string `arg:"" optional:"" help:"One dead letter."`
	All       bool   `help:"Every dead letter that the filters allow, even with no filter."`
}

func (c *deadChoice) act(ctx context.Context, parent *deadLettersCmd, done string,
	one func(context.Context, string) error, many func(context.Context, client.Filter) (int, error),
) (err error) {
	count, inBulk := 1, c.All || parent.filter() != client.Filter{}
	switch {
	case inBulk == (c.MessageID != ""):
		return errors.New("say which dead letters: either one message id, or filters such as --type, or --all")
	case inBulk:
		count, err = many(ctx, parent.filter())
	default:
		err = one(ctx, c.MessageID)
	}
	return parent.reportCount(count, err, done+" %d")
}

type deadRedriveCmd struct{ deadChoice }

func (c *deadRedriveCmd) Run(ctx context.Context, parent *deadLettersCmd) error {
	return c.act(ctx, parent, "redrove", parent.client.Redrive, parent.client.RedriveAll)
}

type deadDropCmd struct{ deadChoice }

func (c *deadDropCmd) Run(ctx context.Context, parent *deadLettersCmd) error {
	return c.act(ctx, parent, "dropped", parent.client.Drop, parent.client.DropAll)
}
