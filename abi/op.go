package abi

// OpKind says what the host wants done.
type OpKind uint8

// The operations. Only OpLoad, OpApply and OpDrop change what a handle holds.
const (
	OpDescribe OpKind = iota + 1 // Result.Data is the manifest, in JSON.
	OpLoad                       // Set Handle to the snapshot in Data, or to the initial state if that is empty.
	OpApply                      // Fold event Name, with Data, into Handle.
	OpDecide                     // Decide command Name, with Data. Result.Data is the reply.
	OpQuery                      // Answer query Name, with the arguments in Data.
	OpState                      // Result.Data is the state as callers see it, in JSON.
	OpSnapshot                   // Result.Data is the state as OpLoad reads it; never empty.
	OpDrop                       // Forget Handle, if it is known.
)

// Op is one operation. Every kind has the same layout.
type Op struct {
	Kind OpKind
	// Handle names a state held by the guest. The host picks small numbers
	// and reuses them, so an array can hold the states.
	Handle uint32
	// Time, in Unix milliseconds, and Seed also drive WASI's clock and random
	// bytes. For OpApply they are the same on every replay.
	Time int64
	Seed uint64
	Name string
	Data []byte
	// Context is an encoded [Context], for OpDecide and OpQuery. Most handlers
	// never look at it, so a guest decodes it only on demand.
	Context []byte
}

// AppendOp appends op's frame to b.
func AppendOp(b []byte, op *Op) []byte {
	b, start := beginFrame(b, uint8(op.Kind))
	b = appendU64(appendI64(appendU32(b, op.Handle), op.Time), op.Seed)
	b = appendBytes(appendBytes(appendBytes(b, op.Name), op.Data), op.Context)
	return endFrame(b, start)
}

// ReadOp decodes the first frame of b into op, whose byte slices then share
// b's memory, and returns what follows it.
func ReadOp(b []byte, op *Op) (rest []byte, err error) {
	r := reader{rest: b}
	kind, f := r.frame()
	*op = Op{
		Kind: OpKind(kind), Handle: f.u32(), Time: f.i64(), Seed: f.u64(),
		Name: f.text(), Data: f.bytes(), Context: f.bytes(),
	}
	return r.rest, f.err()
}
