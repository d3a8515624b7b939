package natsapi

import (
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

func TestWhatWaitsDoesNotOvertakeARequestThatMustBeSentAgain(t *testing.T) {
	own, other := new(access.Caller), new(access.Caller)
	for _, tc := range []struct {
		tell    bool
		status  int
		refused bool
	}{
		{true, problem.Overloaded, true},
		{true, problem.Unknown, true},
		{false, problem.Unavailable, true},
		{false, problem.Unknown, false},
		{false, problem.Rejected, false},
	} {
		from := func(caller *access.Caller, reply string) *request {
			return &request{Command: intake.Command{Tell: tc.tell}, caller: caller, message: &nats.Msg{Reply: reply}}
		}
		l, first, behind := newLanes(t.Context(), service.Service{}, nil), from(own, "_INBOX.1"), from(own, "_INBOX.2")
		l.waiting[first.To] = []*request{from(own, ""), behind, from(other, "_INBOX.3")}
		group, answers := l.withThoseBehind([]*request{first}, []engine.Answer{{Problem: problem.New(tc.status, "first", "")}})
		refused := len(group) == 2 && group[1] == behind && answers[1].Problem.Code == "earlier_line_unsettled"
		if refused != tc.refused || len(group)+len(l.waiting[first.To]) != 4 || !refused && len(group) != 1 {
			t.Errorf("%+v: %d are answered, and %d wait", tc, len(group), len(l.waiting[first.To]))
		}
	}
}
