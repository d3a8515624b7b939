package meter

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// module is what has been read of the original, and the output so far.
type module struct {
	types       []signature
	functions   []uint32 // Their types; imports come first.
	imported    int
	globals     int
	memories    int
	memoryPages uint32
	locals      uint64
	bodies      int
	usesData    bool // Some instruction names a data segment.
	byGo        bool

	vectors [sectionTag]vector // The sections that are changed.
	copied  [sectionTag][]byte // The others.
	names   vector

	references map[uint32]uint32 // Function to the global that holds its reference.
	wrappers   map[uint32]uint32 // Type to the appended type that has only its results.
}

type signature struct {
	params  int
	results []byte
}

func (m *module) read(wasm []byte) error {
	r := &reader{buf: wasm, pos: len(header)}
	allowed := sectionOrder
	m.byGo = madeByGo(*r)
	for r.more() {
		id := r.byte()
		switch i := slices.Index(allowed, id); {
		case i >= 0:
			allowed = allowed[i+1:]
		case id == sectionTag:
			r.unsupported(exceptions)
		case id != sectionCustom:
			r.malformed("section %d is unknown, repeated or out of order", id)
		}
		r.sized(func(r *reader) {
			start := r.pos
			m.readSection(id, r)
			m.copied[id] = r.buf[start:]
		})
	}
	if declared := len(m.functions) - m.imported; m.bodies != declared {
		r.fail(fmt.Errorf("truncated: it declares %d functions and has the code of %d; build or copy it again", declared, m.bodies))
	}
	if m.memories == 0 {
		r.fail(errors.New("it has no linear memory; define one and export it as \"memory\""))
	}
	return r.err
}

// madeByGo looks ahead for the note that Go's linker leaves.
func madeByGo(r reader) bool {
	for r.more() {
		id, section := r.byte(), reader{buf: r.bytes()}
		if id == sectionCustom && string(section.bytes()) == "producers" {
			return bytes.Contains(section.buf, []byte("Go cmd/compile"))
		}
	}
	return false
}

func (m *module) readSection(id byte, r *reader) {
	// keep copies each entry that read accepts.
	keep := func(read func(*reader)) {
		r.each(func() {
			start := r.pos
			read(r)
			m.vectors[id].add(r.buf[start:r.pos])
		})
	}
	switch id {
	case sectionCustom:
		m.readCustom(r)
	case sectionType:
		keep(m.readType)
	case sectionImport:
		m.imported = r.each(func() { m.readImport(r) })
	case sectionFunction:
		keep(m.readFunction)
	case sectionTable:
		r.limit("tables", uint64(r.each(func() { m.readTable(r) })), maxTables)
	case sectionMemory:
		r.each(func() { m.readMemory(r) })
	case sectionGlobal:
		var mutable uint64
		keep(func(r *reader) {
			r.valueType()
			mutable += uint64(r.byte() & 1)
			m.readConstant(r)
			m.globals++
		})
		r.limit("globals", uint64(m.globals), maxGlobals)
		r.limit("mutable globals", mutable, maxMutableGlobals)
	case sectionExport:
		keep(m.readExport)
	case sectionStart:
		m.readStart(r)
	case sectionElement:
		var entries uint64
		r.each(func() { entries += 1 + uint64(m.readElement(r)) })
		r.limit("table elements", entries, maxElements)
	case sectionDataCount:
		r.u32()
	case sectionCode:
		m.readCode(r)
	case sectionData:
		r.each(func() { m.readData(r) })
	}
}

// readCustom keeps only function names. Debug information would point at the
// wrong bytes, and damage in a custom section must not fail the module.
func (m *module) readCustom(r *reader) {
	isNames := string(r.bytes()) == "name"
	rest := *r
	r.pos = len(r.buf)
	for isNames && rest.more() {
		if rest.byte() != functionNames {
			rest.bytes()
			continue
		}
		rest.sized(func(r *reader) {
			r.each(func() {
				index, name := r.u32(), r.bytes()
				if name = name[:min(len(name), maxNameLength)]; r.err == nil && utf8.Valid(name) && m.names.count < maxFunctions {
					m.names.add(code(nil).u32(index).sized(name))
				}
			})
		})
	}
}

func (m *module) readType(r *reader) {
	if r.byte() != typeFunction {
		r.unsupported(typedReferences)
	}
	var s signature
	s.params = r.each(func() { r.valueType() })
	r.each(func() { s.results = append(s.results, r.valueType()) })
	m.types = append(m.types, s)
	r.limit("parameters or results in one function", uint64(max(s.params, len(s.results))), maxArity)
	r.limit("or more types", uint64(len(m.types)), maxTypes)
}

func (m *module) readImport(r *reader) {
	from, name := r.bytes(), r.bytes()
	switch kind := r.byte(); kind {
	case kindFunction:
		m.readFunction(r)
	case kindTable, kindMemory, kindGlobal:
		what := [...]string{kindTable: "table", kindMemory: "memory", kindGlobal: "global"}[kind]
		r.fail(fmt.Errorf("it imports the %s %.80q from %.80q, and only functions may be imported; link it statically, with a %[1]s of its own",
			what, name, from))
	case kindTag:
		r.unsupported(exceptions)
	default:
		r.malformed("%d is not a kind of import", kind)
	}
}

func (m *module) readFunction(r *reader) {
	m.functions = append(m.functions, r.index("type", len(m.types)))
	r.limit("or more functions", uint64(len(m.functions)), maxFunctions)
}

// readTable gives every table a maximum, as the memory limit does not cover tables.
func (m *module) readTable(r *reader) {
	if r.peek() == typeVoid { // Announces an initial value.
		r.unsupported(typedReferences)
	}
	elementType := r.valueType()
	initial, most := readLimits(r, maxTableSize)
	r.limit("entries in a table", uint64(initial), maxTableSize)
	m.vectors[sectionTable].add(code{elementType, 1}.u32(initial).u32(min(most, maxTableSize)))
}

func (m *module) readMemory(r *reader) {
	if m.memories++; m.memories > 1 {
		r.unsupported(multipleMemories)
	}
	m.memoryPages, _ = readLimits(r, 0)
}

func readLimits(r *reader, unstated uint32) (initial, most uint32) {
	switch flags := r.byte(); flags {
	case 0:
		return r.u32(), unstated
	case 1:
		return r.u32(), r.u32()
	case 2, 3:
		r.unsupported("shared memory (threads)")
	case 4, 5, 6, 7:
		r.unsupported("64-bit memory")
	default:
		r.malformed("0x%02x is not a kind of limit", flags)
	}
	return 0, 0
}

func (m *module) readExport(r *reader) {
	if name := r.bytes(); bytes.HasPrefix(name, []byte(exportPrefix)) {
		r.fail(fmt.Errorf("it exports %.80q, and names that start with %q are the host's; rename it", name, exportPrefix))
	}
	switch r.byte() {
	case kindFunction:
		r.index("function", len(m.functions))
	case kindGlobal:
		r.index("global", m.globals)
	case kindTag:
		r.unsupported(exceptions)
	default:
		r.u32()
	}
}

func (m *module) readStart(r *reader) {
	start := r.index("function", len(m.functions))
	if r.err != nil {
		return
	}
	if s := m.types[m.functions[start]]; s.params+len(s.results) > 0 {
		r.malformed("the start function has parameters or results")
	}
	m.export(ExportStart, kindFunction, start)
}

// readElement returns the number of entries in the segment.
func (m *module) readElement(r *reader) int {
	const passive, explicit, expressions = 1, 2, 4
	flags := r.index("element segment kind", 8)
	if flags&passive == 0 {
		if flags&explicit != 0 {
			r.u32()
		}
		m.readConstant(r)
	}
	if flags&expressions != 0 {
		if flags != expressions {
			r.valueType()
		}
		return r.each(func() { m.readConstant(r) })
	}
	if flags != 0 {
		r.byte()
	}
	return r.each(func() { r.index("function", len(m.functions)) })
}

func (m *module) readData(r *reader) {
	const active, explicit = 0, 2
	switch r.index("data segment kind", 3) {
	case explicit:
		r.index("memory", m.memories)
		m.readConstant(r)
	case active:
		m.readConstant(r)
	}
	r.bytes()
}

// readConstant refuses global.get, which in Wasm 2.0 can only name an import.
func (m *module) readConstant(r *reader) {
	const extended = "extended constant expressions"
	switch op := r.byte(); op {
	case opRefFunc:
		r.index("function", len(m.functions))
	case opI32Const, opI64Const, opF32Const, opF64Const, opRefNull:
		skipImmediates(r, op)
	case opVector:
		if r.byte() != vectorConst {
			r.unsupported(extended)
		}
		r.take(vectorSize)
	default:
		r.unsupported(extended)
	}
	if r.byte() != opEnd {
		r.unsupported(extended)
	}
}
