package meter

import "encoding/binary"

// Section ids.
const (
	sectionCustom = iota
	sectionType
	sectionImport
	sectionFunction
	sectionTable
	sectionMemory
	sectionGlobal
	sectionExport
	sectionStart
	sectionElement
	sectionCode
	sectionData
	sectionDataCount
	sectionTag
)

// sectionOrder is the order of sections in a file.
var sectionOrder = []byte{
	sectionType, sectionImport, sectionFunction, sectionTable, sectionMemory, sectionGlobal,
	sectionExport, sectionStart, sectionElement, sectionDataCount, sectionCode, sectionData,
}

// functionNames is a part of the custom section "name".
const functionNames = 1

// Kinds of import and export.
const (
	kindFunction = iota
	kindTable
	kindMemory
	kindGlobal
	kindTag
)

// Types.
const (
	typeI32       = 0x7f
	typeI64       = 0x7e
	typeV128      = 0x7b
	typeFuncref   = 0x70
	typeExternref = 0x6f
	typeExnref    = 0x69
	typeFunction  = 0x60
	typeVoid      = 0x40
)

// The opcodes that are written or treated specially.
const (
	opUnreachable   = 0x00
	opNop           = 0x01
	opBlock         = 0x02
	opLoop          = 0x03
	opIf            = 0x04
	opElse          = 0x05
	opEnd           = 0x0b
	opBr            = 0x0c
	opBrIf          = 0x0d
	opBrTable       = 0x0e
	opReturn        = 0x0f
	opCall          = 0x10
	opCallIndirect  = 0x11
	opDrop          = 0x1a
	opSelect        = 0x1b
	opSelectTyped   = 0x1c
	opLocalGet      = 0x20
	opLocalSet      = 0x21
	opLocalTee      = 0x22
	opGlobalGet     = 0x23
	opGlobalSet     = 0x24
	opTableGet      = 0x25
	opTableSet      = 0x26
	opFirstAccess   = 0x28
	opI32Load8U     = 0x2d
	opFirstStore    = 0x36
	opLastAccess    = 0x3e
	opMemorySize    = 0x3f
	opMemoryGrow    = 0x40
	opI32Const      = 0x41
	opI64Const      = 0x42
	opF32Const      = 0x43
	opF64Const      = 0x44
	opFirstNumeric  = 0x45
	opI32Eqz        = 0x45
	opI32Eq         = 0x46
	opI32LtS        = 0x48
	opI32GtU        = 0x4b
	opI64LtS        = 0x53
	opI32Add        = 0x6a
	opI32Sub        = 0x6b
	opI32Or         = 0x72
	opI64Add        = 0x7c
	opI64Sub        = 0x7d
	opI64Or         = 0x84
	opI64ShrU       = 0x88
	opI32WrapI64    = 0xa7
	opI64ExtendI32U = 0xad
	opLastNumeric   = 0xc4
	opRefNull       = 0xd0
	opRefIsNull     = 0xd1
	opRefFunc       = 0xd2
	opMisc          = 0xfc
	opVector        = 0xfd
)

// What follows opMisc, after the saturating conversions.
const (
	miscMemoryInit = iota + 8
	miscDataDrop
	miscMemoryCopy
	miscMemoryFill
	miscTableInit
	miscElemDrop
	miscTableCopy
	miscTableGrow
	miscTableSize
	miscTableFill
)

// Proposals that are refused in several places.
const (
	exceptions       = "exception handling"
	typedReferences  = "typed references or garbage collection"
	multipleMemories = "multiple memories"
)

// code is Wasm being written.
type code []byte

func (c code) op(ops ...byte) code { return append(c, ops...) }
func (c code) u32(v uint32) code   { return binary.AppendUvarint(c, uint64(v)) }
func (c code) sized(b []byte) code { return append(c.u32(uint32(len(b))), b...) }

func (c code) signed(v int64) code {
	for v < -64 || v > 63 {
		c = append(c, byte(v)|0x80)
		v >>= 7
	}
	return append(c, byte(v)&0x7f)
}

func (c code) i64(v int64) code       { return c.op(opI64Const).signed(v) }
func (c code) get(global uint32) code { return c.op(opGlobalGet).u32(global) }
func (c code) set(global uint32) code { return c.op(opGlobalSet).u32(global) }

func (c code) local(op byte, index uint32) code { return c.op(op).u32(index) }

func (c code) subtract(global uint32, n int64) code {
	return c.get(global).i64(n).op(opI64Sub).set(global)
}

// ifNegative opens an if on the global's sign.
func (c code) ifNegative(global uint32) code {
	return c.get(global).i64(0).op(opI64LtS, opIf, typeVoid)
}

// vector is a section's entries, to which more can be added.
type vector struct {
	count   uint32
	entries code
}

func (v *vector) add(entry []byte) uint32 {
	v.entries = append(v.entries, entry...)
	v.count++
	return v.count - 1
}

func (v *vector) encode() code { return code(nil).u32(v.count).op(v.entries...) }
