package pool

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/observe/metrics"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	w "github.com/wasmactor/wasmactor/host/internal/wasm/meter/wasmtest"
	"github.com/wasmactor/wasmactor/host/internal/wasm/sandbox"
)

const instanceSize = 64 << 10

// agreeable answers the two operations of a new actor's job.
func agreeable(t *testing.T) *sandbox.Module {
	ok := string(abi.AppendResult(nil, &abi.Result{Status: abi.StatusOK}))
	r, err := sandbox.New(t.Context(), sandbox.Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	module, err := r.Compile(t.Context(), w.Module{Data: ok, Funcs: []w.Func{
		{From: abi.ImportModule, Name: abi.ImportResult, Params: "ii"},
		{Name: abi.ExportMarker},
		{Name: abi.ExportBuffer, Params: "i", Results: "i", Body: w.I32(1024)},
		{Name: abi.ExportRun, Params: "i", Body: strings.Repeat(w.I32(0)+w.I32(int32(len(ok)))+w.Call(0), 2)},
	}}.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func TestTheTypesThatWereIdleLongestGiveUpTheirInstances(t *testing.T) {
	module := agreeable(t)
	for name, tc := range map[string]struct {
		limit      int64
		used, want []int
	}{
		"within the budget":       {module.Size() + 3*instanceSize, []int{0, 1, 2, 1}, []int{0, 1, 2}},
		"beyond it":               {module.Size() + 3*instanceSize, []int{0, 1, 2, 0, 3}, []int{0, 2, 3}},
		"one comes back":          {module.Size() + 3*instanceSize, []int{0, 1, 2, 3, 0}, []int{0, 2, 3}},
		"the module counts":       {3 * instanceSize, []int{0, 1, 2}, []int{1, 2}},
		"too large for it, alone": {1, []int{0, 1}, []int{1}},
	} {
		synctest.Test(t, func(t *testing.T) {
			budget, done := &Budget{limit: tc.limit}, make(chan *turn.Job)
			var pools [4]*Pool
			var holding [len(pools)]atomic.Bool
			for i := range pools {
				pools[i] = New(Config{
					Budget: budget, Counters: new(metrics.Type), Fail: func(err error) { t.Error(err) },
					Borrow: func() (*sandbox.Module, func(), error) {
						holding[i].Store(true)
						return module, func() { holding[i].Store(false) }, nil
					},
					Done: func(jobs []*turn.Job) {
						for _, job := range jobs {
							done <- job
						}
					},
				})
				defer pools[i].Close()
			}
			kind := &catalog.Type{Settings: catalog.Settings{Fuel: 1 << 30, MemoryMB: 1}}
			for n, i := range tc.used {
				pools[i].Submit(&turn.Job{Kind: abi.OpState, Type: kind, Actor: abi.Address{ID: fmt.Sprint(n)}})
				if job := <-done; job.Problem != nil {
					t.Fatal(job.Problem)
				}
				synctest.Wait()
			}
			var got []int
			for i := range pools {
				if holding[i].Load() {
					got = append(got, i)
				}
			}
			if !slices.Equal(got, tc.want) {
				t.Errorf("%s: pools %v hold the module; want %v", name, got, tc.want)
			}
		})
	}
}

func TestTheHostsMemoryIsTheMachinesUnlessGoIsGivenLess(t *testing.T) {
	if all := hostMemory(); all < 256<<20 || all > 1<<46 {
		t.Errorf("the host has %d bytes", all)
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(200 << 20))
	if given := hostMemory(); given != 200<<20 {
		t.Errorf("with a limit of 200 MiB, the host has %d bytes", given)
	}
}
