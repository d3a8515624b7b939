package main

import (
	"os"
	"testing"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest/world"
)

// Package evolve runs this on a file that a real host has exported.
func TestReplay(t *testing.T) {
	w := world.New(t).DeployAs(os.Getenv("TYPE"), purse)
	w.State(w.Import(os.Getenv("EXPORT")), actor.JSON(os.Getenv("STATE")))
}
