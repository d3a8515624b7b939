package actortest

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"
)

func (s *Scenario) json(v any) []byte {
	s.t.Helper()
	data, err := codec.Marshal(v)
	if err != nil {
		s.t.Fatalf("cannot encode the test's %T: %v", v, err)
	}
	return data
}

func (s *Scenario) message(v any) (name string, data []byte) {
	s.t.Helper()
	name, data, err := codec.Message(v)
	if err != nil {
		s.t.Fatalf("cannot encode the test's %T: %v", v, err)
	}
	return name, data
}

func (s *Scenario) same(what string, got, want []byte) {
	s.t.Helper()
	if got, want := canonical(got), canonical(want); got != want {
		s.t.Errorf("%s is wrong\n got: %s\nwant: %s", what, got, want)
	}
}

// canonical sorts keys and leaves numbers as written. Nothing is {}, as at the host.
func canonical(data []byte) string {
	if len(data) == 0 {
		return "{}"
	}
	var v any
	var out strings.Builder
	decoder, encoder := json.NewDecoder(bytes.NewReader(data)), json.NewEncoder(&out)
	decoder.UseNumber()
	encoder.SetEscapeHTML(false)
	if decoder.Decode(&v) != nil || encoder.Encode(v) != nil {
		return string(data)
	}
	return strings.TrimSpace(out.String())
}
