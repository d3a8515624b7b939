package typescript

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/wasmactor/wasmactor"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

//go:embed all:template
var template embed.FS

func scaffold(dir, typeName string) error {
	if err := toolchain.Copy(dir, template, "template", "{{type}}", typeName, "{{sdk}}", toolchain.SDKDir); err != nil {
		return err
	}
	sdk := filepath.Join(dir, toolchain.SDKDir)
	if err := toolchain.Copy(sdk, wasmactor.TypeScriptSDK, "guest-sdk/typescript"); err != nil {
		return err
	}
	return errors.Join(os.Chmod(filepath.Join(sdk, "tools", "cli.js"), 0o755), dropLinters(filepath.Join(sdk, "package.json")))
}

// dropLinters takes out what only the SDK's own upkeep needs, since npm would install it for a linked folder.
func dropLinters(path string) error {
	var fields map[string]json.RawMessage
	if err := readJSON(path, &fields); err != nil {
		return err
	}
	delete(fields, "devDependencies")
	delete(fields, "scripts")
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(fields); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}
