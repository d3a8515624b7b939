package actor

import (
	"reflect"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"
)

// callback is a command that embeds one of this file's types. Its own fields
// come back as they were passed to the effect; the embedded ones come from the
// host's notice, which no sender can forge.
type callback interface {
	notice() (abi.NoticeKind, error)
	fill(about Address, n *abi.Notice)
}

var callbackTypes = [...]string{
	abi.NoticeAnswer: "actor.Answer", abi.NoticeEnded: "actor.Ended", abi.NoticeChildFailed: "actor.ChildFailed",
}

// Answer is embedded in the command that an ask or a fetch comes back as.
type Answer[T any] struct {
	// From is the actor that was asked. After a fetch its type is "endpoint:NAME".
	From Address `json:"-"`
	// Reply is set if Code is empty.
	Reply T `json:"-"`
	// Code is the other actor's rejection code; or the host's, such as
	// "timeout", "stopped" or "panic"; or "invalid_reply" if the reply is not a T.
	// A fetch fails with "http_404" and so on, when Detail is the response's
	// body; or with "unreachable", "unknown_endpoint", "too_large" or "timeout".
	Code   string `json:"-"`
	Detail string `json:"-"`
}

// OK reports whether the ask or fetch ended with a reply.
func (a Answer[T]) OK() bool { return a.Code == "" }

func (*Answer[T]) notice() (abi.NoticeKind, error) {
	_, err := codec.PlanOf(reflect.TypeFor[T]())
	return abi.NoticeAnswer, err
}

func (a *Answer[T]) fill(about Address, n *abi.Notice) {
	a.From, a.Code, a.Detail = about, n.Code, n.Detail
	if a.OK() {
		// Refusing the command instead would leave the asker waiting for ever.
		if err := codec.Unmarshal(orEmptyObject(n.Reply), &a.Reply); err != nil {
			*a = Answer[T]{From: about, Code: "invalid_reply", Detail: err.Error()}
		}
	}
}

// Ended is embedded in the command that a watch comes back as.
type Ended struct {
	// Actor is the one that stopped.
	Actor Address `json:"-"`
}

func (*Ended) notice() (abi.NoticeKind, error)     { return abi.NoticeEnded, nil }
func (e *Ended) fill(about Address, _ *abi.Notice) { e.Actor = about }

// ChildFailed is embedded in the command that reports a child's escalation.
// The child stays stopped until [Decision.Direct] says otherwise.
type ChildFailed struct {
	Child Address `json:"-"`
	// Code and Detail say how its message failed.
	Code   string `json:"-"`
	Detail string `json:"-"`
}

func (*ChildFailed) notice() (abi.NoticeKind, error) { return abi.NoticeChildFailed, nil }

func (c *ChildFailed) fill(about Address, n *abi.Notice) {
	*c = ChildFailed{Child: about, Code: n.Code, Detail: n.Detail}
}
