package actor

import (
	"encoding/binary"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"
)

// maxHandles bounds the table of states against a host's stray handle.
const maxHandles = 1 << 22

// Guest is what one Wasm instance of a behaviour is: the states of some actors,
// under handles. Behaviours have no use for it; test hosts do. It serves one
// goroutine at a time.
type Guest struct {
	// Log, unless nil, receives the behaviour's log lines.
	Log func(level abi.LogLevel, line string)

	behaviour *Behaviour
	states    []unsafe.Pointer
	inputs    []unsafe.Pointer // Room for each handler's input, zero between operations.
	decoder   codec.Decoder
	encoder   codec.Encoder
	ctx       Context
	steps     []*step
	out       []byte // The current operation's result frame.
}

// NewGuest returns a guest that holds no state yet.
func (b *Behaviour) NewGuest() *Guest {
	return &Guest{behaviour: b, inputs: make([]unsafe.Pointer, b.slots)}
}

// Do carries out one operation natively, through the same frames as in Wasm.
// The result owns its bytes.
func (g *Guest) Do(op *abi.Op) abi.Result {
	g.out = nil
	g.run(abi.AppendOp(nil, op))
	res, err := abi.ReadResult(g.out)
	if err != nil {
		return abi.Result{Status: abi.StatusPanicked, Detail: err.Error()}
	}
	return res
}

// run carries out one operation's frame and leaves the result in g.out.
func (g *Guest) run(frame []byte) {
	var input *unsafe.Pointer
	done := false
	defer func() {
		if done {
			return
		}
		if input != nil {
			*input = nil // It may be half filled.
		}
		if v := recover(); v != nil {
			g.out = abi.AppendResult(g.out[:0], &abi.Result{Status: abi.StatusPanicked, Detail: describePanic(v)})
		}
	}()
	var op abi.Op
	readOp(frame, &op)
	if res := g.do(&op, &input); res != nil {
		g.out = abi.AppendResult(g.out[:0], res)
		return
	}
	binary.LittleEndian.PutUint32(g.out[1:], uint32(len(g.out)-frameHeader))
	done = true
}

// do returns nil once it has written a successful result, and else the result to write.
func (g *Guest) do(op *abi.Op, input **unsafe.Pointer) *abi.Result {
	b := g.behaviour
	if b.problems != nil {
		return &abi.Result{Status: abi.StatusPanicked, Detail: b.mistakes()}
	}
	var state unsafe.Pointer
	if uint64(op.Handle) < uint64(len(g.states)) {
		state = g.states[op.Handle]
	}
	var t *table
	switch op.Kind {
	case abi.OpApply:
		t = &b.events
	case abi.OpDecide:
		t = &b.commands
	case abi.OpQuery:
		t = &b.queries
	default:
		return g.manage(op, state)
	}
	if state == nil {
		return notLoaded(op.Handle)
	}
	h := t.find(op.Name)
	if h == nil && op.Kind == abi.OpApply {
		h = b.findUpcaster(op.Name)
	}
	if h == nil {
		return t.unknown(op.Name)
	}
	*input = &g.inputs[h.slot]
	in := **input
	if in == nil {
		in = reflect.New(h.input).UnsafePointer()
		**input = in
	}
	if err := g.decoder.Decode(orEmptyObject(op.Data), h.plan, in, h.mode); err != nil {
		return invalid(t.noun + " " + quote(op.Name) + ": " + err.Error())
	}
	if op.Kind == abi.OpApply {
		// An applier that panics may have changed the state half way, so it is lost.
		g.states[op.Handle] = nil
		h.apply(state, in)
		g.states[op.Handle] = state
		g.out = appendEmptyResult(g.out[:0])
		return nil
	}
	c := &g.ctx
	c.guest, c.encoded, c.millis, c.seed, c.decoded, c.random = g, op.Context, op.Time, op.Seed, nil, nil
	if op.Kind == abi.OpQuery {
		g.out = appendU32(g.appendJSON(beginFrame(g.out[:0], uint8(abi.StatusOK)), h.query(state, c, in), "the query's result"), 0)
		return nil
	}
	if h.notice != abi.NoticeNone {
		if c.fields().Notice.Kind != h.notice {
			return invalid("command " + quote(op.Name) + " embeds " + callbackTypes[h.notice] + ", so only the host can deliver it")
		}
		reflect.NewAt(h.input, in).Interface().(callback).fill(c.Sender(), &c.fields().Notice)
	}
	return g.writeDecision(h, h.decide(state, c, in))
}

// manage carries out the operations that have no handler.
func (g *Guest) manage(op *abi.Op, state unsafe.Pointer) *abi.Result {
	b := g.behaviour
	g.out = appendEmptyResult(g.out[:0])
	switch op.Kind {
	case abi.OpDescribe:
		g.out = appendU32(g.appendJSON(g.out[:frameHeader], b.manifest(), "the manifest"), 0)
	case abi.OpLoad:
		return g.load(op.Handle, op.Name, op.Data)
	case abi.OpDrop:
		if state != nil {
			g.states[op.Handle] = nil
		}
	case abi.OpState, abi.OpSnapshot:
		if state == nil {
			return notLoaded(op.Handle)
		}
		out := appendU32(g.out[:frameHeader], 0)
		start := len(out)
		var err error
		if op.Kind == abi.OpState {
			out, err = g.encoder.AppendAt(out, b.statePlan, state)
		} else {
			out, err = b.snapshots.Append(out, state)
		}
		if err != nil {
			panic(misuse("cannot encode the state: " + err.Error()))
		}
		g.out = appendU32(patchLength(out, start), 0)
	default:
		return invalid("unknown operation " + strconv.Itoa(int(op.Kind)) + "; rebuild with a newer SDK")
	}
	return nil
}

func (g *Guest) load(handle uint32, version string, snapshot []byte) *abi.Result {
	if handle >= maxHandles {
		return invalid("handle " + strconv.Itoa(int(handle)) + " is too large; reuse small ones")
	}
	b := g.behaviour
	if len(snapshot) == 0 {
		version, snapshot = "", b.initialSnapshot
	}
	state := reflect.New(b.state).UnsafePointer()
	switch {
	case version != "":
		if problem := b.migrate(version, snapshot, state); problem != "" {
			return invalid(problem)
		}
	case len(snapshot) > 0:
		if err := b.snapshots.Read(snapshot, state); err != nil {
			return invalid(err.Error())
		}
	case b.state.Kind() == reflect.Pointer:
		*(*unsafe.Pointer)(state) = reflect.New(b.state.Elem()).UnsafePointer()
	}
	for int(handle) >= len(g.states) {
		g.states = append(g.states, nil)
	}
	g.states[handle] = state
	return nil
}

func invalid(detail string) *abi.Result {
	return &abi.Result{Status: abi.StatusInvalid, Detail: detail}
}

func notLoaded(handle uint32) *abi.Result {
	return invalid("handle " + strconv.Itoa(int(handle)) + " holds no state; load it first")
}

var emptyObject = []byte("{}")

func orEmptyObject(data []byte) []byte {
	if len(data) == 0 {
		return emptyObject
	}
	return data
}
