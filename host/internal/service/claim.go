package service

import (
	"context"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/machine"
)

// replyRoom is the bytes of large replies that come with a group's answers, and with each claim.
func replyRoom() int { return machine.Scale(4 << 20) }

var claimReplies = mesh.Atomically("replies", mesh.Freely, func(p *partition.Partition, left []partition.LeftReply) ([][]byte, *problem.Problem) {
	return p.Replies(left), nil
})

// Claim gives the first of the answers its reply, if that was left in its partition, and brings the next few with it.
func (b *Batch) Claim(ctx context.Context, answers []engine.Answer) {
	first := &answers[0]
	if first.Left == nil {
		return
	}
	var wanting []*engine.Answer
	var left []partition.LeftReply
	for i, size := 0, 0; i < len(answers) && size < replyRoom(); i++ {
		a := &answers[i]
		if size += len(a.Reply); a.Left != nil {
			wanting, left, size = append(wanting, a), append(left, *a.Left), size+a.Left.Size
		}
	}
	replies, p := claimReplies.At(ctx, b.service.Mesh, first.Left.Message.Slot(), left)
	for i := 0; p == nil && i < len(replies); i++ {
		if replies[i] != nil {
			wanting[i].Reply, wanting[i].Left = replies[i], nil
		}
	}
	if p == nil {
		wanting, p = wanting[:1], &problem.Problem{Detail: "it has been erased, or is older than the host's key retention"}
	} else {
		wanting = sameOwner(b.service.Mesh, answers) // Or each would wait as long again.
	}
	for _, a := range wanting {
		if a.Left != nil {
			a.Left, a.Problem = nil, problem.New(problem.Unknown, "outcome_unknown",
				"the command was handled, but its reply cannot be fetched; look up its message_id: %s", p.Detail)
			a.Problem.MessageID = a.MessageID.String()
		}
	}
}

// sameOwner returns the answers that go by the same route as the first, or like it have none.
func sameOwner(m *mesh.Mesh, answers []engine.Answer) (same []*engine.Answer) {
	routes, _ := m.Routes()
	for i := range answers {
		if routes.At(answers[i].MessageID.Slot()) == routes.At(answers[0].MessageID.Slot()) {
			same = append(same, &answers[i])
		}
	}
	return same
}
