package wasmactor

import "embed"

// RustSDK holds the Rust SDK's crates, less their tests.
//
//go:embed guest-sdk/rust/*/Cargo.toml guest-sdk/rust/*/src
var RustSDK embed.FS

// CargoLock gives the versions of the crates that [RustSDK] depends on.
//
//go:embed Cargo.lock
var CargoLock string
