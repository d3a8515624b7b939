package catalog

import (
	"fmt"
	"unicode/utf8"

	"github.com/wasmactor/wasmactor/abi"
)

const (
	// MaxBody bounds a command, an event and a reply.
	MaxBody = 1 << 20
	// MaxID bounds an actor's id, an idempotency key and a timer's name, in bytes.
	MaxID   = 512
	maxName = 128
)

// CheckName checks the name of a type, command, event, query, endpoint, topic, subscription or source.
func CheckName(what, name string) error {
	ok := name != "" && len(name) <= maxName
	for i, c := range []byte(name) {
		letter := c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z'
		ok = ok && (letter || i > 0 && (c == '.' || c == '-' || '0' <= c && c <= '9'))
	}
	if !ok {
		return fmt.Errorf("%.200q is not a valid %s name: use up to %d ASCII letters, digits, '_', '-' and '.', starting with a letter",
			name, what, maxName)
	}
	return nil
}

// CheckID checks an actor's id, an idempotency key or a timer's name.
func CheckID(what, id string) error {
	switch {
	case id == "" || len(id) > MaxID:
		return fmt.Errorf("the %s has %d bytes, and must have 1 to %d", what, len(id), MaxID)
	case !utf8.ValidString(id):
		return fmt.Errorf("the %s %q is not UTF-8", what, id)
	}
	return nil
}

// CheckKey checks the key of a topic's message, which may have none.
func CheckKey(key string) error {
	if key == "" {
		return nil
	}
	return CheckID("key", key)
}

// CheckAddress checks both parts of an address.
func CheckAddress(a abi.Address) error {
	if err := CheckName("type", a.Type); err != nil {
		return err
	}
	return CheckID("actor id", a.ID)
}
