package meter

// The appended globals, in order after the original's.
const (
	globalSlice = iota
	globalReserve
	globalStack
	globalRefused
	globalScratch // Holds an i32 operand that is needed twice.
	globalFirstReference
)

func (m *module) global(which int) uint32 { return uint32(m.globals + which) }

// The indexes of the appended functions.
func (m *module) refill() uint32 { return uint32(len(m.functions)) }
func (m *module) fill() uint32   { return m.refill() + 1 }

// refillBody moves a slice out of the reserve, or traps if all fuel or stack is gone.
func (m *module) refillBody() code {
	slice, reserve := m.global(globalSlice), m.global(globalReserve)
	c := code{0} // No locals.
	c = c.ifNegative(m.global(globalStack)).op(opUnreachable, opEnd)
	c = c.get(reserve).get(slice).op(opI64Add).set(reserve).i64(0).set(slice)
	c = c.ifNegative(reserve).op(opUnreachable, opEnd)
	c = c.get(reserve).i64(Slice).get(reserve).i64(Slice).op(opI64LtS, opSelect).set(slice)
	c = c.get(reserve).get(slice).op(opI64Sub).set(reserve)
	// Go code carries out memory.grow, and can be preempted as native code cannot.
	return c.op(opI32Const, 0, opMemoryGrow, 0, opDrop, opEnd)
}

// fillBody is memory.fill. wazero's doubles one byte by calls of memmove, which is slow for short lengths.
func fillBody() code {
	const address, value, length, pattern, longest = 0, 1, 2, 3, 1024
	c := code{1, 1, typeV128}
	c = c.op(opLocalGet, length, opI32Const, vectorSize, opI32Sub, opI32Const).signed(longest - vectorSize).op(opI32GtU)
	c = c.op(opLocalGet, address, opI32Const, 0, opI32LtS, opI32Or) // Adding to that might wrap around.
	c = c.op(opIf, typeVoid, opLocalGet, address, opLocalGet, value, opLocalGet, length, opMisc, miscMemoryFill, 0, opReturn, opEnd)
	c = c.op(opLocalGet, value, opVector, vectorSplatBytes, opLocalSet, pattern)
	// From the end, so that a fill out of bounds writes nothing.
	store := code{opLocalGet, pattern, opVector, vectorStore, 0, 0}
	c = c.op(opLoop, typeVoid, opLocalGet, address, opLocalGet, length, opI32Const, vectorSize, opI32Sub, opLocalTee, length, opI32Add).op(store...)
	c = c.op(opLocalGet, length, opI32Const, vectorSize, opI32GtU, opBrIf, 0, opEnd)
	return c.op(opLocalGet, address).op(store...).op(opEnd)
}

// check refills if the slice is used up.
func (m *module) check(c code) code {
	return c.ifNegative(m.global(globalSlice)).op(opCall).u32(m.refill()).op(opEnd)
}

// reference returns a global that holds a reference to the function. wazero
// allocates for every ref.func it executes and frees none before the instance.
func (m *module) reference(function uint32) uint32 {
	if m.references == nil {
		m.references = map[uint32]uint32{}
	}
	if _, ok := m.references[function]; !ok {
		m.references[function] = m.global(globalFirstReference + len(m.references))
	}
	return m.references[function]
}

// wrapper returns the type of a block that yields what a function of type t returns.
func (m *module) wrapper(t uint32) code {
	results := m.types[t].results
	switch len(results) {
	case 0:
		return code{typeVoid}
	case 1:
		return results
	}
	if m.wrappers == nil {
		m.wrappers = map[uint32]uint32{}
	}
	if _, ok := m.wrappers[t]; !ok {
		m.wrappers[t] = m.vectors[sectionType].add(code{typeFunction, 0}.sized(results))
	}
	return code(nil).signed(int64(m.wrappers[t]))
}

func (m *module) export(name string, kind byte, index uint32) {
	m.vectors[sectionExport].add(code(nil).sized([]byte(name)).op(kind).u32(index))
}

func (m *module) addGlobals() {
	const immutable, mutable = 0, 1
	globals := &m.vectors[sectionGlobal]
	counter := func(name string, initial int64) {
		m.export(name, kindGlobal, globals.add(code{typeI64, mutable}.i64(initial).op(opEnd)))
	}
	counter(ExportSlice, 0)
	counter(ExportReserve, 0)
	counter(ExportStack, MaxStack)
	counter(ExportRefused, 0)
	globals.add(code{typeI32, mutable, opI32Const, 0, opEnd})

	functions := make([]uint32, len(m.references))
	for function, global := range m.references {
		functions[global-m.global(globalFirstReference)] = function
	}
	for _, function := range functions {
		globals.add(code{typeFuncref, immutable, opRefFunc}.u32(function).op(opEnd))
	}
}

func (m *module) addFunction(name string, params, body code) {
	t := m.vectors[sectionType].add(code{typeFunction}.sized(params).op(0))
	index := uint32(m.imported) + m.vectors[sectionFunction].add(code(nil).u32(t))
	m.vectors[sectionCode].add(code(nil).sized(body))
	if m.names.count > 0 {
		m.names.add(code(nil).u32(index).sized([]byte(exportPrefix + name)))
	}
}

// write adds the meter's own parts and encodes the module.
func (m *module) write(sizeHint int) []byte {
	m.addGlobals()
	m.addFunction("refill", nil, m.refillBody())
	m.export(ExportYield, kindFunction, m.refill())
	m.addFunction("fill", code{typeI32, typeI32, typeI32}, fillBody())

	out := append(make(code, 0, sizeHint+sizeHint/4), header...)
	for _, id := range sectionOrder {
		switch {
		case m.vectors[id].count > 0:
			out = out.op(id).sized(m.vectors[id].encode())
		case m.copied[id] != nil && id != sectionStart:
			out = out.op(id).sized(m.copied[id])
		}
	}
	if m.names.count > 0 {
		out = out.op(sectionCustom).sized(code(nil).sized([]byte("name")).op(functionNames).sized(m.names.encode()))
	}
	return out
}
