package world

import (
	"errors"
	"fmt"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/canonical"
	"github.com/wasmactor/wasmactor/host/memhost"
)

// Outcome is what has become of a command so far: it follows the command as the
// world goes on. The test fails if one ends badly and it never says Rejected.
type Outcome struct {
	w       *World
	command string
	message *Message
	refusal *memhost.Problem // Why there is no message.
	claimed bool
}

// Ask sends a command from a caller outside, who waits for the reply.
func (w *World) Ask(to actor.Address, command any) *Outcome {
	w.t.Helper()
	return w.send(to, command, memhost.Command{})
}

// Tell sends a command from a caller outside, who does not wait. So if it is
// rejected it is a dead letter, and if it fails the type's on_failure decides.
func (w *World) Tell(to actor.Address, command any) *Outcome {
	w.t.Helper()
	return w.TellAfter(to, 0, command)
}

// TellAfter is Tell after a delay.
func (w *World) TellAfter(to actor.Address, delay time.Duration, command any) *Outcome {
	w.t.Helper()
	return w.send(to, command, memhost.Command{Tell: true, Delay: delay})
}

func (w *World) send(to actor.Address, command any, c memhost.Command) *Outcome {
	w.t.Helper()
	c.To = w.address(to)
	c.Name, c.Body = w.message(command)
	o := &Outcome{w: w, command: fmt.Sprintf("%s %s %s", to, c.Name, c.Body)}
	var err error
	if o.message, err = w.host.Send(c); !errors.As(err, &o.refusal) {
		w.must(o.command, err)
	}
	w.sent = append(w.sent, o)
	return o
}

// Replied expects the command to have been accepted, with this reply.
func (o *Outcome) Replied(want any) *Outcome {
	o.w.t.Helper()
	o.expect(o.status() == "done", "a reply")
	o.w.same("the reply to "+o.command, o.message.Reply, want)
	return o
}

// Rejected expects the command to have ended with this code: the behaviour's,
// or one of the host's, such as "panic", "stopped" or "invalid_body".
func (o *Outcome) Rejected(code string) *Outcome {
	o.w.t.Helper()
	o.claimed = true
	found, _ := o.cause()
	o.expect(o.refused() && found == code, "it rejected with code "+code)
	return o
}

// Pending expects no outcome yet: the command is queued, delayed or stashed, or its reply is deferred.
func (o *Outcome) Pending() *Outcome {
	o.w.t.Helper()
	o.expect(o.status() != "done" && !o.refused(), "no outcome yet")
	return o
}

func (o *Outcome) expect(ok bool, want string) {
	o.w.t.Helper()
	if !ok {
		o.claimed = true
		o.w.t.Fatalf("%s\nwant %s", o, want)
	}
}

func (o *Outcome) status() string {
	if o.refusal != nil {
		return "refused"
	}
	return o.message.Status
}

func (o *Outcome) refused() bool {
	status := o.status()
	return status == "refused" || status == "rejected" || status == "dead"
}

func (o *Outcome) cause() (code, detail string) {
	switch {
	case o.refusal != nil:
		return o.refusal.Code, o.refusal.Detail
	case o.message.Error != nil:
		return o.message.Error.Code, o.message.Error.Detail
	}
	return "", ""
}

// String says what has become of the command.
func (o *Outcome) String() string {
	text := o.command + " is " + o.status()
	switch code, detail := o.cause(); {
	case code != "":
		return text + ": " + code + ": " + detail
	case o.status() == "done":
		return text + ", with the reply " + canonical.JSON(o.message.Reply)
	case o.message.Waiting != "":
		return text + ", waiting for its " + o.message.Waiting
	}
	return text
}
