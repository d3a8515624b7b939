package sandbox

import (
	"errors"
	"fmt"
	"strings"
)

// The codes of a [Fault].
const (
	CodeOutOfFuel   = "out_of_fuel"
	CodeOutOfMemory = "out_of_memory"
	CodeTrap        = "trap"  // Also a stack overflow, a breach of the ABI or an oversize result.
	CodePanic       = "panic" // The guest printed a panic and then exited or trapped.
)

const (
	// maxDetail bounds a fault's detail, which is stored and sent to callers.
	maxDetail = 2048
	// maxFrames is how much of the Wasm stack a detail shows.
	maxFrames = 8
)

// Fault is a guest's failure. Its instance cannot be used again.
type Fault struct {
	Code, Detail string
}

func (f *Fault) Error() string { return f.Code + ": " + f.Detail }

func trapf(format string, args ...any) *Fault { return &Fault{CodeTrap, fmt.Sprintf(format, args...)} }

func (i *Instance) outOfFuel() *Fault {
	return &Fault{CodeOutOfFuel, fmt.Sprintf("the guest used up its %d units of fuel; look for an endless loop, or raise the limit", i.fuel)}
}

func (i *Instance) outOfMemory() *Fault {
	return &Fault{CodeOutOfMemory, fmt.Sprintf(
		"the guest has %d bytes of memory and was refused more (the limit is %d); hold less, or raise the limit", i.MemorySize(), i.memory.limit)}
}

// explain turns the error that ended a call into a fault. Most causes end in
// the same trap, so the gauges and the guest's last words tell them apart.
func (i *Instance) explain(err error) *Fault {
	i.output.flush()
	said := strings.TrimSpace(string(i.output.head))
	cause, stack, _ := strings.Cut(err.Error(), "\nwasm stack trace:\n")

	var f *Fault
	switch {
	case i.gauges.refused.Get() != 0:
		f = i.outOfMemory()
	case int64(i.gauges.stack.Get()) < 0, cause == "stack overflow":
		f = trapf("stack overflow: the guest's calls nest too deeply; look for endless recursion")
	case i.gauges.fuelLeft() < 0:
		f = i.outOfFuel()
	case i.output.panicked && !strings.Contains(said, "fatal error: stack overflow"):
		return &Fault{CodePanic, clip(said, maxDetail)}
	case !errors.As(err, &f):
		f = &Fault{CodeTrap, cause}
	}

	if said != "" {
		f.Detail += "\n" + clip(said, maxDetail/2)
	}
	if stack != "" {
		frames := strings.Split(strings.ReplaceAll(stack, "\t.", "\t"), "\n") // The dot follows an empty module name.
		f.Detail += "\nWasm stack:\n" + strings.Join(frames[:min(len(frames), maxFrames)], "\n")
	}
	f.Detail = clip(f.Detail, maxDetail)
	return f
}

// clip makes s valid UTF-8 of at most n bytes.
func clip(s string, n int) string {
	if s = strings.ToValidUTF8(s, "\uFFFD"); len(s) > n {
		return strings.ToValidUTF8(s[:n], "")
	}
	return s
}
