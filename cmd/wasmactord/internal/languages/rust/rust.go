// Package rust starts and builds behaviours in Rust.
package rust

import (
	"context"
	"maps"
	"slices"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

// Language is Rust.
var Language = toolchain.Language{
	Name: "rust", Aliases: []string{"rs"}, Marks: manifestFile, Outputs: []string{"target"}, Test: []string{"cargo test"},
	Detect:      func(dir string) bool { return toolchain.Has(dir, manifestFile) },
	IsBehaviour: usesSDK,
	Available:   func() error { return checkTools(context.Background(), "") },
	Build:       compile, Scaffold: scaffold,
}

const (
	manifestFile = "Cargo.toml"
	sdkCrate     = "wasmactor"
)

type needs struct{ Dependencies map[string]any }

func (n needs) hasSDK() bool {
	for name, how := range n.Dependencies {
		if table, _ := how.(map[string]any); name == sdkCrate || table["package"] == sdkCrate {
			return true
		}
	}
	return false
}

func usesSDK(dir string) bool {
	var manifest struct {
		needs
		Target map[string]needs
	}
	if toolchain.ReadTOML(dir, manifestFile, &manifest) != nil {
		return toolchain.Mentions(dir, manifestFile, sdkCrate)
	}
	return manifest.hasSDK() || slices.ContainsFunc(slices.Collect(maps.Values(manifest.Target)), needs.hasSDK)
}
