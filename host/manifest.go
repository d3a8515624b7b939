package host

import (
	"context"
	"fmt"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/wasm/pool"
	"github.com/wasmactor/wasmactor/host/internal/wasm/sandbox"
)

// Manifest returns the JSON in which a module declares its type and schemas. It runs the module in a sandbox, with no host.
func Manifest(ctx context.Context, wasm []byte) ([]byte, error) {
	if len(wasm) > engine.MaxModule {
		return nil, fmt.Errorf("the module has %d bytes, and may have %d", len(wasm), engine.MaxModule)
	}
	runtime, err := sandbox.New(ctx, sandbox.Config{})
	if err != nil {
		return nil, err
	}
	defer runtime.Close()
	module, err := runtime.Compile(ctx, wasm)
	if err != nil {
		return nil, err
	}
	text, err := pool.Describe(module, catalog.DefaultSettings())
	if err == nil {
		_, err = catalog.ReadManifest(text)
	}
	return text, err
}
