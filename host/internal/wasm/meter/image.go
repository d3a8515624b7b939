package meter

import (
	"bytes"
	"math/bits"
)

// Image is a memory's first contents: data segments that [Module.Detach] has checked.
type Image struct {
	// Pages is the size that the memory must be grown to.
	Pages uint32
	// Extent is the end of the last page that has data.
	Extent   int64
	segments []byte
}

// Detach takes the data out of the module, if only its start uses that. Modules
// that are one interpreter with different programs then have the same code, and share its compilation.
func (m *Module) Detach() (wasm []byte, _ Image) {
	image := Image{Pages: uint32(m.InitialMemory / pageSize)}
	out := append(make(code, 0, len(m.Wasm)), header...)
	for r := (&reader{buf: m.Wasm, pos: len(header)}); r.more(); {
		switch id, body := r.byte(), r.bytes(); id {
		case sectionDataCount:
		case sectionData:
			image.segments = bytes.Clone(body)
		case sectionMemory:
			limits := &reader{buf: body}
			limits.u32() // There is one memory.
			_, most := readLimits(limits, maxPages)
			// The compiler may leave out checks below the size that is declared, so that stays near the real one.
			out = out.op(id).sized(code{1, 1}.u32(1 << bits.Len32(image.Pages) >> 1).u32(most))
			if most < image.Pages || most > maxPages {
				return m.Wasm, Image{}
			}
		default:
			out = out.op(id).sized(body)
		}
	}
	extend := func(at uint32, content []byte) {
		image.Extent = max(image.Extent, (int64(at)+int64(len(content))+pageSize-1)/pageSize*pageSize)
	}
	if m.usesData || m.InitialMemory > maxPages*pageSize || !image.each(extend) {
		return m.Wasm, Image{}
	}
	return out, image
}

const maxPages = 1 << 16

// Size is about how many bytes of data there are.
func (i Image) Size() int { return len(i.segments) }

// Write fills a memory that reaches to the image's extent.
func (i Image) Write(memory []byte) {
	i.each(func(at uint32, content []byte) { copy(memory[at:], content) })
}

// each reports whether every segment is active, and has a plain offset at which it fits.
func (i Image) each(visit func(at uint32, content []byte)) bool {
	r, plain := &reader{buf: i.segments}, true
	if len(i.segments) == 0 {
		return true
	}
	for n := r.u32(); n > 0 && plain; n-- {
		plain = r.byte() == 0 && r.byte() == opI32Const
		var at uint64
		last := byte(0x80)
		for shift := 0; plain && last >= 0x80 && shift < 35; shift += 7 {
			last = r.byte()
			at |= uint64(last&0x7f) << shift
		}
		const negative = 0x40
		plain = plain && last < negative && r.byte() == opEnd
		content := r.bytes()
		if plain = plain && r.err == nil && at+uint64(len(content)) <= uint64(i.Pages)*pageSize && at < 1<<31; plain {
			visit(uint32(at), content)
		}
	}
	return plain
}
