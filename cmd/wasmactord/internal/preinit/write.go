package preinit

import (
	"bytes"
	"encoding/binary"
	"slices"
)

const (
	headerSize = 8
	pageSize   = 64 << 10
	// minGap is the run of zeros that is worth ending a data segment for.
	minGap = 256

	sectionCustom    = 0
	sectionMemory    = 5
	sectionExport    = 7
	sectionStart     = 8
	sectionCode      = 10
	sectionData      = 11
	sectionDataCount = 12
)

// withMemory rewrites a module that has been validated, so it checks no length.
func withMemory(wasm, memory []byte, dropExports []string) []byte {
	out := bytes.Clone(wasm[:headerSize])
	add := func(id byte, body []byte) {
		out = append(binary.AppendUvarint(append(out, id), uint64(len(body))), body...)
	}
	data, segments := dataSection(memory)
	for rest := wasm[headerSize:]; len(rest) > 0; {
		id := rest[0]
		var body []byte
		switch body, rest = sized(rest[1:]); id {
		case sectionCustom, sectionStart, sectionData:
		case sectionMemory:
			add(id, binary.AppendUvarint([]byte{1, 0}, uint64(len(memory)/pageSize)))
		case sectionExport:
			add(id, without(body, dropExports))
		case sectionDataCount:
			add(id, binary.AppendUvarint(nil, segments))
		case sectionCode:
			add(id, body)
			add(sectionData, data)
		default:
			add(id, body)
		}
	}
	return out
}

// sized splits off a length and that many bytes.
func sized(b []byte) (content, rest []byte) {
	size, n := binary.Uvarint(b)
	return b[n : n+int(size)], b[n+int(size):]
}

func without(exports []byte, names []string) []byte {
	count, n := binary.Uvarint(exports)
	var kept []byte
	for rest := exports[n:]; len(rest) > 0; {
		name, after := sized(rest)
		_, n := binary.Uvarint(after[1:])
		end := len(rest) - len(after) + 1 + n
		if slices.Contains(names, string(name)) {
			count--
		} else {
			kept = append(kept, rest[:end]...)
		}
		rest = rest[end:]
	}
	return append(binary.AppendUvarint(nil, count), kept...)
}

func dataSection(memory []byte) (body []byte, segments uint64) {
	const i32Const, end = 0x41, 0x0b
	gap := make([]byte, minGap)
	for rest := bytes.TrimLeft(memory, "\x00"); len(rest) > 0; segments++ {
		at := len(memory) - len(rest)
		content, after, _ := bytes.Cut(rest, gap)
		// Five bytes of signed LEB128 hold any offset below 2 GiB.
		body = append(body, 0, i32Const, byte(at)|0x80, byte(at>>7)|0x80, byte(at>>14)|0x80, byte(at>>21)|0x80, byte(at>>28), end)
		body = append(binary.AppendUvarint(body, uint64(len(content))), content...)
		rest = bytes.TrimLeft(after, "\x00")
	}
	return append(binary.AppendUvarint(nil, segments), body...), segments
}
