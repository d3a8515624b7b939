package main

import (
	"errors"
	"os"
	"time"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/input"
	"github.com/wasmactor/wasmactor/host/client"
)

// commandArgs is what ask and tell share.
type commandArgs struct {
	Actor   actorArg      `arg:"" name:"type/id" help:"The actor."`
	Command string        `arg:"" help:"The command's name."`
	Body    string        `arg:"" optional:"" help:"JSON, @FILE, or - for standard input; by default {}."`
	Key     string        `placeholder:"KEY" help:"An idempotency key: a repeat gets the first answer and changes nothing."`
	Timeout time.Duration `default:"30s" placeholder:"DURATION" help:"How long to wait for the answer; by default ${default}."`
}

func (a *commandArgs) read() (client.Command, error) {
	switch {
	case a.Command == "":
		return client.Command{}, errors.New("the command's name is empty; `wasmactord types show TYPE` lists the commands")
	case a.Timeout <= 0:
		return client.Command{}, errors.New("--timeout must be positive, such as 30s")
	}
	body, err := input.JSON(a.Body, os.Stdin)
	return client.Command{To: a.Actor.Address, Name: a.Command, Body: body, Key: a.Key}, err
}
