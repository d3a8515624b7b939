// Package rust starts and builds behaviours in Rust.
package rust

import (
	"context"
	"os"
	"path/filepath"
	"regexp"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

// Language is Rust.
var Language = toolchain.Language{
	Name: "rust", Aliases: []string{"rs"}, Marks: manifestFile, Outputs: []string{"target"}, Test: []string{"cargo test"},
	Detect: func(dir string) bool { return toolchain.Has(dir, manifestFile) },
	IsBehaviour: func(dir string) bool {
		manifest, _ := os.ReadFile(filepath.Join(dir, manifestFile))
		return dependsOnSDK.Match(manifest) && hasPackage.Match(manifest)
	},
	Available: func() error { return checkTools(context.Background(), "") },
	Build:     compile, Scaffold: scaffold,
}

const manifestFile = "Cargo.toml"

var (
	dependsOnSDK = regexp.MustCompile(`(?m)^\s*(wasmactor\s*[=.]|\[dependencies\.wasmactor\])`)
	hasPackage   = regexp.MustCompile(`\[package\]`) // A workspace's root may list the SDK too.
)
