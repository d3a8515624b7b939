package actor

import (
	"time"

	"github.com/wasmactor/wasmactor/abi"
)

// Decision is what a command causes. None of it has happened yet: it commits as
// one, in the order written. Methods return a longer decision and leave their
// receiver as it was. The zero value accepts the command and does nothing.
type Decision struct {
	// Allocation is dear in Wasm, and most decisions start with an event and have a reply. So these need no step.
	event, reply any
	last         *step
}

// step is one link of a decision. Few steps need more than these fields, so the rest are kept apart.
type step struct {
	prev    *step
	kind    abi.EffectKind
	text    string // An address, a timer's name, a message id, a topic or an endpoint.
	message any
	delay   time.Duration
	more    *stepDetails
}

type stepDetails struct {
	then         any
	key, request string
	every        time.Duration
	cron, zone   string
	code, detail string
	directive    Directive
}

// Steps that shape the result and are not effects.
const (
	stepReply abi.EffectKind = 255 - iota
	stepReject
	stepStash
)

func (d Decision) with(kind abi.EffectKind, text string, message any, delay time.Duration, more *stepDetails) Decision {
	d.last = &step{d.last, kind, text, message, delay, more}
	return d
}

// Accept starts a decision that stores no event.
func Accept() Decision { return Decision{} }

// Emit starts a decision that stores an event, which needs an [Apply].
func Emit(event any) Decision { return Decision{}.Emit(event) }

// Reply starts a decision that answers the caller and stores no event.
func Reply(value any) Decision { return Decision{}.Reply(value) }

// Reject refuses the command and changes nothing, so nothing may be chained to
// it. Programs rely on the code, such as "not_paid"; people read the message.
func Reject(code, message string) Decision {
	return Decision{}.with(stepReject, "", nil, 0, &stepDetails{code: code, detail: message})
}

// Stash puts the command aside, to be offered again after the actor's next
// event. After expiry, which must be positive, it is a dead letter. Nothing may
// be chained to it.
func Stash(expiry time.Duration) Decision { return Decision{}.with(stepStash, "", nil, expiry, nil) }

// Emit stores another event.
func (d Decision) Emit(event any) Decision {
	if event != nil && d.event == nil && d.last == nil {
		d.event = event
		return d
	}
	return d.with(abi.EffectEmit, "", event, 0, nil)
}

// Reply answers the caller, if one waits. Without it the answer is {}.
func (d Decision) Reply(value any) Decision {
	if value != nil && d.reply == nil {
		d.reply = value
		return d
	}
	return d.with(stepReply, "", value, 0, nil)
}

// DeferReply keeps the caller waiting until a later turn passes this command's
// [Context.MessageID] to ReplyTo or RejectTo. After limit (0 for 24 hours) the
// caller gets the error "no_reply".
func (d Decision) DeferReply(limit time.Duration) Decision {
	return d.with(abi.EffectDeferReply, "", nil, limit, nil)
}

// ReplyTo answers a command whose reply was deferred.
func (d Decision) ReplyTo(messageID string, value any) Decision {
	return d.with(abi.EffectReply, messageID, value, 0, nil)
}

// RejectTo rejects a command whose reply was deferred. The current command is still accepted.
func (d Decision) RejectTo(messageID, code, message string) Decision {
	return d.with(abi.EffectReply, messageID, nil, 0, &stepDetails{code: code, detail: message})
}

// Tell sends a command and expects nothing back. If it is rejected it becomes a dead letter.
func (d Decision) Tell(to Address, command any) Decision { return d.TellAfter(to, 0, command) }

// TellAfter is Tell after a delay.
func (d Decision) TellAfter(to Address, delay time.Duration, command any) Decision {
	return d.with(abi.EffectTell, string(to), command, delay, nil)
}

// Ask sends a command and never blocks. The reply, the rejection or a time-out
// after 30 seconds comes back as the command then, which embeds an [Answer].
func (d Decision) Ask(to Address, command, then any) Decision {
	return d.AskWithin(to, 0, command, then)
}

// AskWithin is Ask with a time-out of its own.
func (d Decision) AskWithin(to Address, timeout time.Duration, command, then any) Decision {
	return d.with(abi.EffectAsk, string(to), command, timeout, &stepDetails{then: then})
}

// Publish adds a value to a topic. Subscribers get the values of one key in
// order; with an empty key, in any order.
func (d Decision) Publish(topic, key string, value any) Decision {
	return d.PublishAfter(topic, key, 0, value)
}

// PublishAfter is Publish after a delay.
func (d Decision) PublishAfter(topic, key string, delay time.Duration, value any) Decision {
	return d.with(abi.EffectPublish, topic, value, delay, &stepDetails{key: key})
}

// Fetch sends an HTTP request to an endpoint that the operator has named, and
// never blocks. The response, or a time-out after 30 seconds, comes back as the
// command then, which embeds an [Answer]. Until then the host retries failed
// connections, 408, 429 and 5xx, always with the same Idempotency-Key.
func (d Decision) Fetch(endpoint string, request Request, then any) Decision {
	return d.FetchWithin(endpoint, 0, request, then)
}

// FetchWithin is Fetch with a time-out of its own.
func (d Decision) FetchWithin(endpoint string, timeout time.Duration, request Request, then any) Decision {
	return d.with(abi.EffectFetch, endpoint, request.Body, timeout, &stepDetails{request: request.Method + " " + request.Path, then: then})
}

// StartTimer delivers a command to this actor once, after a delay. It replaces any timer of that name.
func (d Decision) StartTimer(name string, after time.Duration, command any) Decision {
	return d.with(abi.EffectStartTimer, name, command, after, nil)
}

// StartRepeatingTimer is StartTimer, and again at each interval after that.
// Ticks missed while the host was down become one.
func (d Decision) StartRepeatingTimer(name string, after, every time.Duration, command any) Decision {
	return d.with(abi.EffectStartTimer, name, command, after, &stepDetails{every: every})
}

// StartCronTimer is StartTimer at the times of a cron line, such as
// "0 9 * * 1-5", in an IANA time zone (UTC if empty).
func (d Decision) StartCronTimer(name, cron, zone string, command any) Decision {
	return d.with(abi.EffectStartTimer, name, command, 0, &stepDetails{cron: cron, zone: zone})
}

// CancelTimer cancels a timer, even one that is already due.
func (d Decision) CancelTimer(name string) Decision {
	return d.with(abi.EffectCancelTimer, name, nil, 0, nil)
}

// Spawn makes an actor this one's child and tells it first. Each time that the
// child escalates, this actor gets onFailure, which embeds [ChildFailed].
// Either command may be nil.
func (d Decision) Spawn(child Address, first, onFailure any) Decision {
	d = d.with(abi.EffectSpawn, string(child), nil, 0, &stepDetails{then: onFailure})
	if first != nil {
		d = d.Tell(child, first)
	}
	return d
}

// Direct tells a child that has escalated what to do.
func (d Decision) Direct(child Address, directive Directive) Decision {
	return d.with(abi.EffectDirect, string(child), nil, 0, &stepDetails{directive: directive})
}

// Watch delivers then, which embeds [Ended], once when the other actor stops.
func (d Decision) Watch(other Address, then any) Decision {
	return d.with(abi.EffectWatch, string(other), nil, 0, &stepDetails{then: then})
}

// Unwatch undoes Watch.
func (d Decision) Unwatch(other Address) Decision {
	return d.with(abi.EffectUnwatch, string(other), nil, 0, nil)
}

// Stop ends this actor after the turn: its timers are cancelled, its children
// stop and its watchers are told. Its history stays.
func (d Decision) Stop() Decision { return d.with(abi.EffectStop, "", nil, 0, nil) }
