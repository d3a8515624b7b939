package partition

import (
	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/store/entry"
)

// Nobody knows a reply's size before its turn, so a thousand small asks can bring a gigabyte. Each reply is stored with
// its message anyway. Those that a caller has no room for stay only there, until it has passed the earlier ones on.

// smallReply is always handed out: a request weighs as much for what it holds.
const smallReply = 4 << 10

// LeftReply names a reply that is stored.
type LeftReply struct {
	Message entry.ID
	Size    int
	Sum     uint64 // A key that has expired gives its id to the next message.
}

// carry returns the reply if there is room for it.
func (r *Request) carry(reply []byte) []byte {
	switch {
	case r.ReplyRoom == nil || len(reply) <= smallReply:
	case len(reply) <= *r.ReplyRoom:
		*r.ReplyRoom -= len(reply)
	default:
		r.Left = &LeftReply{r.Message.ID, len(reply), xxhash.Sum64(reply)}
		return nil
	}
	return reply
}

// Replies returns those that were left, with nil for any that is another partition's or is gone.
func (p *Partition) Replies(left []LeftReply) [][]byte {
	replies := make([][]byte, len(left))
	for i, l := range left {
		if !p.Range.Has(l.Message.Slot()) {
			continue
		}
		if m, missing := p.find(l.Message); missing == nil && xxhash.Sum64(m.Outcome.Reply) == l.Sum {
			replies[i] = m.Outcome.Reply
		}
	}
	return replies
}
