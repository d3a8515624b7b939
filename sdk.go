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
// only list of them. They may import only each other and the standard library.
//
//go:embed LICENSE abi guest-sdk/go
var SDK embed.FS
