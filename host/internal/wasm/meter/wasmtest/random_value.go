package wasmtest

import (
	"math"
	"strings"
)

const wrap, extend = "\xa7", "\xad"

func (g *generator) constant(t string) string {
	edges := []int32{0, 1, -1, -8, 16, 63, 64, page - 8, page, math.MinInt32, math.MaxInt32, g.rng.Int32()}
	switch t {
	case i32:
		return g.i32(edges[g.n(len(edges))])
	case i64:
		return g.i64(edges[g.n(len(edges))])
	case f32:
		return "\x43" + g.bytes(4)
	case f64:
		return "\x44" + g.bytes(8)
	case v128:
		return "\xfd\x0c" + g.bytes(16)
	}
	return g.pick("\xd0\x70", "\xd2"+g.u(1+g.n(len(g.functions)-1)))
}

func (g *generator) values(types string, depth int) (code string) {
	for _, t := range strings.Split(types, "") {
		code += g.value(t, depth)
	}
	return code
}

// value leaves one value of type t.
func (g *generator) value(t string, depth int) string {
	if depth <= 0 {
		return g.do(g.pick(g.constant(t), g.get(g.local(t)), g.get(g.local(t)), "\x23"+g.u(globalValues+strings.Index(valueTypes, t))))
	}
	switch depth -= 1 + g.n(2); g.n(12) {
	case 0:
		return g.value(t, depth) + g.do("\x22"+g.u(g.local(t)))
	case 1:
		if t == funcref || g.oneIn(2) {
			return g.values(t+t+i32, depth) + g.do("\x1c\x01"+t)
		}
		return g.values(t+t+i32, depth) + g.do("\x1b")
	case 2:
		return "\x02" + t + g.inside(t, func() string { return g.statement(depth) + g.value(t, depth) }) + End
	case 3, 4, 5, 6:
		return g.load(t)
	}
	return g.compute(t, depth)
}

// compute does no arithmetic on a NaN, whose bits Wasm leaves open.
func (g *generator) compute(t string, depth int) string {
	type recipe struct{ operands, instruction string }
	lane := func(n int) string { return g.opcode(0, n-1) }
	var recipes []recipe
	switch t {
	case i32:
		recipes = []recipe{
			{i32 + i32, g.opcode(0x6a, 0x6c)}, {i32 + i32, g.opcode(0x71, 0x78)}, {i32 + i32, g.opcode(0x46, 0x4f)}, {i64 + i64, g.opcode(0x51, 0x5a)},
			{i32, g.pick(Eqz, "\x67", "\x68", "\x69", "\xc0", "\xc1")}, {i64, g.pick(wrap, "\x50")}, {f32, g.pick("\xbc", "\xfc\x00")},
			{f64 + f64, g.opcode(0x61, 0x66)}, {v128, g.pick("\xfd\x1b"+lane(4), "\xfd\x15"+lane(16), "\xfd\x53", "\xfd\xa3\x01")},
			{funcref, "\xd1"}, {"", g.pick("\x3f\x00", "\xfc\x10"+g.u(g.n(2)))},
		}
		if g.wild && g.oneIn(4) {
			recipes = []recipe{{i32 + i32, g.opcode(0x6d, 0x70)}, {f64, "\xaa"}}
		}
	case i64:
		recipes = []recipe{
			{i64 + i64, g.opcode(0x7c, 0x7e)}, {i64 + i64, g.opcode(0x83, 0x8a)}, {i64, g.pick("\x79", "\x7a", "\x7b", "\xc2", "\xc4")},
			{i32, g.pick("\xac", extend)}, {f64, g.pick("\xbd", "\xfc\x06")}, {v128, "\xfd\x1d" + lane(2)},
		}
	case f32:
		recipes = []recipe{{f32, g.opcode(0x8b, 0x8c)}, {f32 + f32, "\x98"}, {i32, g.pick("\xb2", "\xbe")}}
	case f64:
		recipes = []recipe{{f64, g.opcode(0x99, 0x9a)}, {f64 + f64, "\xa6"}, {i64, g.pick("\xb9", "\xbf")}}
	case v128:
		shuffle := "\xfd\x0d"
		for range 16 {
			shuffle += lane(32)
		}
		recipes = []recipe{
			{i32, "\xfd" + g.opcode(0x0f, 0x11)}, {v128 + i64, "\xfd\x1e" + lane(2)}, {v128 + v128, shuffle}, {v128 + v128 + v128, "\xfd\x52"},
			{v128 + v128, g.pick("\xfd\x51", "\xfd\x6e", "\xfd\xae\x01", "\xfd\xb5\x01", "\xfd\xce\x01")}, {v128 + i32, "\xfd\xab\x01"},
		}
	default:
		return g.value(t, 0)
	}
	r := recipes[g.n(len(recipes))]
	return g.values(r.operands, depth) + g.do(r.instruction)
}

// below leaves an i32 that is less than n, unless the module is wild.
func (g *generator) below(n int32) string {
	switch {
	case g.wild && g.oneIn(12):
		return g.value(i32, 1)
	case g.oneIn(2):
		return g.do(g.i32(int32(g.n(int(n)))))
	}
	return g.value(i32, 0) + g.do(g.i32(n), "\x70")
}

// place leaves an address, which in a wild module is often near the memory's end.
func (g *generator) place() string {
	if g.wild && g.oneIn(2) {
		return g.do("\x3f\x00", g.i32(page), Mul, g.i32(int32(g.n(256))), Sub)
	}
	return g.below(page / 2)
}

// address leaves one in a form that compilers use, or one that looks like it.
func (g *generator) address() string {
	switch g.n(6) {
	case 0:
		return g.do(g.get(g.sp))
	case 1, 2:
		return g.do(g.get(g.sp), extend, g.i64(int32(g.n(100)-4)), "\x7c", wrap)
	case 3:
		return g.do(g.get(g.sp), extend, wrap)
	}
	return g.place()
}

// argument is an access's alignment and offset.
func (g *generator) argument() string {
	if g.wild && g.oneIn(60) {
		return g.u(0) + g.u([]int{page, math.MaxInt32 - 8, math.MaxInt32, math.MaxInt32 + 1, math.MaxUint32}[g.n(5)])
	}
	return g.u(0) + g.u(g.n(128))
}

func (g *generator) load(t string) string {
	if t == funcref {
		return g.below(tableSize) + g.do("\x25"+g.u(g.n(2)))
	}
	return g.loadAt(g.address(), t)
}

func (g *generator) loadAt(address, t string) string {
	if t == v128 && g.oneIn(3) {
		return address + g.value(v128, 0) + g.do("\xfd"+g.opcode(0x54, 0x57)+g.argument()+g.opcode(0, 1))
	}
	return address + g.do(map[string]string{
		i32: g.pick("\x28", g.opcode(0x2c, 0x2f)), i64: g.pick("\x29", g.opcode(0x30, 0x35)), f32: "\x2a", f64: "\x2b",
		v128: "\xfd" + g.pick(g.opcode(0, 10), g.opcode(0x5c, 0x5d)),
	}[t]+g.argument())
}

// store takes an address and a value of type t.
func (g *generator) store(t string) string {
	if t == v128 && g.oneIn(3) {
		return g.do("\xfd" + g.opcode(0x58, 0x5b) + g.argument() + g.opcode(0, 1))
	}
	return g.do(map[string]string{
		i32: g.pick("\x36", "\x3a", "\x3b"), i64: g.pick("\x37", g.opcode(0x3c, 0x3e)), f32: "\x38", f64: "\x39", v128: "\xfd\x0b",
	}[t] + g.argument())
}
