package wasmactor

import "embed"

// CSDK holds the C SDK's source, under guest-sdk/c.
//
//go:embed guest-sdk/c/LICENSE guest-sdk/c/Makefile guest-sdk/c/test.mk
//go:embed guest-sdk/c/include guest-sdk/c/src guest-sdk/c/wasm guest-sdk/c/testkit
var CSDK embed.FS
