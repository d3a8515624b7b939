package actor

import (
	"strconv"

	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"
)

// JSON is any JSON value, kept as its text less the white space. The empty
// string encodes as null. Its method Decode(&value) reads it into a Go value.
type JSON = codec.Raw

// Named is a command or event whose name is known only at run time. The body
// is any value, such as [JSON]; nil is {}.
//
// Other messages take their Go type's name in snake_case, unless the type has a
// method WireName() string.
func Named(name string, body any) any { return codec.Named{Name: name, Body: body} }

const maxNameBytes = 128

// nameProblem returns what is wrong with a type, command, event or query name, if anything.
func nameProblem(name string) string {
	ok := name != "" && len(name) <= maxNameBytes
	for i := 0; ok && i < len(name); i++ {
		c := name[i]
		ok = c|0x20-'a' < 26 || c == '_' || i > 0 && (c-'0' < 10 || c == '.' || c == '-')
	}
	if ok {
		return ""
	}
	return quote(name) + " is not a valid name; use up to " + strconv.Itoa(maxNameBytes) +
		" letters, digits, '_', '.' and '-', starting with a letter or '_'"
}

// quote spares the guest the Unicode tables of strconv.Quote.
func quote(s string) string { return string(codec.AppendString(nil, s)) }
