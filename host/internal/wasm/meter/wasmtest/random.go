package wasmtest

import (
	"math/rand/v2"
	"strings"
)

// Random describes a valid Wasm 2.0 module that always ends. It imports env.see (i32) and exports
// f (i32, i32), memory, and the globals in [RandomGlobals]. Some such modules trap, at the edges of memory above all.
type Random struct {
	Seed uint64
	// Choices are used before the seed's, so that a fuzzer can steer.
	Choices []byte
	// Counting makes the same program add up its work in the exported global "work": 1 for each instruction
	// that is not block structure, and for a bulk instruction 1 for each table entry or two bytes.
	Counting bool
}

// RandomGlobals are the exports that, with the memory, hold a random module's state.
var RandomGlobals = []string{"sp", "steps", "i32", "i64", "f32", "f64", "v128"}

// ByGo is the custom section that Go's linker writes.
var ByGo = Sized("producers") + Vector(Sized("processed-by")+Vector(Sized("Go cmd/compile")+Sized("go1.26")))

// Value types. A list of them is a string.
const (
	i32, i64, f32, f64, v128, funcref = "\x7f", "\x7e", "\x7d", "\x7c", "\x7b", "\x70"
	valueTypes                        = i32 + i64 + f32 + f64 + v128 + funcref
)

// After the first two globals comes one of each value type, and then the count of work.
const (
	globalSP, globalSteps, globalValues, globalWork = 0, 1, 2, 2 + len(valueTypes)

	page, tableSize = 1 << 16, 8
)

type signature struct{ params, results string }

type generator struct {
	Random
	rng    *rand.Rand
	padded bool // Some numbers take more bytes than they need.
	wild   bool // Operands are often out of range.
	byGo   bool // As in Go's code, the stack pointer stays inside the memory.
	named  bool // Instructions name data segments.

	types     []signature
	functions []int // Their types. The first is the import.

	// Of the current function.
	locals        string // Those for values. The three below follow them.
	sp, pc, spare int
	labels        []string // What a branch to each takes; the outermost first.
	room          int      // How many more statements it may have.
}

// Bytes encodes the module.
func (r Random) Bytes() []byte {
	g := &generator{Random: r, rng: rand.New(rand.NewPCG(r.Seed, 0))}
	g.padded, g.wild, g.byGo, g.named = g.oneIn(3), g.oneIn(3), g.oneIn(2), g.oneIn(2)
	g.types, g.functions = []signature{{i32, ""}, {i32 + i32, i32 + i64}, {}}, []int{0, 1, 2}
	for range 4 {
		g.types = append(g.types, signature{g.someTypes(), g.someTypes()})
	}
	for range g.n(4) {
		g.functions = append(g.functions, g.n(len(g.types)))
	}
	var types, declared, bodies, references []string
	for _, t := range g.types {
		types = append(types, "\x60"+g.sized(t.params)+g.sized(t.results))
	}
	for i, t := range g.functions[1:] {
		declared, bodies, references = append(declared, g.u(t)), append(bodies, g.sized(g.function(g.types[t]))), append(references, g.u(1+i))
	}
	exports := []string{g.sized("f") + "\x00" + g.u(1), g.sized("memory") + "\x02" + g.u(0), g.sized("work") + "\x03" + g.u(globalWork)}
	for i, name := range RandomGlobals {
		exports = append(exports, g.sized(name)+"\x03"+g.u(i))
	}
	globals := []string{i32 + "\x01" + I32(4096) + End, i32 + "\x01" + I32(100) + End}
	for _, t := range strings.Split(valueTypes, "") {
		globals = append(globals, t+"\x01"+g.constant(t)+End)
	}
	pages := 1 + g.n(3)
	data := []string{"\x00" + g.i32(0) + End + g.sized(g.bytes(600)), "\x00" + g.i32(int32(pages*page-300)) + End + g.sized(g.bytes(300))}
	if g.named || g.oneIn(4) {
		data = append(data, "\x01"+g.sized(g.bytes(64)), "\x02"+g.u(0)+g.i32(700)+End+g.sized(g.bytes(9)))
	}

	out := Header
	section := func(id byte, content string) { out += string(id) + g.sized(content) }
	section(1, g.vector(types...))
	section(2, g.vector(g.sized("env")+g.sized("see")+"\x00"+g.u(0)))
	section(3, g.vector(declared...))
	section(4, g.vector(funcref+"\x00"+g.u(tableSize), funcref+"\x01"+g.u(tableSize)+g.u(2*tableSize)))
	section(5, g.vector("\x01"+g.u(pages)+g.u(pages+g.n(3))))
	section(6, g.vector(append(globals, i64+"\x01\x42\x00"+End)...))
	section(7, g.vector(exports...))
	if g.oneIn(4) {
		section(8, g.u(2))
	}
	section(9, g.vector("\x00"+g.i32(1)+End+g.vector(references...), "\x05"+funcref+g.vector("\xd2\x01"+End, "\xd0\x70"+End, "\xd2\x02"+End)))
	section(12, g.u(len(data)))
	section(10, g.vector(bodies...))
	section(11, g.vector(data...))
	if g.byGo {
		section(0, ByGo)
	}
	return []byte(out)
}

// n chooses a number below n.
func (g *generator) n(n int) (chosen int) {
	if chosen = g.rng.IntN(n); len(g.Choices) > 0 && n <= 256 {
		chosen, g.Choices = int(g.Choices[0])%n, g.Choices[1:]
	}
	return chosen
}

func (g *generator) oneIn(n int) bool { return g.n(n) == n-1 }

func (g *generator) pick(choices ...string) string { return choices[g.n(len(choices))] }

// opcode chooses one from first to last.
func (g *generator) opcode(first, last int) string {
	return string([]byte{byte(first + g.n(last-first+1))})
}

func (g *generator) someType() string { return valueTypes[max(g.n(8)-2, 0):][:1] }

func (g *generator) someTypes() (types string) {
	for range g.n(4) {
		types += g.someType()
	}
	return types
}

func (g *generator) bytes(n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(g.rng.Uint32())
	}
	return string(b)
}

// pad lengthens a LEB128 number to at most five bytes, whose further digits are fill.
func (g *generator) pad(number string, fill byte) string {
	b := []byte(number)
	for g.padded && len(b) < 5 && g.rng.IntN(3) == 0 {
		b[len(b)-1] |= 0x80
		b = append(b, fill)
	}
	return string(b)
}

func (g *generator) u(n int) string { return g.pad(U(n), 0) }

func (g *generator) i32(n int32) string { return "\x41" + g.pad(I32(n)[1:], byte(n>>31)&0x7f) }
func (g *generator) i64(n int32) string { return "\x42" + g.i32(n)[1:] }

// sized pads alike whatever the length, so that counting changes no later choice.
func (g *generator) sized(s string) string {
	if n := len(s); g.padded && g.rng.IntN(3) == 0 {
		return string([]byte{byte(n) | 0x80, byte(n>>7) | 0x80, byte(n>>14) | 0x80, byte(n>>21) | 0x80, 0}) + s
	}
	return Sized(s)
}

func (g *generator) vector(entries ...string) string {
	return g.u(len(entries)) + strings.Join(entries, "")
}

// do joins instructions that count as work.
func (g *generator) do(instructions ...string) (code string) {
	for _, instruction := range instructions {
		code += g.count("\x42\x01") + instruction
	}
	return code
}

// count adds an i64 to the work.
func (g *generator) count(amount string) string {
	if !g.Counting {
		return ""
	}
	return amount + "\x23" + U(globalWork) + "\x7c\x24" + U(globalWork)
}

func (g *generator) function(t signature) string {
	declared := strings.Repeat(valueTypes, 2) + i32 + i32 + i32
	g.locals, g.labels, g.room = t.params+declared[:2*len(valueTypes)], []string{t.results}, 5+g.n(40)
	g.sp, g.pc, g.spare = len(g.locals), len(g.locals)+1, len(g.locals)+2
	var groups []string
	for _, t := range strings.Split(declared, "") {
		groups = append(groups, g.u(1)+t)
	}
	body := g.vector(groups...)
	if strings.HasPrefix(t.params, i32) && g.oneIn(3) { // As a function of Go's starts.
		body += Block + Block + g.do(Get(0), BrTable(g.n(2), g.n(2), g.n(2))) + End + g.do(g.i32(7), Call(0)) + End
	}
	body += g.step() + g.do("\x23"+g.u(globalSP), g.set(g.sp))
	for g.room > 0 {
		body += g.statement(3)
	}
	return body + g.values(t.results, 2) + End
}

// step returns from the function once the module has taken all its steps. Every cycle passes one.
func (g *generator) step() string {
	steps := g.u(globalSteps)
	code := g.do("\x23"+steps, Eqz, If)
	for _, t := range strings.Split(g.labels[0], "") {
		code += g.do(g.constant(t))
	}
	return code + g.do(Return) + End + g.do("\x23"+steps, g.i32(1), Sub, "\x24"+steps)
}

func (g *generator) get(local int) string { return "\x20" + g.u(local) }
func (g *generator) set(local int) string { return "\x21" + g.u(local) }

// local chooses one of a type.
func (g *generator) local(t string) int {
	return []int{strings.Index(g.locals, t), strings.LastIndex(g.locals, t)}[g.n(2)]
}
