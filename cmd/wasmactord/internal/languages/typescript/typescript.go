// Package typescript starts and builds behaviours in that language.
package typescript

import "github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"

// Language detects nothing.
var Language = toolchain.Language{Name: "ts", Detect: func(string) bool { return false }}
