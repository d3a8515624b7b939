package meter

// block is an open block, loop or if.
type block struct {
	op       byte
	void     bool  // It is known to take and leave nothing.
	entry    int64 // The debt at its start.
	exit     int64 // The most debt on any branch to its end.
	dispatch *dispatch
}

// dispatch describes a loop that starts with void blocks and a br_table on a
// local. Go compiles every jump to setting that local and restarting the loop.
// Where the local is set to a constant, the destination is known: a jump forward
// becomes a plain branch, which needs no fuel check and is faster than the original.
type dispatch struct {
	local   uint32
	targets []int   // Positions in the stack of blocks; the last is the default.
	open    int     // How many of the loop's first blocks are still open.
	debts   []int64 // The debt after the end of each of them, outermost first.
}

func (f *function) open(op byte, fresh int) {
	r := f.r
	t := r.peek()
	switch {
	case t == typeVoid:
		r.byte()
		if op == opLoop {
			f.fresh = len(f.blocks)
		} else if op == opBlock && f.recent[0].op != opLocalGet {
			f.fresh = fresh
		}
	case t > typeVoid && t < 0x80:
		r.valueType()
	default:
		if i := r.s33(); i < 0 || i >= int64(len(f.types)) {
			r.malformed("type %d does not exist", i)
		}
	}
	f.blocks = append(f.blocks, block{op: op, void: t == typeVoid, entry: f.debt})
	r.limit("or more blocks inside each other", uint64(len(f.blocks)-1), maxNesting)
}

func (f *function) otherwise() {
	b := &f.blocks[len(f.blocks)-1]
	if b.op != opIf {
		f.r.malformed("else without if")
	}
	b.op, b.exit, f.debt = opElse, max(b.exit, f.debt), b.entry
}

func (f *function) end() {
	top := len(f.blocks) - 1
	b := f.blocks[top]
	f.blocks = f.blocks[:top]
	f.debt = max(f.debt, b.exit)
	if b.op == opIf {
		f.debt = max(f.debt, b.entry)
	}
	if d := b.dispatch; d != nil && b.op == opBlock {
		d.open--
		d.debts[d.open] = f.debt
	}
}

// label reads a label and returns its position in the stack of blocks.
func (f *function) label() int {
	return len(f.blocks) - 1 - int(f.r.index("label", len(f.blocks)))
}

// branch accounts for a possible branch to target.
func (f *function) branch(target int) {
	if b := &f.blocks[target]; b.op == opLoop {
		f.debt += costRound
		f.pay(f.debt - b.entry)
	} else {
		b.exit = max(b.exit, f.debt)
	}
}

// jump replaces the current instruction with a branch to target's end.
func (f *function) jump(target int) {
	f.branch(target)
	f.out = f.instead().op(opBr).u32(uint32(len(f.blocks) - 1 - target))
	f.debt = 0
}

func (f *function) br() {
	target := f.label()
	d := f.blocks[target].dispatch
	switch nth := f.destination(target); {
	case nth < 0:
		f.branch(target)
	case nth < d.open:
		f.jump(target + 1 + nth)
	default:
		f.pay(f.debt + costRound - d.debts[nth])
	}
	f.debt = 0
}

// destination says which of a dispatch loop's first blocks a br to the loop
// will leave, or returns -1 if that is not known.
func (f *function) destination(loop int) int {
	b, set, constant := f.blocks[loop], f.recent[0], f.recent[1]
	d := b.dispatch
	if d == nil || b.op != opLoop || set != (instruction{opLocalSet, d.local}) || constant.op != opI32Const {
		return -1
	}
	return d.targets[min(constant.operand, uint32(len(d.targets)-1))] - loop - 1
}

// maxPrologue is how many instructions Go may put up to its first br_table.
const maxPrologue = 4

func (f *function) brTable(fresh int) {
	f.targets = f.targets[:0]
	f.r.each(func() { f.targets = append(f.targets, f.label()) })
	f.targets = append(f.targets, f.label())

	// One payment must satisfy every loop among the targets.
	least := -1
	for _, target := range f.targets {
		if b := f.blocks[target]; b.op == opLoop && (least < 0 || b.entry < f.blocks[least].entry) {
			least = target
		}
	}
	if least >= 0 {
		f.branch(least)
	} else if f.recent[0] == (instruction{opLocalGet, 0}) && f.debt <= maxPrologue && f.blocks[f.targets[0]].void {
		// A function of Go's starts by looking up where to resume. A call passes zero, and is spared the indirect jump.
		f.out = f.before().op(opI32Eqz, opBrIf).u32(uint32(len(f.blocks)-1-f.targets[0])).local(opLocalGet, 0)
	}
	for _, target := range f.targets {
		if f.blocks[target].op != opLoop {
			f.branch(target)
		}
	}
	f.debt = 0

	// A refund here would be repeated by every jump that passes through.
	if fresh > 0 && f.recent[0].op == opLocalGet && least < 0 {
		n := len(f.blocks) - 1 - fresh
		d := &dispatch{local: f.recent[0].operand, targets: f.targets, open: n, debts: make([]int64, n)}
		f.targets = nil
		for i := fresh; i < len(f.blocks); i++ {
			f.blocks[i].dispatch = d
		}
	}
}
