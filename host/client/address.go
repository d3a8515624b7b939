package client

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Address names an actor.
type Address struct {
	Type string `json:"type"`
	ID   string `json:"id"`
}

// ParseAddress splits TYPE/ID at the first slash; the id may hold more.
func ParseAddress(s string) (Address, error) {
	typeName, id, _ := strings.Cut(s, "/")
	if typeName == "" || id == "" || !utf8.ValidString(s) {
		return Address{}, fmt.Errorf("%q does not name an actor: want TYPE/ID in UTF-8, such as order/42", s)
	}
	return Address{typeName, id}, nil
}

// String returns "type/id".
func (a Address) String() string { return a.Type + "/" + a.ID }

func (a Address) path(rest ...string) string {
	return apiPath(append([]string{"actors", a.Type, a.ID}, rest...)...)
}
