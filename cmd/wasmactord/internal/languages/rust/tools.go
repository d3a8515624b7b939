package rust

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

const (
	target = "wasm32-unknown-unknown"
	// oldestMinor is the SDK's rust-version.
	oldestMinor = 85

	fromConda = "`micromamba create -n rust -c conda-forge rust rust-std-" + target + "` and activate that"
	install   = "install Rust with rustup and run `rustup target add " + target + "`, or run " + fromConda
)

var (
	cargo = toolchain.Tool{Program: "cargo", Install: install}
	rustc = toolchain.Tool{Program: "rustc", Install: install}
)

// checkTools runs in dir, where a rust-toolchain.toml may choose the compiler.
func checkTools(ctx context.Context, dir string) error {
	if err := cargo.Available(); err != nil {
		return err
	}
	version, err := rustc.Run(ctx, dir, nil, "--version")
	if err != nil {
		return err
	}
	var minor int
	if _, err := fmt.Sscanf(string(version), "rustc 1.%d", &minor); err == nil && minor < oldestMinor {
		return fmt.Errorf("this needs Rust 1.%d or later, and found 1.%d; run `rustup update`, or %s", oldestMinor, minor, fromConda)
	}
	library, err := rustc.Run(ctx, dir, nil, "--print", "target-libdir", "--target", target)
	if err != nil {
		return err
	}
	if _, err := os.Stat(strings.TrimSpace(string(library))); err != nil {
		return fmt.Errorf("the Rust on PATH lacks the Wasm target; run `rustup target add %s`, or %s", target, fromConda)
	}
	return nil
}
