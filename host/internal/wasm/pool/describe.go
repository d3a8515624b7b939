package pool

import (
	"cmp"
	"errors"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/host/internal/wasm/sandbox"
)

// Describe asks a module for its manifest, within the limits of settings.
func Describe(module *sandbox.Module, settings *catalog.Settings) ([]byte, error) {
	g := &guest{kind: soloLane, settings: settings}
	g.start(module)
	defer g.close()
	results, fault := g.Run([]turn.Call{{Op: abi.Op{Kind: abi.OpDescribe}}}, nil)
	if fault != nil {
		return nil, errors.New(fault.Detail)
	}
	if res := results[0]; res.Status != abi.StatusOK {
		return nil, errors.New(cmp.Or(res.Detail, "it does not describe itself"))
	}
	return results[0].Data, nil
}
