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
	workspace, err := inspect(ctx, job.Dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(workspace.TargetDir, target, "release")); err != nil {
		fmt.Fprintln(job.Progress, "fetching and compiling the Rust SDK and its dependencies; later builds reuse them")
	}
	env, config, err := addFlags(append(hideFolders(workspace.Root), "-Csymbol-mangling-version=v0")) // Those demangle to plain paths.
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

type workspace struct {
	Root      string `json:"workspace_root"`
	TargetDir string `json:"target_directory"`
}

func inspect(ctx context.Context, dir string) (w workspace, err error) {
	text, err := cargo.Run(ctx, dir, nil, "metadata", "--no-deps", "--format-version=1")
	if err == nil {
		err = json.Unmarshal(text, &w)
	}
	return w, err
}

// hideFolders keeps this machine's paths out of the file names that panics carry.
func hideFolders(root string) []string {
	home, _ := os.UserHomeDir()
	return []string{
		"--remap-path-prefix=" + root + "=",
		"--remap-path-prefix=" + cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")) + "=/cargo",
	}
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
