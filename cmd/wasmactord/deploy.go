package main

import (
	"context"
	"os"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/languages"
)

type deployCmd struct {
	Source string `arg:"" name:"file|dir" help:"A Wasm file, or a behaviour's folder to build first."`
	As     string `placeholder:"TYPE" help:"Deploy under this type instead of the one that the module declares."`
	remote
}

func (deployCmd) examples() string {
	return `wasmactord deploy order.wasm
wasmactord deploy examples/counter --as visits`
}

func (c *deployCmd) Run(ctx context.Context) error {
	wasm, err := languages.FileOrFolder(ctx, c.Source, os.Stderr)
	if err != nil {
		return err
	}
	d, err := c.client.Deploy(ctx, c.As, wasm)
	return c.report(d, err, func() error {
		return say("%s is at version %d (sha256 %s)", d.Type, d.Version, d.SHA256)
	})
}
