package pool

import (
	"errors"
	"fmt"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/host/internal/wasm/sandbox"
)

const (
	// In a shared instance an operation gets this fraction of its fuel, so that
	// one which spins soon lets go. If it needs more, it gets it all alone.
	sharedFuelDivisor = 4
	hungryFuelDivisor = 128
	// Reading or writing a whole state may take this many times a turn's fuel.
	stateFuelFactor = 16

	maxDecision = 16 << 20
	maxState    = 64 << 20
)

// guest is a lane's instance as a [turn.Guest].
type guest struct {
	kind     laneKind
	settings *catalog.Settings
	hungry   map[string]bool

	module                  *sandbox.Module // Its pool keeps it for as long as the lane lives.
	instance                *sandbox.Instance
	unborn                  *sandbox.Fault // Why there is none.
	memoryLimit, memorySize int64
	counted                 int64 // Of the instance's fuel.

	calls  []sandbox.Call
	frames [][]byte
}

// start leaves it to the first call to fail if there can be no instance: that is one type's trouble, not the host's.
func (g *guest) start(module *sandbox.Module) {
	g.module, g.memoryLimit, g.memorySize, g.unborn = module, memoryLimit(g.settings), 0, nil
	var err error
	if g.instance, err = module.Instantiate(g.memoryLimit); err != nil && !errors.As(err, &g.unborn) {
		g.unborn = &sandbox.Fault{Code: sandbox.CodeOutOfMemory, Detail: err.Error()}
	} else if err == nil {
		g.counted = g.instance.Burnt() // Starting is no actor's work.
	}
}

// takeBurnt returns the fuel that has been used since the last call.
func (g *guest) takeBurnt() uint64 {
	before := g.counted
	if g.instance != nil {
		g.counted = g.instance.Burnt()
	}
	return uint64(g.counted - before)
}

func (g *guest) close() {
	if g.instance != nil {
		_ = g.instance.Close() // There is nothing more to do for it.
		g.instance = nil
	}
}

func (g *guest) Run(calls []turn.Call, results []abi.Result) ([]abi.Result, *problem.Problem) {
	if g.unborn != nil {
		return results, problem.New(problem.Failed, g.unborn.Code, "the module could not start: %s", g.unborn.Detail)
	}
	defer func() {
		clear(g.calls)
		clear(g.frames)
	}()
	g.calls = g.calls[:0]
	for i := range calls {
		g.calls = append(g.calls, g.limit(&calls[i]))
	}
	var err error
	g.frames, err = g.instance.Run(g.calls, g.frames[:0])
	for _, frame := range g.frames {
		res, err := abi.ReadResult(frame)
		if _, tooMany := errors.AsType[*abi.TooManyEffectsError](err); tooMany {
			res = abi.Result{Status: abi.StatusPanicked, Code: turn.CodeInvalidEffect, Detail: err.Error()}
		} else if err != nil {
			return results, problem.New(problem.Failed, sandbox.CodeTrap, "it broke the ABI: %v", err)
		}
		results = append(results, res)
	}
	if err == nil {
		return results, nil
	}
	fault := &sandbox.Fault{Code: sandbox.CodeTrap, Detail: err.Error()}
	errors.As(err, &fault)
	return results, problem.New(problem.Failed, fault.Code, "%s%s", fault.Detail, g.advice(fault.Code))
}

func (g *guest) limit(call *turn.Call) sandbox.Call {
	c := sandbox.Call{Op: call.Op, Actor: call.Actor, Fuel: g.settings.Fuel, MaxResult: maxDecision}
	if call.Kind == abi.OpLoad || call.Kind == abi.OpState || call.Kind == abi.OpSnapshot {
		c.Fuel, c.MaxResult = c.Fuel*stateFuelFactor, maxState
	}
	switch {
	case g.kind != sharedLane:
	case call.Context != nil && g.hungry[call.Name]:
		c.Fuel /= hungryFuelDivisor
	default:
		c.Fuel /= sharedFuelDivisor
	}
	return c
}

func (g *guest) advice(code string) string {
	switch code {
	case sandbox.CodeOutOfFuel:
		return fmt.Sprintf("\nIf the work is meant to take this long, raise the type's fuel from %d.", g.settings.Fuel)
	case sandbox.CodeOutOfMemory:
		if g.memoryLimit < g.settings.MemoryMB<<20 {
			return fmt.Sprintf("\nThis host has memory for instances of only %d MiB. If the work is meant to take more, give the host more.", g.memoryLimit>>20)
		}
		return fmt.Sprintf("\nIf the work is meant to take this much, raise the type's memory_mb from %d.", g.settings.MemoryMB)
	}
	return ""
}
