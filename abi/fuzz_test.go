package abi

import (
	"reflect"
	"testing"

	"github.com/wasmactor/wasmactor/internal/fuzz"
)

func FuzzResult(f *testing.F) {
	for _, v := range readVectors(f).Results {
		f.Add(v.frame(f))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		var res Result
		var err error
		if fuzz.InProportion(t, len(frame), func() { res, err = ReadResult(frame) }); err != nil {
			return
		}
		if again, err := ReadResult(AppendResult(nil, &res)); err != nil || !reflect.DeepEqual(again, res) {
			t.Errorf("%+v comes back as %+v, %v", res, again, err)
		}
	})
}

func FuzzOp(f *testing.F) {
	for _, v := range readVectors(f).Ops {
		f.Add(v.frame(f))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		var op, again Op
		if _, err := ReadOp(frame, &op); err != nil {
			return
		}
		if rest, err := ReadOp(AppendOp(nil, &op), &again); err != nil || len(rest) > 0 || !reflect.DeepEqual(again, op) {
			t.Errorf("%+v comes back as %+v, %v", op, again, err)
		}
		if c, err := ReadContext(op.Context); err == nil {
			if again, err := ReadContext(AppendContext(nil, &c)); err != nil || !reflect.DeepEqual(again, c) {
				t.Errorf("%+v comes back as %+v, %v", c, again, err)
			}
		}
	})
}
