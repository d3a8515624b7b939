package actor

import (
	"strings"
	"unicode/utf8"

	"github.com/wasmactor/wasmactor/abi"
)

// Address names an actor, as "type/id". The id may contain slashes. Empty is nobody.
type Address string

const maxIDBytes = 512

// At returns the address of an actor. It panics if typeName contains a slash,
// which would name an actor of another type.
func At(typeName, id string) Address {
	if strings.IndexByte(typeName, '/') >= 0 {
		panic("actor.At: " + nameProblem(typeName))
	}
	return Address(typeName + "/" + id)
}

// Type returns the part before the first slash.
func (a Address) Type() string { return a.split().Type }

// ID returns the part after the first slash.
func (a Address) ID() string { return a.split().ID }

// Valid reports whether a has a valid type name and an id of 1 to 512 bytes of
// UTF-8. Sending to an address that is not valid fails the turn.
func (a Address) Valid() bool {
	p := a.split()
	return p.ID != "" && len(p.ID) <= maxIDBytes && utf8.ValidString(p.ID) && nameProblem(p.Type) == ""
}

func (a Address) split() abi.Address {
	typeName, id, _ := strings.Cut(string(a), "/")
	return abi.Address{Type: typeName, ID: id}
}

func addressOf(a abi.Address) Address {
	if a.IsZero() {
		return ""
	}
	return Address(a.String())
}
