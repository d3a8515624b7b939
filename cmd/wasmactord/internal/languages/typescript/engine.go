package typescript

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/preinit"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

// recipe is the SDK's files that make the engine. npm checks each download against the lock file's hash.
var recipe = []string{"glue.wat", "make.js", "package.json", "package-lock.json"}

const (
	loadExport = "load_script"
	// maxLoadTime ends an endless loop in a module's own statements.
	maxLoadTime = 30 * time.Second
)

// makeEngine returns QuickJS with the guest ABI around it.
func makeEngine(ctx context.Context, progress io.Writer, recipeDir string) ([]byte, error) {
	var texts [][]byte
	for _, name := range recipe {
		text, err := os.ReadFile(filepath.Join(recipeDir, name))
		if err != nil {
			return nil, err
		}
		texts = append(texts, bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
	}
	dir, err := toolchain.Cached(ctx, progress, "quickjs", texts, func(dir string) error {
		for i, name := range recipe {
			if err := os.WriteFile(filepath.Join(dir, name), texts[i], 0o600); err != nil {
				return err
			}
		}
		fmt.Fprintln(progress, "making the JavaScript engine, once: fetching QuickJS and Binaryen with npm")
		if err := npmInstall(ctx, dir, "ci"); err != nil {
			return err
		}
		fmt.Fprintln(progress, "making the JavaScript engine, once: linking")
		if _, err := node.Run(ctx, dir, nil, "make.js"); err != nil {
			return err
		}
		return os.RemoveAll(filepath.Join(dir, "node_modules"))
	})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, "engine.wasm"))
}

// load returns a module that starts as the engine is once it has run the script.
func load(ctx context.Context, engine, script []byte) ([]byte, error) {
	var said bytes.Buffer
	e := preinit.Engine{Wasm: engine, BuildExports: []string{loadExport}}
	return e.Run(ctx, wazero.NewModuleConfig().WithStderr(&said), func(m api.Module) error {
		ctx, cancel := context.WithTimeout(ctx, maxLoadTime)
		defer cancel()
		room, err := m.ExportedFunction("wasmactor_buffer").Call(ctx, uint64(len(script)))
		if err != nil {
			return err
		}
		m.Memory().Write(uint32(room[0]), script)
		switch _, err := m.ExportedFunction(loadExport).Call(ctx, uint64(len(script))); {
		case errors.Is(err, context.DeadlineExceeded):
			return fmt.Errorf("it was still loading after %v; look for an endless loop outside its handlers", maxLoadTime)
		case err != nil && said.Len() > 0:
			return fmt.Errorf("it fails as it loads: %s", bytes.TrimSpace(said.Bytes()))
		default:
			return err
		}
	})
}
