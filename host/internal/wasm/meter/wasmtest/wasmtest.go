// Package wasmtest assembles small Wasm modules for tests. It shares no code
// with the meter, so that one mistake cannot be made twice and cancel out.
package wasmtest

import (
	"encoding/binary"
	"slices"
	"strings"
)

// Header starts every module.
const Header = "\x00asm\x01\x00\x00\x00"

// Instructions, to be joined with +. Block, Loop and If have no results.
const (
	Unreachable = "\x00"
	Block       = "\x02\x40"
	Loop        = "\x03\x40"
	If          = "\x04\x40"
	Else        = "\x05"
	End         = "\x0b"
	Return      = "\x0f"
	Drop        = "\x1a"
	Load        = "\x28\x00\x00"
	Store       = "\x36\x00\x00"
	MemoryGrow  = "\x40\x00"
	Eqz         = "\x45"
	Add         = "\x6a"
	Sub         = "\x6b"
	Mul         = "\x6c"
	And         = "\x71"
	MemoryCopy  = "\xfc\x0a\x00\x00"
	MemoryFill  = "\xfc\x0b\x00"
	Spin        = Loop + "\x0c\x00" + End
)

// U is an unsigned number.
func U(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }

// I32 is i32.const.
func I32(n int32) string {
	b := []byte{0x41}
	for ; n < -64 || n > 63; n >>= 7 {
		b = append(b, byte(n)|0x80)
	}
	return string(append(b, byte(n)&0x7f))
}

// Br is br.
func Br(label int) string { return "\x0c" + U(label) }

// BrIf is br_if.
func BrIf(label int) string { return "\x0d" + U(label) }

// BrTable is br_table; the last label is the default.
func BrTable(labels ...int) string {
	s := "\x0e" + U(len(labels)-1)
	for _, l := range labels {
		s += U(l)
	}
	return s
}

// Call is call.
func Call(function int) string { return "\x10" + U(function) }

// Get is local.get.
func Get(local int) string { return "\x20" + U(local) }

// Set is local.set.
func Set(local int) string { return "\x21" + U(local) }

// Sized puts its length before s.
func Sized(s string) string { return U(len(s)) + s }

// Vector puts their count before the entries.
func Vector(entries ...string) string { return U(len(entries)) + strings.Join(entries, "") }

// Func is a function, with a type of its own at the same index.
type Func struct {
	From, Name      string // Imported if From is set, else exported if Name is.
	Params, Results string // i for i32 and I for i64.
	Locals          int    // Of type i32.
	Body            string // Without the last End.
}

// Module has one page of memory, exported as "memory".
type Module struct {
	Funcs    []Func          // Imports first.
	Data     string          // At address 0.
	Sections map[byte]string // Contents by id, in place of the usual ones.
}

// Bytes encodes the module.
func (m Module) Bytes() []byte {
	valueTypes := strings.NewReplacer("i", "\x7f", "I", "\x7e").Replace
	var types, imports, functions, bodies []string
	exports := []string{Sized("memory") + "\x02\x00"}
	for i, f := range m.Funcs {
		types = append(types, "\x60"+Sized(valueTypes(f.Params))+Sized(valueTypes(f.Results)))
		if f.From != "" {
			imports = append(imports, Sized(f.From)+Sized(f.Name)+"\x00"+U(i))
			continue
		}
		functions = append(functions, U(i))
		bodies = append(bodies, Sized(Vector(U(f.Locals)+"\x7f")+f.Body+End))
		if f.Name != "" {
			exports = append(exports, Sized(f.Name)+"\x00"+U(i))
		}
	}
	usual := map[byte]string{
		1: Vector(types...), 2: Vector(imports...), 3: Vector(functions...), 5: Vector("\x00\x01"),
		7: Vector(exports...), 10: Vector(bodies...), 11: Vector("\x00" + I32(0) + End + Sized(m.Data)),
	}
	out := []byte(Header)
	for _, id := range []byte{1, 2, 3, 4, 5, 13, 6, 7, 8, 9, 12, 10, 11, 0} {
		content, ok := m.Sections[id]
		if !ok {
			content = usual[id]
		}
		if content != "" {
			out = slices.Concat(out, []byte{id}, []byte(Sized(content)))
		}
	}
	return out
}
