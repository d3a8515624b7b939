package actor

import (
	"encoding/binary"
	"unsafe"

	"github.com/wasmactor/wasmactor/abi"
)

// Package abi reads and writes whole values. The hot path works on frames in
// place instead, which saves copying every name and payload; Guest.Do puts abi
// at the other end, so every native test checks that the two agree.

// frameHeader is a frame's kind and length.
const frameHeader = 5

// readOp is abi.ReadOp for a whole frame, except that the name too shares its
// memory. It panics on a frame that is too short.
func readOp(frame []byte, op *abi.Op) {
	le, head := binary.LittleEndian, frame[:frameHeader+24]
	op.Kind, op.Handle = abi.OpKind(head[0]), le.Uint32(head[5:])
	op.Time, op.Seed = int64(le.Uint64(head[9:])), le.Uint64(head[17:])
	name, rest := cutBytes(frame[25:])
	op.Name = unsafe.String(unsafe.SliceData(name), len(name))
	op.Data, rest = cutBytes(rest)
	op.Context, _ = cutBytes(rest)
}

func cutBytes(b []byte) (field, rest []byte) {
	end := 4 + int(binary.LittleEndian.Uint32(b))
	return b[4:end], b[end:]
}

func beginFrame(b []byte, kind uint8) []byte { return append(b, kind, 0, 0, 0, 0) }

// patchLength fills in the four bytes before start with the length of all after it.
func patchLength(b []byte, start int) []byte {
	binary.LittleEndian.PutUint32(b[start-4:], uint32(len(b)-start))
	return b
}

func appendEmptyResult(b []byte) []byte {
	return append(b, uint8(abi.StatusOK), 8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
}

func appendU32(b []byte, v uint32) []byte { return binary.LittleEndian.AppendUint32(b, v) }
func appendI64(b []byte, v int64) []byte  { return binary.LittleEndian.AppendUint64(b, uint64(v)) }

func appendText(b []byte, s string) []byte { return append(appendU32(b, uint32(len(s))), s...) }

// appendJSON appends v as a field of bytes.
func (g *Guest) appendJSON(b []byte, v any, what string) []byte {
	start := len(b) + 4
	b, err := g.encoder.Append(appendU32(b, 0), v)
	if err != nil {
		panic(misuse("cannot encode " + what + ": " + err.Error()))
	}
	return patchLength(b, start)
}
