// Package wasmactor carries the Go SDK's source inside the binary, so that a
// project made by `wasmactord new` builds with nothing downloaded.
//
// To embed a host in a program, see package host. To write a behaviour, see
// package guest-sdk/go/actor.
package wasmactor

import "embed"

// Module is this module's path.
const Module = "github.com/wasmactor/wasmactor"

// SDK holds every package that a behaviour or its tests may import. This is the
// only list of them. Those of the first line need only each other and the
// standard library, but for actortest/world, which runs the host's own rules.
//
//go:embed LICENSE abi guest-sdk/go
//go:embed host/memhost host/internal/rules internal/days store/entry store/internal store/record store/state
var SDK embed.FS

// GoMod gives the versions of the modules that [SDK] imports.
//
//go:embed go.mod
var GoMod string

// GoSum gives their checksums.
//
//go:embed go.sum
var GoSum string
