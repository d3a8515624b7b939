package main

import (
	"os"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/languages"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
)

type languagesCmd struct{}

func (languagesCmd) examples() string { return `wasmactord languages` }

func (languagesCmd) Run() error {
	table := term.NewTable(os.Stdout, []string{"LANGUAGE", "TOOLS"}, "")
	for _, l := range languages.All() {
		tools := "ready"
		if l.Available != nil {
			if err := l.Available(); err != nil {
				tools = err.Error()
			}
		}
		if err := table.Add(l.Name, tools); err != nil {
			return err
		}
	}
	return table.Close()
}
