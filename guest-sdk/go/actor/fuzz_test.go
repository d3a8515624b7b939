package actor_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/internal/fuzz"
)

// FuzzOps sends a guest any operations. The SDK works on them in place, through unsafe pointers.
func FuzzOps(f *testing.F) {
	behaviour := deciding(actor.Accept())
	load, noted := abi.Op{Kind: abi.OpLoad}, abi.Op{Kind: abi.OpApply, Name: "noted", Data: []byte(`{"text":"a","qty":1}`)}
	g := behaviour.NewGuest()
	g.Do(&load)
	g.Do(&noted)
	context := abi.AppendContext(nil, &abi.Context{Self: abi.Address{Type: "thing", ID: "1"}, Notice: abi.Notice{Kind: abi.NoticeAnswer, Reply: noted.Data}})
	for _, op := range []abi.Op{
		{Kind: abi.OpLoad, Data: g.Do(&abi.Op{Kind: abi.OpSnapshot}).Data}, {Kind: abi.OpDrop}, {Kind: abi.OpDescribe},
		{Kind: abi.OpDecide, Name: "note", Data: noted.Data, Context: context}, {Kind: abi.OpDecide, Name: "scored", Context: context},
		{Kind: abi.OpQuery, Name: "count", Data: noted.Data, Context: context},
	} {
		f.Add(abi.AppendOp(abi.AppendOp(abi.AppendOp(nil, &load), &noted), &op))
	}
	f.Fuzz(func(t *testing.T, frames []byte) {
		g := behaviour.NewGuest()
		for op := new(abi.Op); len(frames) > 0; {
			var err error
			if frames, err = abi.ReadOp(frames, op); err != nil {
				return
			}
			op.Handle %= 4
			var res abi.Result
			fuzz.InProportion(t, len(op.Data), func() { res = g.Do(op) })
			if strings.Contains(res.Detail, "runtime error") {
				t.Fatalf("%+v: %s", op, res.Detail)
			}
			if state := g.Do(&abi.Op{Kind: abi.OpState, Handle: op.Handle}); state.Status == abi.StatusOK && !json.Valid(state.Data) {
				t.Fatalf("after %+v the state is %q", op, state.Data)
			}
		}
	})
}
