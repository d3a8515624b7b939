package meter

// function rewrites one body at a time.
//
// It tracks the debt: the most unpaid work on any path to the current
// instruction. A branch back to a loop pays the difference between the debt
// there and here, a path that owes maxDebt pays it all, and the function's
// entry pays in advance for the most that any return still owes. So no path
// runs unpaid, and a huge interpreter loop pays only for the case that it took.
type function struct {
	*module
	r      *reader
	out    code
	blocks []block // The open ones; the first is the function itself.
	debt   int64
	calls  bool

	localCount uint32 // With the parameters.
	stretch    stretch

	at          int            // Where the current instruction starts.
	copiedUntil int            // The input before this is in out.
	recent      [2]instruction // The last instruction, and the one before it.
	fresh       int            // The loop that has so far only opened void blocks, or 0.
	targets     []int          // Scratch for br_table.
}

type instruction struct {
	op      byte
	operand uint32 // Of i32.const, and of the instructions on locals and globals.
}

func (m *module) readCode(r *reader) {
	f := &function{module: m}
	r.each(func() {
		if m.imported+m.bodies == len(m.functions) {
			r.malformed("there is more code than there are functions")
		}
		r.sized(f.rewrite)
		r.limit("or more bytes of code once it is metered", uint64(len(m.vectors[sectionCode].entries)), maxMeteredCode)
		m.bodies++
	})
	r.limit("locals in all", m.locals, maxTotalLocals)
	r.limit("functions named by ref.func", uint64(len(m.references)), maxGlobals)
}

func (f *function) rewrite(r *reader) {
	size, t := len(r.buf)-r.pos, f.functions[f.imported+f.bodies]
	var locals uint64
	var declared vector
	r.each(func() {
		n := r.u32()
		locals += uint64(n)
		declared.add(code(nil).u32(n).op(r.valueType()))
	})
	f.locals += locals
	r.limit("locals in one function", locals, maxLocals)
	r.limit("bytes in one function", uint64(size), maxFunctionSize)
	if r.err != nil {
		return
	}

	*f = function{
		module: f.module, r: r, copiedUntil: r.pos, localCount: uint32(locals) + uint32(f.types[t].params),
		out: f.out[:0], blocks: append(f.blocks[:0], block{op: opBlock}), targets: f.targets,
	}
	for len(f.blocks) > 0 && r.err == nil {
		if f.step(); len(f.out) > maxMeteredFunction {
			r.limit("or more bytes in one function once it is metered", uint64(len(f.out)), maxMeteredFunction)
		}
	}
	if r.err != nil {
		return
	}
	f.copyUntil(r.pos)

	if n := f.stretch.spares; n > 0 {
		declared.add(code(nil).u32(n).op(typeI32))
	}
	body := declared.encode().subtract(f.global(globalSlice), f.debt)
	if f.calls {
		frame := frameBase + frameBytesPerLocal*int64(f.localCount) + int64(size/codeBytesPerFrameByte)
		body = f.guarded(body, t, frame)
	} else {
		// A leaf adds one frame and at most maxDebt of unchecked work.
		body = f.appendEdited(body)
	}
	f.vectors[sectionCode].add(code(nil).sized(body))
}

// guarded appends the body between taking its frame and giving it back. The
// body's own last end closes the block opened here.
func (f *function) guarded(c code, functionType uint32, frame int64) code {
	stack := f.global(globalStack)
	c = c.subtract(stack, frame).get(stack).get(f.global(globalSlice)).op(opI64Or)
	c = c.i64(0).op(opI64LtS, opIf, typeVoid, opCall).u32(f.refill()).op(opEnd)
	c = f.appendEdited(c.op(opBlock).op(f.wrapper(functionType)...))
	return c.subtract(stack, -frame).op(opEnd)
}

func (f *function) copyUntil(pos int) {
	if pos > f.copiedUntil {
		f.out = append(f.out, f.r.buf[f.copiedUntil:pos]...)
		f.copiedUntil = pos
	}
}

// before returns the output up to the current instruction, to insert code there.
func (f *function) before() code {
	f.copyUntil(f.at)
	return f.out
}

// instead is like before, and drops the current instruction.
func (f *function) instead() code {
	f.copyUntil(f.at)
	f.copiedUntil = f.r.pos
	return f.out
}

// pay charges n before the current instruction. A negative n refunds what a
// charge inside a loop took for the code before the loop.
func (f *function) pay(n int64) {
	f.out = f.check(f.before().subtract(f.global(globalSlice), n))
	f.debt -= n
}

func (f *function) step() {
	r := f.r
	f.at = r.pos
	now := instruction{op: r.byte()}
	fresh := f.fresh
	f.fresh = 0
	if now.op != opBlock && now.op != opLoop && now.op != opEnd {
		if f.debt >= maxDebt {
			f.pay(f.debt)
		}
		f.debt++
	}
	start := len(f.out) + f.at - f.copiedUntil
	switch now.op {
	case opBlock, opLoop, opIf:
		f.open(now.op, fresh)
	case opElse:
		f.otherwise()
	case opEnd:
		f.end()
	case opBr:
		f.br()
	case opBrIf:
		f.branch(f.label())
	case opBrTable:
		f.brTable(fresh)
	case opReturn:
		f.jump(0) // So that every exit passes the code that gives the frame back.
	case opUnreachable:
		f.debt = 0
	case opCall:
		r.index("function", len(f.functions))
		f.calls, f.debt = true, f.debt+costCall
	case opCallIndirect:
		r.index("type", len(f.types))
		r.u32()
		f.calls, f.debt = true, f.debt+costCall
	case opLocalGet:
		now.operand = r.index("local", int(f.localCount))
		if f.recent[0].op == opBlock {
			f.fresh = fresh
		}
	case opLocalSet, opLocalTee:
		now.operand = r.index("local", int(f.localCount))
	case opI32Const:
		now.operand = uint32(r.s33())
	case opGlobalGet, opGlobalSet:
		now.operand = r.index("global", f.globals)
	case opRefFunc:
		global := f.reference(r.index("function", len(f.functions)))
		f.out = f.instead().get(global)
	case opMemoryGrow:
		f.memoryGrow()
	case opMisc:
		f.misc()
	default:
		skipImmediates(r, now.op)
	}
	if r.err == nil {
		f.follow(now, span{start, start + r.pos - f.at})
	}
	f.recent = [2]instruction{now, f.recent[0]}
}

// memoryGrow notes a refusal, by which the host explains the trap that follows.
func (f *function) memoryGrow() {
	skipMemoryIndex(f.r)
	f.debt += costLeave
	scratch := f.global(globalScratch)
	c := f.instead().op(opMemoryGrow, 0).set(scratch).get(scratch)
	f.out = c.get(scratch).op(opI32Const).signed(-1).op(opI32Eq, opI64ExtendI32U).set(f.global(globalRefused))
}

func (f *function) misc() {
	r := f.r
	switch op := r.byte(); op {
	case miscMemoryInit:
		f.usesData = true
		r.u32()
		skipMemoryIndex(r)
		f.payByLength(memoryLengthShift)
	case miscMemoryCopy:
		skipMemoryIndex(r)
		skipMemoryIndex(r)
		f.payByLength(memoryLengthShift)
	case miscMemoryFill:
		skipMemoryIndex(r)
		f.payByLength(memoryLengthShift)
		f.out = f.instead().op(opCall).u32(f.fill())
	case miscTableInit, miscTableCopy:
		r.u32()
		r.u32()
		f.payByLength(tableLengthShift)
	case miscTableFill:
		r.u32()
		f.payByLength(tableLengthShift)
	case miscTableGrow: // Tables never shrink, so maxTableSize bounds the sum of its lengths.
		r.u32()
		f.debt += costLeave
	case miscDataDrop:
		f.usesData = true
		r.u32()
	case miscElemDrop, miscTableSize:
		r.u32()
	default:
		if op > miscTableFill {
			r.unsupported("an instruction from a later proposal, or a padded opcode, after 0xfc")
		}
	}
}

// payByLength charges for a bulk instruction, whose length is on top of the stack.
func (f *function) payByLength(shift int64) {
	f.debt += costBulk
	if last := f.recent[0]; last.op == opI32Const {
		n := int64(last.operand) >> shift
		if f.debt += n; n > maxDebt {
			f.pay(n)
		}
		return
	}
	slice, scratch := f.global(globalSlice), f.global(globalScratch)
	c := f.before().set(scratch).get(scratch)
	c = c.get(slice).get(scratch).op(opI64ExtendI32U).i64(shift).op(opI64ShrU, opI64Sub).set(slice)
	f.out = f.check(c)
}
