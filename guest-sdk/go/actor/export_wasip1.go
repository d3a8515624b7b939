package actor

import (
	"encoding/binary"
	"unsafe"

	"github.com/wasmactor/wasmactor/abi"
)

var (
	exported *Guest
	room     []byte // Where the host writes operations.
)

// Export makes b the behaviour of this Wasm module. Call it once, from an init
// function, since main never runs. In a native build it does nothing.
func Export(b *Behaviour) {
	if exported != nil {
		b = broken("actor.Export was called twice; a module holds one behaviour, so give each its own folder")
	}
	exported = b.NewGuest()
	exported.Log = func(level abi.LogLevel, line string) {
		hostLog(uint32(level), unsafe.Pointer(unsafe.StringData(line)), uint32(len(line)))
	}
}

func broken(problem string) *Behaviour { return &Behaviour{problems: []string{problem}} }

//go:wasmimport wasmactor result
//go:noescape
func hostResult(address unsafe.Pointer, size uint32)

//go:wasmimport wasmactor log
//go:noescape
func hostLog(level uint32, address unsafe.Pointer, size uint32)

// Only the host calls these, which linters cannot see.
var _ = []any{marker, buffer, run}

//go:wasmexport wasmactor_abi_1
func marker() {}

//go:wasmexport wasmactor_buffer
func buffer(size uint32) unsafe.Pointer {
	if int(size) > len(room) {
		room = make([]byte, size)
	}
	return unsafe.Pointer(unsafe.SliceData(room))
}

//go:wasmexport wasmactor_run
func run(size uint32) {
	if exported == nil {
		Export(broken("no behaviour is exported; call actor.Export from func init, since main never runs"))
	}
	g := exported
	for ops := room[:size]; len(ops) > 0; {
		end := frameHeader + int(binary.LittleEndian.Uint32(ops[1:]))
		letCollectorRun()
		g.run(ops[:end:end])
		hostResult(unsafe.Pointer(unsafe.SliceData(g.out)), uint32(len(g.out)))
		ops = ops[end:]
	}
}
