package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/wasmactor/wasmactor/abi"
)

// A busy host hands a guest the operations of many actors at once.
const orders, ordersPerCall = 1000, 20

var life = []struct{ command, event, body string }{
	{"create", "created", `{"customer":"c-1","items":[{"sku":"A-1","qty":2,"price_cents":250},{"sku":"B-7","qty":1,"price_cents":900}]}`},
	{"pay", "paid", `{"payment_id":"p-1","amount_cents":1400}`},
	{"ship", "shipped", `{"tracking":"T-1"}`},
}

type turnCost struct {
	memoryStarted, memoryInUse uint32
	turn                       time.Duration
}

// measureTurns runs the guest alone, since the host's own work would hide a fast one.
func measureTurns(ctx context.Context, wasm []byte) (cost turnCost, err error) {
	runtime := wazero.NewRuntime(ctx)
	defer runtime.Close(ctx)
	g, err := start(ctx, runtime, wasm)
	if err != nil {
		return cost, err
	}
	cost.memoryStarted = g.module.Memory().Size()
	calls := lives()
	var turns []time.Duration
	for range *rounds {
		began := time.Now()
		for _, frames := range calls {
			if err := g.call(ctx, frames); err != nil {
				return cost, err
			}
		}
		turns = append(turns, time.Since(began)/time.Duration(orders*len(life)))
	}
	if want := *rounds * orders * (1 + 2*len(life)); g.succeeded != want {
		return cost, fmt.Errorf("%d of %d operations succeeded; the last failure was %q", g.succeeded, want, g.failure)
	}
	cost.memoryInUse, cost.turn = g.module.Memory().Size(), median(turns)
	return cost, nil
}

// lives returns the calls that take every order from nothing to shipped.
func lives() (calls [][]byte) {
	for first := uint32(0); first < orders; first += ordersPerCall {
		var frames []byte
		for handle := first; handle < first+ordersPerCall; handle++ {
			frames = abi.AppendOp(frames, &abi.Op{Kind: abi.OpLoad, Handle: handle})
			for seq, step := range life {
				self := abi.Context{Self: abi.Address{Type: "order", ID: fmt.Sprint(handle)}, Seq: uint64(seq), MessageID: "m-1", Waiting: true}
				op := abi.Op{Kind: abi.OpDecide, Handle: handle, Time: time.Now().UnixMilli(), Seed: uint64(len(frames)),
					Name: step.command, Data: []byte(step.body), Context: abi.AppendContext(nil, &self)}
				frames = abi.AppendOp(frames, &op)
				op.Kind, op.Name, op.Context = abi.OpApply, step.event, nil
				frames = abi.AppendOp(frames, &op)
			}
		}
		calls = append(calls, frames)
	}
	return calls
}

type guest struct {
	module         api.Module
	run            api.Function
	room, roomSize uint64
	succeeded      int
	failure        string
}

func start(ctx context.Context, runtime wazero.Runtime, wasm []byte) (*guest, error) {
	g := new(guest)
	result := api.GoModuleFunc(func(_ context.Context, m api.Module, stack []uint64) {
		if frame, _ := m.Memory().Read(uint32(stack[0]), uint32(stack[1])); len(frame) > 0 && abi.Status(frame[0]) == abi.StatusOK {
			g.succeeded++
		} else {
			g.failure = string(frame)
		}
	})
	_, errWASI := wasi_snapshot_preview1.Instantiate(ctx, runtime)
	_, errHost := runtime.NewHostModuleBuilder(abi.ImportModule).
		NewFunctionBuilder().WithGoModuleFunction(result, []api.ValueType{api.ValueTypeI32, api.ValueTypeI32}, nil).Export(abi.ImportResult).
		NewFunctionBuilder().WithFunc(func(_, _, _ uint32) {}).Export(abi.ImportLog).
		Instantiate(ctx)
	module, err := runtime.InstantiateWithConfig(ctx, wasm, wazero.NewModuleConfig().WithStartFunctions(abi.ExportInitialize).WithStderr(os.Stderr))
	if err := errors.Join(errWASI, errHost, err); err != nil {
		return nil, err
	}
	g.module, g.run = module, module.ExportedFunction(abi.ExportRun)
	return g, nil
}

func (g *guest) call(ctx context.Context, frames []byte) error {
	size := uint64(len(frames))
	if size > g.roomSize {
		address, err := g.module.ExportedFunction(abi.ExportBuffer).Call(ctx, size)
		if err != nil {
			return err
		}
		g.room, g.roomSize = address[0], size
	}
	if !g.module.Memory().Write(uint32(g.room), frames) {
		return errors.New("the guest's buffer is outside its memory")
	}
	_, err := g.run.Call(ctx, size)
	return err
}
