package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/internal/machine"
)

// wazero's compiler takes time and memory that grow with the square of some shapes, such as locals times blocks, so
// that a module of 100 KB can need gigabytes. It cannot be stopped inside a function, and a panic in one of its
// workers ends the process. So a new module is first compiled by a copy of this program, which fills the cache.

// budget is what compiling a module may take.
type budget struct {
	CPU    time.Duration // Not time on the clock, so that a busy machine refuses nothing.
	Memory int64
	// Start is how long the copy may take to begin. An embedding program's init may wait for a lock that the host holds.
	Start time.Duration
}

// budgetFor takes the size of the code. The largest of the SDKs', Python's, needs under half of its memory and a twentieth of its time.
func budgetFor(size int) budget {
	return budget{CPU: min(10*time.Second+time.Duration(size)*25*time.Microsecond, 5*time.Minute), Memory: 512<<20 + 48*int64(size), Start: 20 * time.Second}
}

// trial is a job for the copy. The code follows on its input.
type trial struct {
	budget
	CacheDir string
	Size     int
}

const (
	trialVariable = "WASMACTOR_TRIAL"
	// trialBegun is what the copy says first. Its verdict is its exit status, since an embedding program may print anything.
	trialBegun             = "wasmactor is compiling\n"
	outOfMemory, outOfTime = 71, 72
	// trialStack is a quarter of Go's limit, so what passes here cannot overflow in the host.
	trialStack = 250 << 20
)

// errInterrupted says nothing about the module: the signal is from the kernel, or from whoever stops the host.
var errInterrupted = errors.New("the process that was compiling the module was stopped")

// A program that embeds the host becomes the copy before its main runs.
func init() {
	var t trial
	if json.Unmarshal([]byte(os.Getenv(trialVariable)), &t) == nil {
		t.serve()
	}
}

// try leaves it to the host's own compiling to say whether the code is valid.
func (r *Runtime) try(ctx context.Context, code []byte, b budget) error {
	verdict, err := trial{b, r.cache.dir, len(code)}.run(ctx, code)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errInterrupted):
		return err
	case err != nil:
		r.logger.Warn("cannot start a process to try a new module in, so nothing bounds what compiling it costs the host; "+
			"let the host run its own executable", "error", err)
	case verdict != "":
		return fmt.Errorf("%w: %s; split its largest functions, or build it with less inlining", ErrInvalidModule, verdict)
	}
	return nil
}

// run returns why the code is refused, if it is, or else an error if it could not be tried.
func (t trial) run(ctx context.Context, code []byte) (verdict string, err error) {
	self, err := executable()
	if err != nil {
		return "", err
	}
	job, _ := json.Marshal(t) // Text and numbers cannot fail.
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	said := &hearing{late: time.AfterFunc(t.Start, giveUp)}
	defer said.late.Stop()
	cmd := exec.CommandContext(ctx, self)
	cmd.Env, cmd.Stderr = append(os.Environ(), trialVariable+"="+string(job), "GOTRACEBACK=none"), said
	cmd.WaitDelay = time.Second // An init may have started a process that keeps the pipe open.
	in, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	_, _ = in.Write(code) // If the copy has ended, Wait says how.
	err = cmd.Wait()
	_, crash, begun := strings.Cut(said.text.String(), trialBegun)
	switch status := cmd.ProcessState.ExitCode(); {
	case !begun && ctx.Err() != nil:
		return "", fmt.Errorf("the program's init functions did not end within %v", t.Start)
	case status < 0:
		return "", fmt.Errorf("%w (%w); try again, and if it was killed for want of memory give the host more", errInterrupted, err)
	case !begun:
		return "", cmp.Or(err, errors.New("the executable is no longer this program"))
	case status == outOfMemory:
		return fmt.Sprintf("compiling it takes more than the %d MiB of memory that a module of its size is allowed", t.Memory>>20), nil
	case status == outOfTime:
		return fmt.Sprintf("compiling it takes more than the %v of CPU time that a module of its size is allowed", t.CPU.Round(time.Second)), nil
	case status != 0:
		cause, _, _ := strings.Cut(crash, "\n")
		return "the process that compiled it ended: " + clip(cmp.Or(cause, err.Error()), maxDetail), nil
	}
	return "", nil
}

// hearing keeps what the copy says, and stops a timer once it has begun.
type hearing struct {
	text strings.Builder
	late *time.Timer
}

func (h *hearing) Write(b []byte) (int, error) {
	if h.text.Write(b); strings.Contains(h.text.String(), trialBegun) {
		h.late.Stop()
	}
	return len(b), nil
}

// executable returns a file that runs this program's init.
func executable() (string, error) {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "-buildmode" && s.Value != "exe" && s.Value != "pie" {
				return "", fmt.Errorf("the host is built as %s, so the executable is another program", s.Value)
			}
		}
	}
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // Even if its file has been replaced.
	}
	return os.Executable()
}

// serve is all that the copy does.
func (t trial) serve() {
	held := memoryHeld() // What an embedding program's inits have taken is not the module's doing.
	code, in := make([]byte, t.Size), bufio.NewReader(os.Stdin)
	if _, err := io.ReadFull(in, code); err != nil {
		os.Exit(1)
	}
	go func() {
		_, _ = in.ReadByte() // It returns when the host has gone.
		os.Exit(1)
	}()
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)    // On Linux, this is killed before the host is.
	debug.SetMemoryLimit(held + min(t.Memory/4*3, machine.Memory()/3)) // So that garbage does not count.
	debug.SetMaxStack(trialStack)
	fmt.Fprint(os.Stderr, trialBegun)
	go budget{CPU: cpuTime() + t.CPU, Memory: held + t.Memory}.enforce()
	if r, err := New(context.Background(), Config{CacheDir: t.CacheDir}); err == nil {
		_, _ = r.compile(context.Background(), code) // The host gets the same error.
	}
	os.Exit(0)
}

func (b budget) enforce() {
	for range time.Tick(10 * time.Millisecond) {
		if memoryHeld() > b.Memory {
			os.Exit(outOfMemory)
		} else if cpuTime() > b.CPU {
			os.Exit(outOfTime)
		}
	}
}

func memoryHeld() int64 {
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(memory)
	return int64(memory[0].Value.Uint64() - memory[1].Value.Uint64())
}
