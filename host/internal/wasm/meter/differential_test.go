package meter

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
)

// everyFeature has each shape of immediate in Wasm 2.0. Their bytes are often
// 0x03 or 0x0b, which a misaligned reader would take for loop or end.
func everyFeature() w.Module {
	vector := "\xfd\x0c" + strings.Repeat("\x03\x0b", 8)
	simd := w.I32(100) + vector + vector + "\xfd\x0d" + strings.Repeat("\x0b\x03", 8) + // shuffle
		w.Get(0) + "\xfd\x1c\x03" + // i32x4.replace_lane
		w.I32(0) + "\xfd\x00\x03\x0b" + "\xfd\xae\x01" + "\xfd\x0b\x03\x03" + // load, add, store
		w.I32(120) + w.I32(1) + vector + "\xfd\x54\x00\x03\x0b" + "\xfd\x5a\x00\x03\x03" + // load and store a lane
		w.I32(0) + "\xfd\x5c\x00\x0b" + "\xfd\x15\x0b" + w.Drop // load32_zero, extract_lane
	bulk := w.I32(200) + w.I32(0) + w.Get(0) + "\xfc\x08\x00\x00" + // memory.init
		w.I32(210) + w.I32(200) + w.Get(0) + w.MemoryCopy + w.I32(220) + w.I32(7) + w.I32(2000) + w.MemoryFill +
		w.I32(0) + w.I32(0) + w.I32(1) + "\xfc\x0c\x01\x00" + // table.init
		w.I32(1) + w.I32(0) + w.Get(0) + "\xfc\x0e\x00\x00" + // table.copy
		w.I32(300) + w.Get(0) + w.MemoryGrow + "\x3f\x00" + w.Add + "\xfc\x10\x00" + w.Add + w.Store
	references := w.I32(3) + "\xd2\x01" + "\xd0\x70" + w.I32(1) + "\x1c\x01\x70" + "\x26\x00" + // select, table.set
		w.I32(304) + w.I32(4) + "\x25\x00\xd1" + w.Store
	numbers := w.I32(308) + "\x43\x03\x0b\x03\x4b" + "\xfc\x00" + "\xc0" + "\x23\x00" + w.Add + w.Store +
		"\x44" + strings.Repeat("\x0b", 8) + w.Drop + "\x42" + strings.Repeat("\x83", 9) + "\x00" + w.Drop + w.Get(0) + "\x24\x00"
	multiValue := w.Get(0) + "\x03\x01" + w.I32(3) + "\x11\x01\x80\x00" + w.End // call_indirect in a typed loop
	return w.Module{
		Funcs: []w.Func{
			{Name: "f", Params: "i", Results: "iI", Body: simd + bulk + references + numbers + multiValue + w.Return},
			{Params: "i", Results: "iI", Body: w.Get(0) + "\x42\x0b"},
		},
		Sections: map[byte]string{
			sectionTable:  w.Vector("\x70\x00\x08"),
			sectionGlobal: w.Vector("\x7f\x01"+w.I32(5)+w.End, "\x7b\x00"+vector+w.End),
			sectionElement: w.Vector("\x00"+w.I32(0)+w.End+w.Vector(w.U(1)), "\x05\x70"+w.Vector("\xd2\x01"+w.End),
				"\x02\x00"+w.I32(5)+w.End+"\x00"+w.Vector(w.U(0)), "\x04"+w.I32(6)+w.End+w.Vector("\xd0\x70"+w.End)),
			sectionDataCount: w.U(2),
			sectionData:      w.Vector("\x01"+w.Sized("passive"), "\x00"+w.I32(0)+w.End+w.Sized("some active data for the loads")),
		},
	}
}

// randomProgram jumps among its parts as Go's code does. Local 0 counts down the
// parts entered, and local 2 hashes the path. It returns the hash.
func randomProgram(seed uint64, parts int) w.Module {
	rng := rand.New(rand.NewPCG(seed, 0))
	mix := func() string {
		return w.Get(2) + w.I32(31) + w.Mul + w.Get(1) + w.Add + w.I32(rng.Int32()) + w.Add + w.Set(2)
	}
	coin := func() string { return w.Get(2) + w.I32(1<<rng.IntN(16)) + w.And }
	labels := make([]int, parts+1)
	for i := range labels {
		labels[i] = rng.IntN(parts)
	}
	body := w.Loop + strings.Repeat(w.Block, parts) + w.Get(1) + w.BrTable(labels...)
	for part := range parts {
		loop := parts - 1 - part
		body += w.End + w.Get(0) + w.Eqz + w.If + w.Get(2) + w.Return + w.End + w.Get(0) + w.I32(1) + w.Sub + w.Set(0)
		for range 1 + rng.IntN(3) {
			body += mix()
			switch pc := rng.Int32N(int32(parts)+3) - 1; rng.IntN(7) {
			case 0:
				body += work(rng.IntN(400))
			case 1:
				body += w.Get(2) + w.Call(1) + w.Set(2)
			case 2:
				body += coin() + w.If + w.Get(2) + w.I32(3) + w.And + w.Set(1) + w.Br(loop+1) + w.End // Computed.
			case 3:
				body += coin() + w.If + w.I32(pc) + w.Set(2) + w.Br(loop+1) + w.End // Not the counter.
			case 4:
				body += coin() + w.BrIf(rng.IntN(loop+1))
			default:
				body += coin() + w.If + goTo(pc, loop+1) + w.Else + mix() + w.End
			}
		}
	}
	return w.Module{Funcs: []w.Func{
		{Name: "f", Params: "i", Results: "i", Locals: 2, Body: body + goTo(1, 0) + w.End + w.Unreachable},
		{Params: "i", Results: "i", Body: w.Get(0) + w.I32(77) + w.Mul},
	}}
}

func TestEveryFeatureBehavesAsInTheOriginal(t *testing.T) {
	original, rewritten := instantiate(t, everyFeature().Bytes()), metered(t, everyFeature(), plenty)
	for arg := range uint64(4) {
		want, wantErr := original.f(arg)
		got, err := rewritten.f(arg)
		if wantErr != nil || err != nil || !slices.Equal(got, want) {
			t.Fatalf("f(%d) = %v, %v; the original gives %v, %v", arg, got, err, want, wantErr)
		}
		wantMemory, _ := original.Memory().Read(0, original.Memory().Size())
		if memory, _ := rewritten.Memory().Read(0, rewritten.Memory().Size()); !bytes.Equal(memory, wantMemory) {
			t.Fatalf("the memories differ after f(%d)", arg)
		}
	}
}

func TestRandomJumpsTakeTheOriginalPathAndPayForIt(t *testing.T) {
	const steps, leastPerStep = 2000, 15
	for seed := range uint64(200) {
		program := randomProgram(seed, 1+int(seed%9))
		want, wantErr := instantiate(t, program.Bytes()).f(steps)
		g := metered(t, program, plenty)
		got, err := g.f(steps)
		if wantErr != nil || err != nil || uint32(got[0]) != uint32(want[0]) {
			t.Fatalf("seed %d: got %v, %v; the original gives %v, %v", seed, got, err, want, wantErr)
		}
		if used := plenty - g.fuel(); used < steps*leastPerStep {
			t.Fatalf("seed %d: %d steps cost only %d", seed, steps, used)
		}
	}
}

// After unreachable, a table's labels may take different types.
func TestATableInDeadCodeStaysValid(t *testing.T) {
	const blockOfI32, blockOfI64 = "\x02\x7f", "\x02\x7e"
	program := only(blockOfI32 + blockOfI64 + w.Unreachable + w.Get(0) + w.BrTable(0, 1) + w.End + w.Drop + w.I32(0) + w.End + w.Drop)
	sameEffect(t, instantiate(t, program.Bytes()), metered(t, program, plenty), 0)
}
