package partition_test

import (
	"bytes"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
)

func TestRepliesBeyondACallersRoomStayStoredUntilTheyAreClaimed(t *testing.T) {
	r, room := newRig(t), len(megabyte)*3/2
	ask := func(reply []byte) *partition.Request {
		request, outcome := r.tell("a", nil), decided()
		request.Message.Asked, request.ReplyRoom, outcome.Result.Data = true, &room, reply
		r.Submit(request)
		r.finish(outcome)
		return request
	}
	first, second, small := ask(megabyte), ask(megabyte), ask([]byte("{}"))
	if first.Reply == nil || second.Reply != nil || second.Left == nil || small.Reply == nil {
		t.Fatalf("the callers hold %d, %d and %d bytes; want only the second reply left", len(first.Reply), len(second.Reply), len(small.Reply))
	}
	r.save()
	other := *second.Left
	other.Sum++
	if got := r.Replies([]partition.LeftReply{*second.Left, other}); !bytes.Equal(got[0], megabyte) || got[1] != nil {
		t.Errorf("got %d bytes, and %d for another message with that id", len(got[0]), len(got[1]))
	}
}
