package host

import (
	"bytes"
	"context"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
)

// Error is why a request did not succeed, as the HTTP API would say it.
type Error struct {
	Status    int // 422 for the behaviour's rejection, 500 for its failure, 504 for an unknown outcome.
	Code      string
	Detail    string
	MessageID string // Set if there is a message to look up.
}

func (e *Error) Error() string { return e.Detail }

func errorOf(p *problem.Problem) error {
	if p == nil {
		return nil
	}
	return new(Error(*p))
}

// Message is a command for an actor.
type Message struct {
	Type, ID, Command string
	Body              []byte // JSON. Empty means {}.
	// IdempotencyKey, if set, makes a repeat get the first answer and change nothing.
	IdempotencyKey string
	// Delay schedules a tell.
	Delay time.Duration
	// TraceParent and TraceState are the W3C headers of the caller's trace, if it has one.
	TraceParent, TraceState string
}

func (h *Host) send(ctx context.Context, m Message, tell bool) engine.Answer {
	h.service.AwaitStart()
	timeout := engine.DefaultTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = time.Until(deadline)
	}
	return h.service.Send(ctx, &intake.Command{
		To: abi.Address{Type: m.Type, ID: m.ID}, Name: m.Command, Body: bytes.Clone(m.Body),
		Key: m.IdempotencyKey, Tell: tell, Delay: m.Delay, Trace: trace.Parse(m.TraceParent, m.TraceState),
	}, timeout)
}

// Ask returns the actor's reply once its turn is on disk. It waits until ctx
// ends, or 30 seconds if that has no deadline.
func (h *Host) Ask(ctx context.Context, m Message) (reply []byte, err error) {
	answer := h.send(ctx, m, false)
	return bytes.Clone(answer.Reply), errorOf(answer.Problem)
}

// Tell returns once the message is on disk.
func (h *Host) Tell(ctx context.Context, m Message) (messageID string, err error) {
	answer := h.send(ctx, m, true)
	if answer.Problem != nil {
		return "", errorOf(answer.Problem)
	}
	return answer.MessageID.String(), nil
}

// State returns an actor's state in JSON, and the number of events that it has stored.
func (h *Host) State(ctx context.Context, typeName, id string) (state []byte, seq uint64, err error) {
	h.service.AwaitStart()
	read, p := h.service.Read(ctx, &intake.Query{Actor: abi.Address{Type: typeName, ID: id}})
	return read.JSON, read.Seq, errorOf(p)
}

// Query returns the result of a read-only query. args is JSON, and may be empty.
func (h *Host) Query(ctx context.Context, typeName, id, name string, args []byte) ([]byte, error) {
	if name == "" {
		return nil, &Error{Status: problem.Invalid, Code: "unknown_query", Detail: "a query needs a name"}
	}
	h.service.AwaitStart()
	read, p := h.service.Read(ctx, &intake.Query{Actor: abi.Address{Type: typeName, ID: id}, Named: true, Name: name, Args: bytes.Clone(args)})
	return bytes.Clone(read.JSON), errorOf(p)
}
