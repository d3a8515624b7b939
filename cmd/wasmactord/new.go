package main

import (
	"fmt"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/scaffold"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
)

type newCmd struct {
	Dir  string `arg:"" help:"A new or empty folder. The actor type is named after it."`
	Lang string `default:"go" placeholder:"LANG" help:"The behaviour's language; go is the only one available."`
}

func (newCmd) Help() string {
	return "The project holds a small behaviour, its test and a copy of the SDK, so it builds with Go alone, offline."
}

func (newCmd) examples() string { return `wasmactord new tally --lang go` }

func (c *newCmd) Run() error {
	typeName, err := scaffold.Create(c.Dir, c.Lang)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("Created the behaviour %s. Next:\n\n  cd %s\n  go test ./...\n  wasmactord dev\n",
		typeName, term.Line(term.Quote(c.Dir)))
	return err
}
