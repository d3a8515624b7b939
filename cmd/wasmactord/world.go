package main

import (
	"os"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/world"
)

type worldCmd struct{}

func (worldCmd) Run() error { return world.Serve(os.Stdin, os.Stdout) }
