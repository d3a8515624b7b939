package sandbox

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/wasmactor/wasmactor/abi"
)

// hostFunction is an import. It ends the guest by panicking with a [*Fault].
type hostFunction struct {
	signature
	call func(i *Instance, stack []uint64)
}

// hostModules is all that a guest may import.
var hostModules = map[string]map[string]hostFunction{
	abi.ImportModule: {
		abi.ImportResult: {signature{"ii", ""}, (*Instance).hostResult},
		abi.ImportLog:    {signature{"iii", ""}, (*Instance).hostLog},
	},
	wasiModule: wasiFunctions,
}

// instanceKey finds the calling instance in a host function's context.
type instanceKey struct{}

func link(ctx context.Context, r wazero.Runtime) error {
	for module, functions := range hostModules {
		b := r.NewHostModuleBuilder(module)
		for name, f := range functions {
			call := api.GoFunc(func(ctx context.Context, stack []uint64) {
				i := ctx.Value(instanceKey{}).(*Instance)
				i.charge(costHostCall)
				f.call(i, stack)
			})
			b.NewFunctionBuilder().WithGoFunction(call, valueTypes(f.params), valueTypes(f.results)).Export(name)
		}
		if _, err := b.Instantiate(ctx); err != nil {
			return fmt.Errorf("provide the imports of %s: %w", module, err)
		}
	}
	return nil
}

// view returns size bytes of the guest's memory, or ends the guest if they are
// not all there. Only the low half of an i32 argument is defined.
func (i *Instance) view(address, size uint64) []byte {
	address = uint64(uint32(address))
	memory := i.memory.bytes
	if address+size > uint64(len(memory)) {
		panic(trapf("the guest passed the host %d bytes at address %d, outside its %d bytes of memory", size, address, len(memory)))
	}
	return memory[address : address+size : address+size]
}

func u32(argument uint64) uint64 { return uint64(uint32(argument)) }

func (i *Instance) hostResult(stack []uint64) {
	if i.done == len(i.calls) {
		panic(trapf("the guest called %s.%s with no operation left to answer; it must do so once for each", abi.ImportModule, abi.ImportResult))
	}
	frame := i.view(stack[0], u32(stack[1]))
	if most := i.calls[i.done].MaxResult; len(frame) > most {
		panic(trapf("the result has %d bytes, and at most %d are allowed; return or store less at a time", len(frame), most))
	}
	i.charge(costResultByte * int64(len(frame)))
	i.results = append(i.results, append(make([]byte, 0, len(frame)), frame...))
	i.done++
	// After the last result the guest still needs fuel to return.
	i.begin(&i.calls[min(i.done, len(i.calls)-1)])
}

func (i *Instance) hostLog(stack []uint64) {
	text := i.view(stack[1], u32(stack[2]))
	text = text[:min(len(text), maxLine)]
	i.charge(costOutputByte * int64(len(text)))
	level := slog.LevelError
	switch abi.LogLevel(stack[0]) {
	case abi.LogDebug:
		level = slog.LevelDebug
	case abi.LogInfo:
		level = slog.LevelInfo
	case abi.LogWarn:
		level = slog.LevelWarn
	default:
		i.output.remember(text) // A guest without WASI reports its panic here.
	}
	i.output.log(level, text)
}
