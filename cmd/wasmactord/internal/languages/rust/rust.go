// Package rust starts and builds behaviours in that language.
package rust

import "github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"

// Language detects nothing.
var Language = toolchain.Language{Name: "rust", Detect: func(string) bool { return false }}
