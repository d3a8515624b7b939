package rust

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

//go:embed all:template
var template embed.FS

func scaffold(dir, typeName string) error {
	// The ending keeps a type named "serde" or "match" from clashing with a crate or a keyword.
	name := typeName + "-actor"
	if err := toolchain.Copy(dir, template, "template", "{{type}}", typeName, "{{package}}", name, "{{sdk}}", toolchain.SDKDir); err != nil {
		return err
	}
	sdk := filepath.Join(dir, toolchain.SDKDir)
	if err := toolchain.Copy(sdk, wasmactor.RustSDK, "guest-sdk/rust"); err != nil {
		return err
	}
	licence, err := fs.ReadFile(wasmactor.SDK, "LICENSE")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(sdk, "LICENSE"), licence, 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "Cargo.lock"), []byte(lockFor(name)), 0o644)
}

// lockFor puts a project in the place of this repository's examples in its lock
// file, so that the project starts with the versions that the SDK was tested with.
func lockFor(name string) string {
	const separator = "\n[[package]]\n"
	parts := strings.Split(strings.ReplaceAll(wasmactor.CargoLock, "\r\n", "\n"), separator)
	packages := slices.DeleteFunc(parts[1:], func(entry string) bool { return strings.Contains(entry, "\n \"wasmactor\",\n") })
	packages = append(packages, fmt.Sprintf("name = %q\nversion = \"0.0.0\"\ndependencies = [\n \"wasmactor\",\n]\n", name))
	slices.Sort(packages) // As cargo would, which then has no reason to rewrite the file.
	return parts[0] + separator + strings.Join(packages, separator)
}
