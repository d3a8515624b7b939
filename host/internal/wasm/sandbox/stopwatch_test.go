package sandbox

import (
	"flag"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
)

var slowStart = flag.Bool("slowstart", false, "wait for a module whose start misses the caches; it takes a minute")

const mazeSize = 128 << 20

// maze links all the cache lines of its memory into one scattered ring, and follows that for ever. It needs a local 1.
func maze() string {
	next := w.Get(1) + w.I32(1664525) + w.Mul + w.I32(12345*64) + w.Add + w.I32(mazeSize-1) + w.And
	return w.I32(mazeSize>>16) + w.MemoryGrow + w.Drop +
		w.Loop + w.Get(1) + next + w.Store + w.Get(1) + w.I32(64) + w.Add + w.I32(mazeSize-1) + w.And + w.Set(1) + w.Get(1) + w.BrIf(0) + w.End +
		forever(w.Get(1)+strings.Repeat(w.Load, 200)+w.Set(1))
}

func TestAGuestThatMissesTheCachesRunsOutOfTime(t *testing.T) {
	t.Parallel()
	i, err := compile(t, behaviour(maze())).Instantiate(2 * mazeSize)
	must(t, err)
	defer i.Close()
	_, err = i.Run([]Call{{Fuel: 150_000_000}}, nil)
	wantFault(t, err, CodeOutOfFuel, "2s of CPU time")
	if i.watch.tied || i.watch.slice > 8*shortSlice {
		t.Errorf("it ended with %+v; want short slices, and its thread let go", i.watch)
	}
	if *slowStart {
		_, err := compile(t, behaviour(echo, w.Func{Name: abi.ExportInitialize, Locals: 2, Body: maze()})).Instantiate(2 * mazeSize)
		wantFault(t, err, CodeOutOfFuel, "1m0s of CPU time")
	}
}

// stalling is a log that takes the core away from the guest.
type stalling struct{}

func (stalling) Write(line []byte) (int, error) {
	time.Sleep(maxLap)
	return len(line), nil
}

func TestTimeWithoutACoreDoesNotCount(t *testing.T) {
	t.Parallel()
	burn := w.I32(100_000) + w.Set(1) + w.Loop + w.Get(1) + w.I32(1) + w.Sub + w.Set(1) + w.Get(1) + w.BrIf(0) + w.End
	stall := w.I32(int32(abi.LogWarn)) + w.I32(0) + w.I32(5) + w.Call(fnLog)
	r := newRuntime(t, Config{Logger: slog.New(slog.NewTextHandler(stalling{}, nil))})
	m, err := r.Compile(t.Context(), behaviour(burn+strings.Repeat(stall+burn, 4)+echo).Bytes())
	must(t, err)
	began := time.Now()
	_, err = start(t, m).Run([]Call{{Fuel: 20_000_000, MaxResult: 1000}}, nil)
	if took := time.Since(began); err != nil || took < timeFor(20_000_000) {
		t.Errorf("got %v after %v; want a result, later than its time would allow", err, took)
	}
}
