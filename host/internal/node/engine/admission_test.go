package engine

import (
	"cmp"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

func TestOneTypesFloodLeavesRoomForAnother(t *testing.T) {
	a := admission{bounds: fullBounds}
	fill := func(typ string) (all []admitted) {
		for {
			in, refusal := a.enter(typ, 1<<20)
			if refusal != nil {
				return all
			}
			all = append(all, in)
		}
	}
	flood := fill("flood")
	if got := len(fill("order")); len(flood) != 256 || got != 8 {
		t.Fatalf("the flood got %d MiB and the other type %d; want 256 and 8", len(flood), got)
	}
	for _, in := range flood {
		in.leave()
	}
	if got := len(fill("order")); got != 248 {
		t.Fatalf("after the flood the other type got %d MiB more; want 248", got)
	}
}

func TestOnlyAFullTypesAsksAreShedAndNothingOvertakesThem(t *testing.T) {
	var full fullTypes
	full.set("flood", true)
	full.set("order", true)
	full.set("order", false)
	shed := shedder{full: full.now()}
	a, b := abi.Address{Type: "flood", ID: "a"}, abi.Address{Type: "flood", ID: "b"}
	for i, tc := range []struct {
		command intake.Command
		want    string
	}{
		{intake.Command{To: a, Tell: true}, ""},
		{intake.Command{To: a}, "overloaded"},
		{intake.Command{To: a, Tell: true}, "earlier_line_unsettled"},
		{intake.Command{To: b, Tell: true}, ""},
		{intake.Command{To: b, Resent: true}, ""},
		{intake.Command{To: abi.Address{Type: "order", ID: "a"}}, ""},
	} {
		if got := cmp.Or(shed.refusal(&tc.command), new(problem.Problem)).Code; got != tc.want {
			t.Errorf("line %d got %q; want %q", i+1, got, tc.want)
		}
	}
}
