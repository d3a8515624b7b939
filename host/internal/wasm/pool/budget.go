package pool

import (
	"cmp"
	"container/list"
	"runtime/debug"
	"sync"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/wasm/sandbox"
	"github.com/wasmactor/wasmactor/internal/machine"
)

// defaultLimit follows the machine, since a type that has lost its instance answers a hundred times more slowly once.
var defaultLimit = sync.OnceValue(func() int64 { return hostMemory() / 4 })

// hostMemory is the most that this process is meant to use. An operator can lower it with GOMEMLIMIT.
func hostMemory() int64 { return min(machine.Memory(), debug.SetMemoryLimit(-1)) }

// On a small machine, instances with work are bounded too: there is a seat for one in each seatMemory, and
// none may have more than half of what the host does not need for itself.
const seatMemory, ownMemory = 64 << 20, 128 << 20

var seats = sync.OnceValue(func() chan struct{} {
	if !machine.Small() {
		return nil
	}
	return make(chan struct{}, max(machine.Memory()/seatMemory, 2))
})

// memoryLimit is an instance's, in bytes.
func memoryLimit(s *catalog.Settings) int64 {
	if !machine.Small() {
		return s.MemoryMB << 20
	}
	return min(s.MemoryMB, max((machine.Memory()-ownMemory)/2>>20, 32)) << 20
}

// Budget bounds the memory that lanes with nothing to do hold, over all the pools that share it.
// Lanes that have work never wait for it, so no type can shut another out. The zero value is ready.
type Budget struct {
	limit int64 // Zero for the default.

	mu      sync.Mutex
	held    int64
	idle    list.List               // Of *rest, the longest idle first.
	modules map[*sandbox.Module]int // How many of those hold each.
}

// A rest is a lane's wait for work.
type rest struct {
	lane    *lane
	memory  int64
	module  *sandbox.Module
	element *list.Element // Nil once the lane is dismissed.
}

// begin makes room by dismissing the lanes that have been idle longest. It spares those of
// the same pool, or a type that is too large alone would load its actors at every turn.
func (b *Budget) begin(r *rest) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	r.element = b.idle.PushBack(r)
	b.count(r, 1)
	for e := b.idle.Front(); e != nil && b.held > cmp.Or(b.limit, defaultLimit()); {
		old := e.Value.(*rest)
		if e = e.Next(); old.lane.pool != r.lane.pool {
			b.remove(old)
			old.lane.wake.Send()
		}
	}
}

// end reports whether the lane was dismissed meanwhile.
func (b *Budget) end(r *rest) (dismissed bool) {
	if b == nil {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if dismissed = r.element == nil; !dismissed {
		b.remove(r)
	}
	return dismissed
}

func (b *Budget) remove(r *rest) {
	b.idle.Remove(r.element)
	r.element = nil
	b.count(r, -1)
}

// count adds a rest or takes it away. A module counts once, however many hold it.
func (b *Budget) count(r *rest, sign int) {
	b.held += int64(sign) * r.memory
	if r.module == nil {
		return
	}
	if b.modules == nil {
		b.modules = map[*sandbox.Module]int{}
	}
	before := b.modules[r.module]
	if b.modules[r.module] += sign; before+sign == 0 {
		delete(b.modules, r.module)
	}
	if before == 0 || before+sign == 0 {
		b.held += int64(sign) * r.module.Size()
	}
}
