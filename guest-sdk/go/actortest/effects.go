package actortest

import (
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

// Told expects [actor.Decision.Tell]. Like every expectation of an effect, it
// uses that effect up, and ignores their order.
func (o *Outcome) Told(to actor.Address, command any) *Outcome {
	o.t.Helper()
	return o.ToldAfter(to, 0, command)
}

// ToldAfter expects [actor.Decision.TellAfter].
func (o *Outcome) ToldAfter(to actor.Address, delay time.Duration, command any) *Outcome {
	o.t.Helper()
	return o.expect(o.carrying(abi.Effect{Kind: abi.EffectTell, To: address(to), Delay: millis(delay)}, command))
}

// Asked expects [actor.Decision.Ask].
func (o *Outcome) Asked(to actor.Address, command, then any) *Outcome {
	o.t.Helper()
	return o.AskedWithin(to, 0, command, then)
}

// AskedWithin expects [actor.Decision.AskWithin].
func (o *Outcome) AskedWithin(to actor.Address, timeout time.Duration, command, then any) *Outcome {
	o.t.Helper()
	e := o.carrying(abi.Effect{Kind: abi.EffectAsk, To: address(to), Delay: millis(timeout)}, command)
	return o.expect(o.followedBy(e, then))
}

// Published expects [actor.Decision.Publish].
func (o *Outcome) Published(topic, key string, value any) *Outcome {
	o.t.Helper()
	return o.PublishedAfter(topic, key, 0, value)
}

// PublishedAfter expects [actor.Decision.PublishAfter].
func (o *Outcome) PublishedAfter(topic, key string, delay time.Duration, value any) *Outcome {
	o.t.Helper()
	return o.expect(abi.Effect{Kind: abi.EffectPublish, Name: topic, Key: key, Data: o.json(value), Delay: millis(delay)})
}

// Fetched expects [actor.Decision.Fetch].
func (o *Outcome) Fetched(endpoint string, request actor.Request, then any) *Outcome {
	o.t.Helper()
	return o.FetchedWithin(endpoint, 0, request, then)
}

// FetchedWithin expects [actor.Decision.FetchWithin].
func (o *Outcome) FetchedWithin(endpoint string, timeout time.Duration, request actor.Request, then any) *Outcome {
	o.t.Helper()
	e := abi.Effect{Kind: abi.EffectFetch, Key: endpoint, Name: request.Method + " " + request.Path, Delay: millis(timeout)}
	if request.Body != nil {
		e.Data = o.json(request.Body)
	}
	return o.expect(o.followedBy(e, then))
}

// StartedTimer expects [actor.Decision.StartTimer].
func (o *Outcome) StartedTimer(name string, after time.Duration, command any) *Outcome {
	o.t.Helper()
	return o.StartedRepeatingTimer(name, after, 0, command)
}

// StartedRepeatingTimer expects [actor.Decision.StartRepeatingTimer].
func (o *Outcome) StartedRepeatingTimer(name string, after, every time.Duration, command any) *Outcome {
	o.t.Helper()
	return o.expect(o.carrying(abi.Effect{Kind: abi.EffectStartTimer, Key: name, Delay: millis(after), Every: millis(every)}, command))
}

// StartedCronTimer expects [actor.Decision.StartCronTimer].
func (o *Outcome) StartedCronTimer(name, cron, zone string, command any) *Outcome {
	o.t.Helper()
	return o.expect(o.carrying(abi.Effect{Kind: abi.EffectStartTimer, Key: name, Cron: cron, Zone: zone}, command))
}

// CancelledTimer expects [actor.Decision.CancelTimer].
func (o *Outcome) CancelledTimer(name string) *Outcome {
	o.t.Helper()
	return o.expect(abi.Effect{Kind: abi.EffectCancelTimer, Key: name})
}

// DeferredReply expects [actor.Decision.DeferReply].
func (o *Outcome) DeferredReply(limit time.Duration) *Outcome {
	o.t.Helper()
	return o.expect(abi.Effect{Kind: abi.EffectDeferReply, Delay: millis(limit)})
}

// RepliedTo expects [actor.Decision.ReplyTo].
func (o *Outcome) RepliedTo(messageID string, value any) *Outcome {
	o.t.Helper()
	e := abi.Effect{Kind: abi.EffectReply, Key: messageID}
	if value != nil {
		e.Data = o.json(value)
	}
	return o.expect(e)
}

// RejectedTo expects [actor.Decision.RejectTo], with any message.
func (o *Outcome) RejectedTo(messageID, code string) *Outcome {
	o.t.Helper()
	return o.expect(abi.Effect{Kind: abi.EffectReply, Key: messageID, Code: code})
}

// Spawned expects [actor.Decision.Spawn].
func (o *Outcome) Spawned(child actor.Address, first, onFailure any) *Outcome {
	o.t.Helper()
	o.expect(o.followedBy(abi.Effect{Kind: abi.EffectSpawn, To: address(child)}, onFailure))
	if first != nil {
		o.Told(child, first)
	}
	return o
}

// Directed expects [actor.Decision.Direct].
func (o *Outcome) Directed(child actor.Address, directive actor.Directive) *Outcome {
	o.t.Helper()
	return o.expect(abi.Effect{Kind: abi.EffectDirect, To: address(child), Directive: directive})
}

// Watched expects [actor.Decision.Watch].
func (o *Outcome) Watched(other actor.Address, then any) *Outcome {
	o.t.Helper()
	return o.expect(o.followedBy(abi.Effect{Kind: abi.EffectWatch, To: address(other)}, then))
}

// Unwatched expects [actor.Decision.Unwatch].
func (o *Outcome) Unwatched(other actor.Address) *Outcome {
	o.t.Helper()
	return o.expect(abi.Effect{Kind: abi.EffectUnwatch, To: address(other)})
}

// Stopped expects [actor.Decision.Stop].
func (o *Outcome) Stopped() *Outcome {
	o.t.Helper()
	return o.expect(abi.Effect{Kind: abi.EffectStop})
}

// NothingElse expects no effects besides events and those already expected.
func (o *Outcome) NothingElse() *Outcome {
	o.t.Helper()
	o.accepted()
	var rest []string
	for i, e := range o.effects {
		if !slices.Contains(o.matched, i) {
			rest = append(rest, e)
		}
	}
	if rest != nil {
		o.t.Errorf("%s had other effects\n got: %s", o.command, list(rest))
	}
	return o
}

func (o *Outcome) expect(effect abi.Effect) *Outcome {
	o.t.Helper()
	o.accepted()
	want := describe(effect)
	for i, got := range o.effects {
		if got == want && !slices.Contains(o.matched, i) {
			o.matched = append(o.matched, i)
			return o
		}
	}
	o.t.Errorf("%s lacks an effect\n got: %s\nwant: %s", o.command, list(o.effects), want)
	return o
}

func (o *Outcome) carrying(e abi.Effect, message any) abi.Effect {
	o.t.Helper()
	e.Name, e.Data = o.message(message)
	return e
}

func (o *Outcome) followedBy(e abi.Effect, then any) abi.Effect {
	o.t.Helper()
	if then != nil {
		e.Then, e.ThenData = o.message(then)
	}
	return e
}

// millis rounds as the SDK does.
func millis(d time.Duration) int64 {
	if d <= 0 {
		return 0
	}
	return (d - 1).Milliseconds() + 1
}
