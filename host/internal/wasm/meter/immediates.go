package meter

const (
	vectorStore      = 11
	vectorConst      = 12
	vectorSplatBytes = 15
	vectorSize       = 16
)

// skipImmediates passes over an instruction that needs no rewriting. It must
// see the same boundaries as the compiler, or a loop could hide in an
// immediate, so it refuses the padded opcodes that the two might read differently.
func skipImmediates(r *reader, op byte) {
	switch {
	case op >= opFirstNumeric && op <= opLastNumeric:
		return
	case op >= opFirstAccess && op <= opLastAccess:
		skipAccess(r)
		return
	}
	switch op {
	case opNop, opDrop, opSelect, opRefIsNull:
	case opTableGet, opTableSet:
		r.u32()
	case opSelectTyped:
		if r.byte() != 1 {
			r.malformed("select must have one type")
		}
		r.valueType()
	case opRefNull:
		r.valueType()
	case opMemorySize:
		skipMemoryIndex(r)
	case opI32Const:
		r.leb(5)
	case opI64Const:
		r.leb(10)
	case opF32Const:
		r.take(4)
	case opF64Const:
		r.take(8)
	case opVector:
		skipVector(r)
	case 0x06, 0x07, 0x08, 0x09, 0x0a, 0x18, 0x19, 0x1f:
		r.unsupported(exceptions)
	case 0x12, 0x13:
		r.unsupported("tail calls")
	case 0x14, 0x15, 0xd3, 0xd4, 0xd5, 0xd6, 0xfb:
		r.unsupported(typedReferences)
	case 0xfe:
		r.unsupported("atomic instructions (threads)")
	default:
		r.malformed("0x%02x is not an instruction", op)
	}
}

func skipAccess(r *reader) {
	const namesMemory = 64
	if alignment := r.u32(); alignment >= namesMemory {
		r.unsupported(multipleMemories)
	}
	r.u32()
}

func skipMemoryIndex(r *reader) {
	if r.byte() != 0 {
		r.unsupported(multipleMemories)
	}
}

func skipVector(r *reader) {
	switch op := r.byte(); {
	case op < vectorConst, op == 92, op == 93: // Loads and stores.
		skipAccess(r)
	case op == vectorConst, op == 13: // A constant or a shuffle.
		r.take(vectorSize)
	case op >= 21 && op <= 34: // Extracts or replaces a lane.
		r.byte()
	case op >= 84 && op <= 91: // Loads or stores a lane.
		skipAccess(r)
		r.byte()
	case op >= 0x80:
		if r.byte() != 1 {
			r.unsupported("relaxed SIMD, or a padded SIMD opcode")
		}
	}
}
