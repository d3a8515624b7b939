// Package c starts and builds behaviours in C, which may have parts in C++ or Zig.
package c

import (
	"context"
	"embed"
	"path/filepath"
	"slices"

	"github.com/wasmactor/wasmactor"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

//go:embed all:template
var template embed.FS

// Language is C.
var Language = toolchain.Language{
	Name: "c", Marks: "C or C++ source", Test: []string{"make test"}, Outputs: []string{"build"},
	Detect: func(dir string) bool { return len(sources(dir, "c", "cpp", "cc")) > 0 },
	IsBehaviour: func(dir string) bool {
		return slices.ContainsFunc(sources(dir, "c", "cpp", "cc", "h", "hpp"), func(name string) bool {
			return toolchain.Mentions(dir, name, "WA_EXPORT")
		})
	},
	Available: func() error {
		_, err := findCompiler(context.Background(), false)
		return err
	},
	Build: build, Scaffold: scaffold,
}

func scaffold(dir, typeName string) error {
	if err := toolchain.Copy(dir, template, "template", "{{type}}", typeName, "{{sdk}}", toolchain.SDKDir); err != nil {
		return err
	}
	return copySDK(filepath.Join(dir, toolchain.SDKDir))
}

func copySDK(dir string) error { return toolchain.Copy(dir, wasmactor.CSDK, "guest-sdk/c") }
