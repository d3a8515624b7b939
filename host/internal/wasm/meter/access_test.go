package meter

import (
	"bytes"
	"math/rand/v2"
	"testing"

	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
)

// sameEffect requires that both trap, or that both leave the same memory. It reports which.
func sameEffect(t *testing.T, original, rewritten guest, args ...uint64) (trapped bool) {
	t.Helper()
	_, wantErr := original.f(args...)
	if _, err := rewritten.f(args...); (err == nil) != (wantErr == nil) {
		t.Fatalf("f(%v) gives %v; the original gives %v", args, err, wantErr)
	}
	want, _ := original.Memory().Read(0, pageSize)
	if got, _ := rewritten.Memory().Read(0, pageSize); wantErr == nil && !bytes.Equal(got, want) {
		t.Fatalf("the memories differ after f(%v)", args)
	}
	return wantErr != nil
}

// randomAccesses loads and stores through two i32 locals and two i64 ones, and changes them meanwhile.
// All four start at the argument, and local 0 is the stack pointer.
func randomAccesses(seed uint64) w.Module {
	const wrap, extend, add64 = "\xa7", "\xad", "\x7c"
	rng := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	i64 := func(n int32) string { return "\x42" + w.I32(n)[1:] }
	address := func() string {
		narrow, wide := w.Get(rng.IntN(2)), w.Get(2+rng.IntN(2))
		return pick(narrow, wide+wrap, narrow+extend+wrap, narrow+extend+i64(rng.Int32N(100)-10)+add64+wrap,
			wide+i64(3)+add64+wrap, narrow+work(1)+extend+wrap, wide+work(1)+wrap, w.I32(3)+narrow+w.Add, narrow+"\x22\x01")
	}
	argument := func() string { return "\x00" + w.U(rng.IntN(150)) }
	var value func(depth int) string // An i32.
	value = func(depth int) string {
		if depth == 0 {
			return pick(w.I32(rng.Int32()), w.Get(0), w.Get(3)+wrap, "\x23\x00")
		}
		a, b := value(depth-1), value(rng.IntN(depth))
		return pick(
			address()+pick("\x28", "\x2c", "\x2d", "\x2e", "\x2f")+argument(),
			address()+pick("\x29", "\x30", "\x31", "\x32", "\x33", "\x34", "\x35")+argument()+wrap,
			address()+"\x2a"+argument()+"\x8c\xbc", address()+"\x2b"+argument()+"\x99\xbd"+wrap,
			a+b+pick(w.Add, w.Mul, "\x46", "\x78"), a+pick(w.Eqz, "\x67", "\x69", "\xc0"), a+extend+pick("\x50", "\x7b"+wrap),
			a+b+w.Get(1)+"\x1b", a+w.Get(1)+w.I32(1)+w.Add+w.Set(1), a+w.Get(2)+i64(1)+add64+w.Set(2), a+w.Call(1))
	}
	body := w.Get(0) + "\x24\x00\x23\x00" + w.Set(0)
	for range 1 + rng.IntN(12) {
		store := address() + value(2) + pick("\x36", "\x3a", "\x3b", extend+pick("\x37", "\x3c", "\x3d", "\x3e"), "\xb2\x38", "\xb7\x39") + argument()
		body += pick(store, store, store, work(rng.IntN(300))+store, value(1)+w.I32(1)+w.And+w.If+store+w.End)
	}
	content := make([]byte, pageSize)
	for i := range content {
		content[i] = byte(i * 37 >> 2)
	}
	return w.Module{
		Funcs: []w.Func{{Name: "f", Params: "iiII", Body: body}, {Params: "i", Results: "i", Body: w.Get(0)}},
		Data:  string(content), Sections: map[byte]string{sectionGlobal: w.Vector("\x7f\x01" + w.I32(0) + w.End), sectionCustom: w.ByGo},
	}
}

func TestRandomAccessesReachAndTrapAsInTheOriginal(t *testing.T) {
	for seed := range uint64(150) {
		program := randomAccesses(seed)
		original, rewritten := instantiate(t, program.Bytes()), metered(t, program, plenty)
		// Byte by byte towards the end of the memory, so that a probe too far would trap too soon.
		at := uint64(pageSize - 300)
		for !sameEffect(t, original, rewritten, at, at, at, 1<<32+at) && at < pageSize+20 {
			at++
		}
		if at == pageSize-300 {
			t.Fatalf("seed %d traps inside the memory", seed)
		}
	}
}

func TestAFillOfAnyLengthIsTheOriginals(t *testing.T) {
	program := w.Module{Funcs: []w.Func{{Name: "f", Params: "iii", Body: w.Get(0) + w.Get(1) + w.Get(2) + w.MemoryFill}}}
	original, rewritten := instantiate(t, program.Bytes()), metered(t, program, plenty)
	for length := range uint64(1100) {
		for i, at := range []uint64{7, pageSize - length, pageSize - length + 1, 1<<32 - 8} {
			if trapped := sameEffect(t, original, rewritten, at, 0x100+length, length); trapped != (i >= 2) {
				t.Fatalf("filling %d bytes at %d: trapped is %t", length, at, trapped)
			}
		}
	}
}

func TestAResumedFunctionEntersWhereItsTableSays(t *testing.T) {
	mark := func(at int32) string { return w.End + w.I32(at) + w.Get(0) + w.I32(1) + w.Add + w.Store }
	program := only(w.Block + w.Block + w.Block + w.Get(0) + w.BrTable(1, 0, 2, 0) + mark(0) + mark(4) + mark(8))
	original, rewritten := instantiate(t, program.Bytes()), metered(t, program, plenty)
	for at := range uint64(5) {
		sameEffect(t, original, rewritten, at)
	}
}
