package wasmtest

import (
	"slices"
	"strings"
)

// inside generates the body of a block whose label takes those types.
func (g *generator) inside(label string, body func() string) string {
	g.labels = append(g.labels, label)
	defer func() { g.labels = g.labels[:len(g.labels)-1] }()
	return body()
}

// label is the operand of a branch to a position in g.labels.
func (g *generator) label(position int) string { return g.u(len(g.labels) - 1 - position) }

// keep takes values into locals or globals.
func (g *generator) keep(types string) (code string) {
	for _, t := range slices.Backward(strings.Split(types, "")) {
		code += g.do(g.pick(g.set(g.local(t)), "\x24"+g.u(globalValues+strings.Index(valueTypes, t))))
	}
	return code
}

func (g *generator) statements(depth int) (code string) {
	for range 1 + g.n(3) {
		code += g.statement(depth)
	}
	return code
}

// statement leaves the stack as it finds it.
func (g *generator) statement(depth int) string {
	g.room--
	kinds := 16
	if depth <= 0 || g.room <= 0 {
		kinds = 9
	}
	switch t := g.someType(); g.n(kinds) {
	case 0:
		return g.value(t, depth) + g.keep(t)
	case 1, 2:
		return g.accesses(depth) + g.pick("", g.walk())
	case 3:
		return g.value(i32, depth) + g.do(Call(0))
	case 4:
		return g.call()
	case 5:
		return g.bulk()
	case 6:
		return strings.Repeat(g.do("\x01"), []int{1, 250, 510, 1200}[g.n(4)]+g.n(4))
	case 7:
		return g.moveStack()
	case 8, 9:
		return g.branch()
	case 10:
		return g.dispatch(depth - 1)
	}
	return g.block(depth - 1)
}

// accesses uses one local as an address several times.
func (g *generator) accesses(depth int) string {
	local := g.local(g.pick(i32, i64))
	point, address := g.place()+g.do(g.set(local)), g.do(g.get(local))
	if g.locals[local] == i64[0] {
		point, address = g.place()+g.do(extend, g.set(local)), g.do(g.get(local), wrap)
	}
	code := point
	for range 1 + g.n(4) {
		switch t, at := g.pick(i32, i32, i64, i64, f32, f64, v128), g.pick(address, address, g.address()); g.n(5) {
		case 0:
			code += g.loadAt(at, t) + g.do(Drop)
		case 1:
			code += at + g.loadAt(address, t) + point + g.store(t)
		default:
			code += at + g.value(t, min(depth, 1)) + g.store(t) + g.pick("", point)
		}
	}
	return code
}

// walk stores through one local, moves it a step, and stores again, as far as the memory's last byte.
func (g *generator) walk() string {
	local := g.local(i64)
	store := func(offset int) string { return g.do(g.get(local), wrap, g.i32(g.rng.Int32()), "\x36\x00"+g.u(offset)) }
	return g.do("\x3f\x00", g.i32(page), Mul, g.i32(64), Sub, extend, g.set(local)) + store(g.n(56)) +
		g.do(g.get(local), g.i64(4), "\x7c", g.set(local)) + store(g.n(56)) + store(56)
}

func (g *generator) moveStack() string {
	to := g.place() + g.do(g.i32(4), "\x72")
	if !g.byGo && g.oneIn(2) { // Adding to this wraps around, to the start of the memory.
		return g.do(g.i32(-8), "\x24\x00", "\x23\x00", g.set(g.spare), g.get(g.spare), extend, g.i64(8+int32(g.n(50))), "\x7c", wrap) +
			g.value(i32, 0) + g.store(i32) + to + g.do("\x24\x00")
	} else if g.byGo {
		to += g.do(g.i32(4*page-1), And)
	}
	return to + g.do("\x24"+g.u(globalSP), "\x23"+g.u(globalSP), g.set(g.sp))
}

func (g *generator) call() string {
	function := 1 + g.n(len(g.functions)-1)
	t := g.functions[function]
	code := g.values(g.types[t].params, 1)
	switch g.n(3) {
	case 0:
		slot := g.i32(int32(g.n(tableSize)))
		code += g.do(slot, "\xd2"+g.u(function), "\x26"+g.u(1), slot, "\x11"+g.u(t)+g.u(1))
	case 1:
		if g.wild {
			code += g.do(g.i32(int32(function+g.n(3)/2)), "\x11"+g.u(t)+g.u(0))
			break
		}
		fallthrough
	default:
		code += g.do("\x10" + g.u(function))
	}
	return code + g.keep(g.types[t].results)
}

func (g *generator) bulk() string {
	sized := func(instruction string, most, shift int32) string {
		length := g.below(most)
		return length + g.count("\x22"+U(g.spare)+Get(g.spare)+I32(shift)+"\x76"+extend) + g.do(instruction)
	}
	longest := []int32{40, 1100, 20_000}[g.n(3)]
	switch table := g.u(g.n(2)); g.n(9) {
	case 0:
		return g.place() + g.place() + sized(MemoryCopy, longest, 1)
	case 1:
		return g.below(3) + g.do(MemoryGrow) + g.keep(i32)
	case 2:
		return g.below(tableSize/2) + g.value(funcref, 1) + sized("\xfc\x11"+table, tableSize/2, 0)
	case 3:
		return g.below(tableSize/2) + g.below(tableSize/2) + sized("\xfc\x0e"+table+g.u(g.n(2)), tableSize/2, 0)
	case 4:
		return g.below(tableSize/2) + g.below(2) + sized("\xfc\x0c"+g.u(1)+table, 3, 0) + g.sometimes("\xfc\x0d"+g.u(1))
	case 5: // A table without a maximum is given one, so it grows only a little.
		return g.value(funcref, 1) + g.do(g.i32(int32(g.n(6))), "\xfc\x0f"+table) + g.keep(i32)
	case 6:
		if g.named {
			return g.place() + g.below(32) + sized("\xfc\x08"+g.u(2)+"\x00", 32, 1) + g.sometimes("\xfc\x09"+g.u(2))
		}
	}
	return g.place() + g.value(i32, 1) + sized(MemoryFill, longest, 1)
}

// sometimes is for an instruction that leads to traps.
func (g *generator) sometimes(instruction string) string {
	if g.wild && g.oneIn(4) {
		return g.do(instruction)
	}
	return ""
}

func (g *generator) block(depth int) string {
	index := g.n(len(g.types))
	t, kind := g.types[index], g.pad(U(index), 0)
	if g.oneIn(2) {
		t, kind = signature{}, "\x40"
	}
	body := func() string { return g.keep(t.params) + g.statements(depth) + g.values(t.results, 1) }
	code := g.values(t.params, 1)
	switch g.n(3) {
	case 0:
		code += "\x02" + kind + g.inside(t.results, body)
	case 1:
		code += "\x03" + kind + g.inside(t.params, func() string {
			return g.step() + body() + g.values(t.params, 0) + g.below(4) + g.do(BrIf(0)) + g.keep(t.params)
		})
	default:
		code += g.below(2) + g.do("\x04"+kind) + g.inside(t.results, body)
		if t.params != t.results || g.oneIn(2) {
			code += Else + g.inside(t.results, body)
		}
	}
	return code + End + g.keep(t.results)
}

// branch is followed by code that cannot be reached, which must still be read aright.
func (g *generator) branch() string {
	return g.below(3) + g.do(Eqz, If) + g.inside("", func() string {
		target := g.n(len(g.labels))
		takes := g.labels[target]
		code := g.values(takes, 1)
		switch g.n(5) {
		case 0:
			code += g.do("\x0c" + g.label(target))
		case 1:
			code += g.values(g.labels[0], 1) + g.sometimes(Unreachable) + g.do(Return)
		case 2:
			code += g.value(i32, 1) + g.do("\x0d"+g.label(target)) + g.keep(takes)
		default:
			var alike []string
			for position, label := range g.labels {
				if label == takes && g.oneIn(2) {
					alike = append(alike, g.label(position))
				}
			}
			code += g.below(4) + g.do("\x0e"+g.vector(alike...)+g.label(target))
		}
		return code + g.value(g.someType(), 2) + g.do(Drop) + g.bulk()
	}) + End
}

// dispatch jumps among its parts as Go's code does. The meter takes short cuts past the table, so that is no work.
func (g *generator) dispatch(depth int) string {
	loop, parts := len(g.labels), 1+g.n(4)
	g.labels = append(g.labels, make([]string, 1+parts)...)
	var table []string
	for range 1 + g.n(6) {
		target := loop + 1 + g.n(parts)
		if outer := g.n(loop); g.labels[outer] == "" && g.oneIn(6) {
			target = outer
		}
		table = append(table, g.label(target))
	}
	code := Loop + strings.Repeat(Block, parts) + g.get(g.pc) + "\x0e" + g.vector(table[1:]...) + table[0]
	for range parts {
		g.labels = g.labels[:len(g.labels)-1]
		code += End + g.step() + g.statements(depth) + g.below(3) + g.do(If) + g.inside("", func() string {
			return g.below(7) + g.do(g.set(g.pc), "\x0c"+g.label(loop))
		}) + End
	}
	g.labels = g.labels[:loop]
	return code + End
}
