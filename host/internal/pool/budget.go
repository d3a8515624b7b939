package pool

import (
	"cmp"
	"container/list"
	"sync"

	"github.com/wasmactor/wasmactor/host/internal/sandbox"
)

// defaultLimit follows the machine, since a type that has lost its instance answers a hundred times more slowly once.
var defaultLimit = sync.OnceValue(func() int64 { return hostMemory() / 4 })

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
