package partition_test

import (
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
	"github.com/wasmactor/wasmactor/store/entry"
)

func TestARepeatThatIsRefusedLeavesTheFailedTryToBeLookedUp(t *testing.T) {
	r := newRig(t)
	id := entry.KeyedID(actor("a"), "k")
	try := func(refusal *problem.Problem) {
		request := r.tell("a", nil)
		request.Message.ID, request.Message.Key, request.Message.Asked, request.Refusal = id, "k", true, refusal
		r.Submit(request)
	}
	try(nil)
	r.finish(turn.Outcome{Problem: problem.New(problem.Failed, "panic", "it crashed")})
	try(problem.New(problem.Invalid, "invalid_body", "it does not fit"))
	if m, missing := r.Message(id); missing != nil || m.Error.Code != "panic" {
		t.Fatalf("the look-up gave %+v, %v", m, missing)
	}
	try(nil)
	r.finish(decided())
	if m, missing := r.Message(id); missing != nil || m.Status != "done" {
		t.Errorf("after a repeat that was taken, the look-up gave %+v, %v", m, missing)
	}
}
