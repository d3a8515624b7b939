package rust

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

func compile(ctx context.Context, job toolchain.Job) ([]byte, error) {
	if err := checkTools(ctx, job.Dir); err != nil {
		return nil, err
	}
	if isFirstBuild(ctx, job.Dir) {
		fmt.Fprintln(job.Progress, "fetching and compiling the Rust SDK and its dependencies; later builds reuse them")
	}
	env, config, err := addFlags([]string{hideHome(), "-Csymbol-mangling-version=v0"}) // Those names demangle to plain paths.
	if err != nil {
		return nil, err
	}
	// Only here is the crate a cdylib, so `cargo test` and other crates can use it as a library.
	messages, err := cargo.Run(ctx, job.Dir, env, "rustc", "--quiet", "--lib", "--crate-type=cdylib", "--release", "--target", target,
		"--config", config, "--message-format=json-render-diagnostics", "--",
		"-Clink-arg=--demangle") // The host shows function names when a turn runs out of fuel or memory.
	if failed, ok := errors.AsType[*toolchain.Failed](err); ok {
		failed.Output = withoutJSON(failed.Output)
	}
	if err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(moduleIn(messages))
	if err == nil && !bytes.Contains(wasm, []byte(abi.ExportRun)) {
		return nil, errors.New(`it defines no actor; put #[actor("name")] on the impl block of its state`)
	}
	return wasm, err
}

// isFirstBuild leaves a broken manifest for the build to explain.
func isFirstBuild(ctx context.Context, dir string) bool {
	var metadata struct {
		TargetDirectory string `json:"target_directory"`
	}
	text, err := cargo.Run(ctx, dir, nil, "metadata", "--no-deps", "--format-version=1")
	if err != nil || json.Unmarshal(text, &metadata) != nil {
		return false
	}
	_, err = os.Stat(filepath.Join(metadata.TargetDirectory, target, "release"))
	return err != nil
}

// hideHome keeps the author's home out of the file names that dependencies' panics carry.
// Cargo already names a workspace's own files from its root.
func hideHome() string {
	home, _ := os.UserHomeDir()
	return "--remap-path-prefix=" + cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")) + "=/cargo"
}

// addFlags adds to the author's own flags. Cargo takes those from one place only, the environment first.
func addFlags(flags []string) (env []string, config string, err error) {
	const encoded, separator = "CARGO_ENCODED_RUSTFLAGS", "\x1f"
	if own := cmp.Or(os.Getenv(encoded), strings.Join(strings.Fields(os.Getenv("RUSTFLAGS")), separator)); own != "" {
		env = []string{encoded + "=" + own + separator + strings.Join(flags, separator)}
	}
	list, err := json.Marshal(flags) // It is TOML too.
	return env, "target." + target + ".rustflags=" + string(list), err
}

// moduleIn returns the last Wasm file that cargo's messages name.
func moduleIn(messages []byte) (path string) {
	for line := range bytes.Lines(messages) {
		var artifact struct {
			Filenames []string `json:"filenames"`
		}
		_ = json.Unmarshal(line, &artifact) // A build script may print anything.
		for _, name := range artifact.Filenames {
			if filepath.Ext(name) == ".wasm" {
				path = name
			}
		}
	}
	return path
}

// withoutJSON leaves what cargo printed for people.
func withoutJSON(output []byte) (text []byte) {
	for line := range bytes.Lines(output) {
		if !bytes.HasPrefix(line, []byte(`{"reason":`)) {
			text = append(text, line...)
		}
	}
	return text
}
