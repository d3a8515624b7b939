package partition_test

import (
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/turn"
)

// resend submits copies of requests as one chain.
func (r *rig) resend(requests ...*partition.Request) (copies []*partition.Request) {
	for i, first := range requests {
		copies = append(copies, &partition.Request{Ticket: partition.Ticket{Weight: first.Weight}, Message: first.Message, Resent: true})
		if i > 0 {
			copies[i-1].Next = copies[i]
		}
	}
	r.Submit(copies[0])
	return copies
}

func TestAResentLineIsNotAcceptedBehindALaterOne(t *testing.T) {
	r := newRig(t)
	refused, accepted, unseen := r.tell("a", nil), r.tell("a", nil), r.tell("a", nil)
	r.Submit(accepted)
	again := r.resend(refused, accepted, unseen)
	if p := again[0].Problem; p == nil || p.Code != "overtaken" || again[1].Problem != nil || again[2].Problem != nil {
		t.Errorf("the lines get %v, %v and %v", p, again[1].Problem, again[2].Problem)
	}
	if depth := r.Mailbox(actor("a")).Depth; depth != 2 {
		t.Errorf("%d are queued", depth)
	}
}

func TestAResentRequestThatIsKeptIsNeverToldOtherwise(t *testing.T) {
	r := newRig(t)
	r.Submit(r.tell("stuck", nil))
	r.finish(turn.Outcome{Problem: problem.New(problem.Failed, "panic", "boom")})
	ask, tell := r.ask("stuck", megabyte), r.tell("stuck", nil)
	r.Submit(tell)
	for r.ask("stuck", megabyte).Problem == nil { // Until there is no room to wait.
	}
	again := r.resend(ask, tell, r.tell("stuck", nil))
	for i, want := range []string{"timeout", "timeout", "earlier_line_unsettled"} {
		if p := again[i].Problem; p == nil || p.Code != want {
			t.Errorf("line %d gets %v, want %s", i+1, p, want)
		}
	}
}
