package abi

import "strconv"

// MaxEffects bounds one turn's events and other effects together. They commit
// as one, while the partition does nothing else.
const MaxEffects = 10_000

// TooManyEffectsError reports a turn over [MaxEffects].
type TooManyEffectsError struct{ Count uint32 }

func (e *TooManyEffectsError) Error() string {
	return "the turn has " + strconv.FormatUint(uint64(e.Count), 10) + " events and effects, and at most " +
		strconv.Itoa(MaxEffects) + " are allowed; spread the work over several commands"
}

// EffectKind is one of the things that a turn can cause.
type EffectKind uint8

// The effects, each with the fields of [Effect] that it uses, in wire order.
const (
	// EffectEmit stores an event: Name, Data.
	EffectEmit EffectKind = iota + 1
	// EffectTell sends a command, after Delay if that is positive: To, Name, Data, Delay.
	EffectTell
	// EffectAsk sends a command, and delivers Then with its answer, or with a
	// time-out after Delay (0 for the default): To, Name, Data, Delay, Then, ThenData.
	EffectAsk
	// EffectStartTimer replaces the timer Key. It delivers the command after
	// Delay and then each Every, or at the times of Cron in Zone (UTC if empty):
	// Key, Name, Data, Delay, Every, Cron, Zone.
	EffectStartTimer
	// EffectCancelTimer cancels a timer, even one that is already due: Key.
	EffectCancelTimer
	// EffectDeferReply leaves this message unanswered until an EffectReply
	// names it, for at most Delay (0 for the default): Delay.
	EffectDeferReply
	// EffectReply answers the deferred message whose id is Key, with Data or,
	// if Code is not empty, a rejection: Key, Data, Code, Detail.
	EffectReply
	// EffectSpawn makes To a child. Then, unless empty, is delivered each time
	// that the child escalates: To, Then, ThenData.
	EffectSpawn
	// EffectDirect tells a child what to do: To, Directive.
	EffectDirect
	// EffectWatch delivers Then once, when To stops: To, Then, ThenData.
	EffectWatch
	// EffectUnwatch undoes EffectWatch: To.
	EffectUnwatch
	// EffectStop stops this actor and its children after the turn.
	EffectStop
	// EffectPublish adds Data to the topic Name under Key, which may be empty,
	// after Delay if that is positive: Name, Data, Key, Delay.
	EffectPublish
	// EffectFetch sends the request Name, such as "POST /charges", to the endpoint
	// Key, with Data as its body unless that is empty. It delivers Then as
	// EffectAsk does: Key, Name, Data, Delay, Then, ThenData.
	EffectFetch
)

// Directive is what happens to an actor whose message has failed.
type Directive uint8

// The directives.
const (
	Restart  Directive = iota + 1 // Try the message again.
	Resume                        // Make it a dead letter and go on.
	Stop                          // Stop, keeping the mail.
	Escalate                      // Stop, and let the parent choose.
)

// Effect is something that a turn causes. None of it happens before the turn commits.
type Effect struct {
	Kind         EffectKind
	Directive    Directive
	To           Address
	Key          string
	Name         string
	Data         []byte
	Then         string // A command for this actor.
	ThenData     []byte
	Delay, Every int64 // Milliseconds.
	Cron, Zone   string
	Code, Detail string
}

func appendEffect(b []byte, e *Effect) []byte {
	b, start := beginFrame(b, uint8(e.Kind))
	switch e.Kind {
	case EffectEmit:
		b = appendNamed(b, e.Name, e.Data)
	case EffectTell:
		b = appendI64(appendNamed(appendAddress(b, e.To), e.Name, e.Data), e.Delay)
	case EffectAsk:
		b = appendI64(appendNamed(appendAddress(b, e.To), e.Name, e.Data), e.Delay)
		b = appendNamed(b, e.Then, e.ThenData)
	case EffectStartTimer:
		b = appendI64(appendI64(appendNamed(appendBytes(b, e.Key), e.Name, e.Data), e.Delay), e.Every)
		b = appendBytes(appendBytes(b, e.Cron), e.Zone)
	case EffectCancelTimer:
		b = appendBytes(b, e.Key)
	case EffectDeferReply:
		b = appendI64(b, e.Delay)
	case EffectReply:
		b = appendBytes(appendBytes(appendNamed(b, e.Key, e.Data), e.Code), e.Detail)
	case EffectSpawn, EffectWatch:
		b = appendNamed(appendAddress(b, e.To), e.Then, e.ThenData)
	case EffectDirect:
		b = append(appendAddress(b, e.To), uint8(e.Directive))
	case EffectUnwatch:
		b = appendAddress(b, e.To)
	case EffectStop:
	case EffectPublish:
		b = appendI64(appendBytes(appendNamed(b, e.Name, e.Data), e.Key), e.Delay)
	case EffectFetch:
		b = appendI64(appendNamed(appendBytes(b, e.Key), e.Name, e.Data), e.Delay)
		b = appendNamed(b, e.Then, e.ThenData)
	}
	return endFrame(b, start)
}

func appendNamed(b []byte, name string, data []byte) []byte {
	return appendBytes(appendBytes(b, name), data)
}

func readEffect(r *reader, e *Effect) error {
	kind, f := r.frame()
	switch e.Kind = EffectKind(kind); e.Kind {
	case EffectEmit:
		e.Name, e.Data = f.text(), f.bytes()
	case EffectTell:
		e.To, e.Name, e.Data, e.Delay = f.address(), f.text(), f.bytes(), f.i64()
	case EffectAsk:
		e.To, e.Name, e.Data, e.Delay = f.address(), f.text(), f.bytes(), f.i64()
		e.Then, e.ThenData = f.text(), f.bytes()
	case EffectStartTimer:
		e.Key, e.Name, e.Data, e.Delay, e.Every = f.text(), f.text(), f.bytes(), f.i64(), f.i64()
		e.Cron, e.Zone = f.text(), f.text()
	case EffectCancelTimer:
		e.Key = f.text()
	case EffectDeferReply:
		e.Delay = f.i64()
	case EffectReply:
		e.Key, e.Data, e.Code, e.Detail = f.text(), f.bytes(), f.text(), f.text()
	case EffectSpawn, EffectWatch:
		e.To, e.Then, e.ThenData = f.address(), f.text(), f.bytes()
	case EffectDirect:
		e.To, e.Directive = f.address(), Directive(f.u8())
	case EffectUnwatch:
		e.To = f.address()
	case EffectStop:
	case EffectPublish:
		e.Name, e.Data, e.Key, e.Delay = f.text(), f.bytes(), f.text(), f.i64()
	case EffectFetch:
		e.Key, e.Name, e.Data, e.Delay = f.text(), f.text(), f.bytes(), f.i64()
		e.Then, e.ThenData = f.text(), f.bytes()
	default:
		return ErrMalformed
	}
	return f.err()
}
