package sandbox

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
)

func TestInstancesStartWithTheModulesDataAndKeepTheirWritesApart(t *testing.T) {
	for _, size := range []int32{20_000, 2 * minSharedImage} {
		last := w.I32(size - 4)
		m := behaviour(last + w.I32(8) + w.Call(fnResult) + last + w.I32(0x21212121) + w.Store)
		m.Data, m.Sections = strings.Repeat("data", int(size)/4), map[byte]string{5: w.Vector("\x00\x06")}
		module := compile(t, m)
		if shared := module.image.shared != nil; shared != (size > minSharedImage && runtime.GOOS == "linux") {
			t.Errorf("an image of %d bytes: shared is %t", size, shared)
		}
		first, second := start(t, module), start(t, module)
		expect := func(i *Instance, want string) {
			t.Helper()
			if got, err := i.Run([]Call{call("", "")}, nil); err != nil || string(got[0]) != want+"\x00\x00\x00\x00" {
				t.Errorf("with %d bytes: got %q, %v; want %q and zeros", size, got, err, want)
			}
		}
		expect(first, "data")
		expect(first, "!!!!")
		expect(second, "data")
		expect(start(t, module), "data")
	}
}

func TestAModuleOfManyEmptyDataSegmentsStarts(t *testing.T) {
	m := behaviour("")
	m.Sections = map[byte]string{11: w.Vector(slices.Repeat([]string{"\x00" + w.I32(0) + "\x0b\x00"}, 30_000)...)}
	if module := compile(t, m); start(t, module).MemorySize() == 0 {
		t.Error("its instance has no memory")
	}
}
