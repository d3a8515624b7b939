// Package python starts and builds behaviours in that language.
package python

import "github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"

// Language detects nothing.
var Language = toolchain.Language{Name: "python", Detect: func(string) bool { return false }}
