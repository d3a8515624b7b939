package c

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

// withoutDebugging drops a module's DWARF, which is large and names the folders of the build. It keeps the
// names of functions, for the detail of a failure; Zig's linker can only keep both or neither.
func withoutDebugging(module []byte) ([]byte, error) {
	const header, customSection = 8, 0
	malformed := errors.New("the linker wrote no Wasm module; check that the compiler is clang or Zig")
	if len(module) < header {
		return nil, malformed
	}
	kept := slices.Clone(module[:header])
	for rest := module[header:]; len(rest) > 0; {
		size, n := binary.Uvarint(rest[1:])
		if n <= 0 || size > uint64(len(rest)-1-n) {
			return nil, malformed
		}
		section := rest[:1+n+int(size)]
		content := section[1+n:]
		_, nameAt := binary.Uvarint(content)
		if section[0] != customSection || !bytes.HasPrefix(content[max(nameAt, 0):], []byte(".debug_")) {
			kept = append(kept, section...)
		}
		rest = rest[len(section):]
	}
	return kept, nil
}
