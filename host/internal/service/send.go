package service

import (
	"context"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

type sending struct {
	Commands []*intake.Command
	Timeout  time.Duration
	// ReplyRoom is nil from a caller that cannot claim a reply that is left, such as an older release.
	ReplyRoom *int `cbor:",omitempty"`
}

// Resent implements [mesh.Resender].
func (q sending) Resent() sending {
	for _, c := range q.Commands {
		c.Resent = true
	}
	return q
}

var send = mesh.Define(mesh.Op[sending, []engine.Answer]{
	Name: "send", Repeat: mesh.Resend,
	Run: func(ctx context.Context, s *engine.Session, q sending) ([]engine.Answer, *problem.Problem) {
		if q.ReplyRoom != nil {
			q.ReplyRoom = new(*q.ReplyRoom) // Each owner that is tried uses up its own.
		}
		return s.Send(ctx, q.Commands, q.Timeout, q.ReplyRoom)
	},
})

// Send asks or tells. The host keeps the command and its body.
func (s Service) Send(ctx context.Context, c *intake.Command, timeout time.Duration) engine.Answer {
	if c.Tell {
		timeout = engine.DefaultTimeout
	}
	commands := []*intake.Command{c.Identify(s.Engine.IDs)}
	spans := s.beginRequests(commands)
	answers := s.sendTogether(ctx, commands, timeout, nil)
	s.endRequests(spans, commands, answers)
	return answers[0]
}

// sendTogether sends commands to the owner of the first, whose answer is therefore never Elsewhere.
func (s Service) sendTogether(ctx context.Context, commands []*intake.Command, timeout time.Duration, replyRoom *int) []engine.Answer {
	answers, p := send.Within(ctx, s.Mesh, entry.SlotOf(commands[0].To), sending{commands, timeout, replyRoom}, timeout)
	if p != nil {
		answers = make([]engine.Answer, len(commands))
	}
	for i, c := range commands {
		a := &answers[i]
		if p != nil {
			a.Problem = new(*p)
		}
		if c.Resent && a.Problem.Unsettled() && a.Problem.Status != problem.Unknown { // An earlier owner may have accepted it.
			a.Problem = problem.OutcomeUnknown()
		}
		if a.Problem != nil && a.Problem.Status == problem.Unknown {
			a.Problem.MessageID = c.MessageID().String()
		}
	}
	return answers
}
