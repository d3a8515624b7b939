// Package c starts and builds behaviours in that language.
package c

import "github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"

// Language detects nothing.
var Language = toolchain.Language{Name: "c", Detect: func(string) bool { return false }}
