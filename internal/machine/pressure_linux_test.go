package machine

import "testing"

func TestOnlyAProcessThatIsAllHostIsPressedByItsMemory(t *testing.T) {
	defer func(restored func() int64) { Memory = restored }(Memory)
	Memory = func() int64 { return 64 << 10 } // Less than any Go program has.
	if Pressed() {
		t.Fatal("a program's own memory counts against the host that it embeds")
	}
	t.Setenv("GOMEMLIMIT", "off")
	defer dedicated.Store(false)
	if err := LimitHeap(); err != nil || !Pressed() {
		t.Fatalf("a host with no memory left is not pressed (%v)", err)
	}
}
