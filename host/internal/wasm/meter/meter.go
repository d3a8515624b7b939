// Package meter rewrites a Wasm 2.0 module so that it cannot outrun its host.
//
// The rewritten module computes what the original does, but it pays fuel for
// its work, traps when fuel or stack is gone, and leaves to the Go runtime
// often enough for the garbage collector. Everything is appended, so no index
// changes, and the original's indexes are checked so that none names an addition.
//
// It also spares the compiler some checks of bounds and slow fills, which wins back what metering costs.
//
// This is not a validator: types are left to the compiler. It does read every
// count and length, so the compiler never allocates by one that is false.
package meter

import (
	"bytes"
	"errors"
	"fmt"
)

// What the rewritten module exports besides its own exports. All but the
// last two are mutable i64 globals, and the host sets the first two.
const (
	// ExportSlice is the fuel left before the next yield. It may be negative.
	ExportSlice = exportPrefix + "slice"
	// ExportReserve is the rest of the fuel. The guest traps when the sum is negative.
	ExportReserve = exportPrefix + "reserve"
	// ExportStack is the stack left, in estimated bytes; negative after an overflow.
	ExportStack = exportPrefix + "stack"
	// ExportRefused is 1 if the latest memory.grow failed.
	ExportRefused = exportPrefix + "refused"
	// ExportStart is the original's start function, if it has one. It no longer
	// runs at instantiation, so that the host can hand over fuel first.
	ExportStart = exportPrefix + "start"
	// ExportYield is the function that takes the next slice, so that the host can listen to it.
	ExportYield = exportPrefix + "yield"

	exportPrefix = "meter:"
)

// Module is a rewritten module.
type Module struct {
	Wasm []byte
	// InitialMemory is the size in bytes that its memory starts with.
	InitialMemory int64

	usesData bool
}

// Rewrite meters wasm. Every error is the module's fault and says what was found.
func Rewrite(wasm []byte) (*Module, error) {
	if err := checkHeader(wasm); err != nil {
		return nil, err
	}
	m := &module{}
	if err := m.read(wasm); err != nil {
		return nil, err
	}
	return &Module{Wasm: m.write(len(wasm)), InitialMemory: int64(m.memoryPages) * pageSize, usesData: m.usesData}, nil
}

const (
	magic    = "\x00asm"
	header   = magic + "\x01\x00\x00\x00"
	pageSize = 64 << 10
)

func checkHeader(wasm []byte) error {
	switch {
	case bytes.HasPrefix(wasm, []byte(header)):
		return nil
	case len(wasm) == 0:
		return errors.New("the file is empty; send the .wasm file that the build made")
	case !bytes.HasPrefix(wasm, []byte(magic)):
		return fmt.Errorf("not WebAssembly: the file starts with %q, not %q; send the .wasm file that the build made",
			wasm[:min(len(wasm), len(header))], magic)
	case len(wasm) < len(header):
		return errors.New("truncated in its header; build or copy it again")
	case wasm[6] == 1 && wasm[7] == 0:
		return errors.New("it is a component (WASI preview 2), not a core module; build for wasip1 or wasm32-unknown-unknown")
	default:
		return fmt.Errorf("it has binary format version %x, not 1; build a core Wasm 2.0 module", wasm[4:8])
	}
}
