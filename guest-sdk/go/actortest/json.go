package actortest

import (
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/canonical"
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
	if got, want := canonical.JSON(got), canonical.JSON(want); got != want {
		s.t.Errorf("%s is wrong\n got: %s\nwant: %s", what, got, want)
	}
}
