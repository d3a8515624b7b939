package meter

import (
	"cmp"
	"math"
	"slices"
)

// wazero checks the bounds of every access, with some 50 bytes of code and a
// taken branch, unless one that reaches as far has passed for the very same value.
// So where straight-line code uses one local as an address several times, the
// furthest byte is probed first. A trap only comes sooner: nothing is seen in between.

// maxBases bounds the addresses that are followed in one stretch, and so the added locals.
const maxBases = 16

// maxFollowed bounds the memory that following one stretch takes.
const maxFollowed = 4096

// stretch follows the operands of instructions that have no branch or call among them.
type stretch struct {
	operands []operand // The top of the stack, as far as it is known.
	bases    []base
	accesses []access

	// stackPointer is 1 more than the local that Go's code last filled from global 0.
	stackPointer uint32
	edits        []edit
	inserted     code
	spares       uint32 // How many i32 locals the edits need.
}

// base is the value that a local has until it is next set.
type base struct {
	local uint32
	stale bool
}

// span is a part of the function's output.
type span struct{ start, end int }

// An edit replaces a span with a part of stretch.inserted.
type edit struct{ old, new span }

// form is how an operand was computed from a local.
type form uint8

const (
	formUnknown form = iota
	formLocal
	formWrapped // Go keeps pointers in i64 locals.
	// Go finds a variable in its frame as wrap(extend(stack pointer) + constant).
	formExtended
	formConstant // Of no local.
	formAdded
	formInFrame
)

type operand struct {
	span
	form   form
	base   int
	offset uint64
}

type access struct {
	address  operand
	argument span // Its offset's.
	offset   uint64
	size     uint64
}

// accessSizes is indexed from opFirstAccess.
var accessSizes = [...]uint64{4, 8, 4, 8, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4, 4, 8, 4, 8, 1, 2, 1, 2, 4}

func (s *stretch) push(o operand) { s.operands = append(s.operands, o) }

func (s *stretch) pop() (o operand) {
	if n := len(s.operands); n > 0 {
		o, s.operands = s.operands[n-1], s.operands[:n-1]
	}
	return o
}

// compute stands for an instruction whose result is of no interest.
func (s *stretch) compute(inputs int) {
	s.operands = append(s.operands[:max(len(s.operands)-inputs, 0)], operand{})
}

// follow is told of the instruction that was just read, which is at a span of the output.
func (f *function) follow(now instruction, at span) {
	s, op := &f.stretch, now.op
	switch {
	case len(s.operands)+len(s.accesses) >= maxFollowed:
		f.endStretch()
	case op == opLocalGet:
		s.get(now.operand, at)
	case op == opLocalSet, op == opLocalTee:
		if f.byGo && f.recent[0] == (instruction{opGlobalGet, 0}) {
			s.stackPointer = now.operand + 1
		}
		if i := slices.Index(s.bases, base{local: now.operand}); i >= 0 {
			s.bases[i].stale = true
		}
		if s.pop(); op == opLocalTee {
			s.compute(0)
		}
	case op >= opFirstAccess && op <= opLastAccess:
		if op >= opFirstStore {
			s.pop()
		}
		r := reader{buf: f.r.buf, pos: f.at + 1}
		r.u32()
		argument := span{at.start + r.pos - f.at, at.end}
		if a := s.pop(); a.form == formLocal || a.form == formWrapped || a.form == formInFrame {
			if offset := a.offset + uint64(r.u32()); offset < math.MaxInt32 {
				s.accesses = append(s.accesses, access{a, argument, offset, accessSizes[op-opFirstAccess]})
			}
		}
		if op < opFirstStore {
			s.compute(0)
		}
	case op == opI64Const && at.end-at.start <= 4 && f.r.buf[f.r.pos-1] < 0x40: // Small, and not negative.
		r := reader{buf: f.r.buf, pos: f.at + 1}
		s.push(operand{span: at, form: formConstant, offset: uint64(r.u32())})
	case op == opI32WrapI64, op == opI64ExtendI32U, op == opI64Add:
		s.derive(op, at)
	case op >= opI32Const && op <= opF64Const, op == opGlobalGet:
		s.compute(0)
	case op >= opFirstNumeric && op <= opLastNumeric:
		s.compute(numericInputs(op))
	case op == opSelect:
		s.compute(3)
	case op == opDrop, op == opGlobalSet:
		s.pop()
	case op != opNop:
		f.endStretch()
	}
}

func numericInputs(op byte) int {
	switch {
	case op == 0x45, op == 0x50, // eqz
		op >= 0x67 && op <= 0x69, op >= 0x79 && op <= 0x7b, // Counting bits.
		op >= 0x8b && op <= 0x91, op >= 0x99 && op <= 0x9f, // From abs to sqrt.
		op >= opI32WrapI64: // Conversions.
		return 1
	}
	return 2
}

func (s *stretch) get(local uint32, at span) {
	i := slices.Index(s.bases, base{local: local})
	if i < 0 {
		if i = len(s.bases); i == maxBases {
			s.compute(0)
			return
		}
		s.bases = append(s.bases, base{local: local})
	}
	s.push(operand{span: at, form: formLocal, base: i})
}

// derive keeps an operand known only while its instructions are next to each other, so that they can be replaced.
func (s *stretch) derive(op byte, at span) {
	o := s.pop()
	next := formUnknown
	switch {
	case op == opI64Add:
		constant := o
		if o = s.pop(); o.form == formExtended && constant.form == formConstant && o.end == constant.start {
			next, o.offset, o.end = formAdded, constant.offset, constant.end
		}
	case op == opI64ExtendI32U:
		// The sum is taken not to wrap around. Go's stack lies inside the memory, so there it cannot.
		if o.form == formLocal && s.bases[o.base].local+1 == s.stackPointer {
			next = formExtended
		}
	case o.form == formLocal:
		next = formWrapped
	case o.form == formAdded, o.form == formExtended:
		next = formInFrame
	}
	if o.end != at.start {
		next = formUnknown
	}
	o.form, o.end = next, at.end
	s.push(o)
}

// endStretch edits the accesses of each base to share one value and one check.
func (f *function) endStretch() {
	s := &f.stretch
	group := func(a access) int {
		if a.address.form == formWrapped {
			return maxBases + a.address.base
		}
		return a.address.base
	}
	slices.SortFunc(s.accesses, func(a, b access) int { return cmp.Or(group(a)-group(b), a.address.start-b.address.start) })
	spares := uint32(0)
	for rest := s.accesses; len(rest) > 0; {
		n, reach := 0, uint64(0)
		for ; n < len(rest) && group(rest[n]) == group(rest[0]); n++ {
			reach = max(reach, rest[n].offset+rest[n].size)
		}
		first := rest[0].address
		local, wrapped := s.bases[first.base].local, first.form == formWrapped
		if n > 1 {
			probe := s.inserted.local(opLocalGet, local)
			if wrapped {
				local, spares = f.localCount+spares, spares+1
				probe = probe.op(opI32WrapI64).local(opLocalTee, local)
			}
			s.replace(span{first.start, first.start}, probe.op(opI32Load8U, 0).u32(uint32(reach-1)).op(opDrop))
		}
		for _, a := range rest[:n] {
			if wrapped && n > 1 || a.address.form == formInFrame {
				s.replace(a.address.span, s.inserted.local(opLocalGet, local))
				s.replace(a.argument, s.inserted.u32(uint32(a.offset)))
			}
		}
		rest = rest[n:]
	}
	s.spares = max(s.spares, spares)
	s.operands, s.bases, s.accesses = s.operands[:0], s.bases[:0], s.accesses[:0]
}

// replace takes s.inserted with the new code appended.
func (s *stretch) replace(old span, inserted code) {
	s.edits, s.inserted = append(s.edits, edit{old, span{len(s.inserted), len(inserted)}}), inserted
}

// appendEdited appends the function's output with the edits made.
func (f *function) appendEdited(c code) code {
	s, done := &f.stretch, 0
	slices.SortFunc(s.edits, func(a, b edit) int { return cmp.Or(a.old.start-b.old.start, a.old.end-b.old.end) })
	for _, e := range s.edits {
		c, done = c.op(f.out[done:e.old.start]...).op(s.inserted[e.new.start:e.new.end]...), e.old.end
	}
	return c.op(f.out[done:]...)
}
