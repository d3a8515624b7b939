package partition

import "github.com/wasmactor/wasmactor/store/state"

// stepBytes is how much of messages' payloads one step may read from disk.
const stepBytes = 8 << 20

// A step bounds one go at a walk of any length, since nothing else happens meanwhile.
type step struct {
	state *state.State
	left  int
	until uint64
	begun bool
}

func (p *Partition) newStep(items int) step {
	return step{state: p.state, left: items, until: p.state.Loaded() + stepBytes}
}

// take reports whether there is room for one more item, as there always is for the first.
func (s *step) take() bool {
	room := !s.begun || s.left > 0 && s.state.Loaded() < s.until
	s.begun, s.left = true, s.left-1
	return room
}
