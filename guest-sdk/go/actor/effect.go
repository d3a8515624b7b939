package actor

import (
	"reflect"
	"time"

	"github.com/wasmactor/wasmactor/abi"
)

// writeDecision is the end of Guest.do for a command.
func (g *Guest) writeDecision(h *handler, d Decision) *abi.Result {
	steps := g.steps[:0]
	reply, answers, effects := d.reply, 0, 0
	if reply != nil {
		answers++
	}
	if d.event != nil {
		effects++
	}
	for s := d.last; s != nil; s = s.prev {
		switch s.kind {
		case stepReject, stepStash:
			return refusal(s, d)
		case stepReply: // A second one, or nil.
			answers++
			continue
		case abi.EffectDeferReply:
			answers++
		}
		steps = append(steps, s)
	}
	g.steps, effects = steps, effects+len(steps)
	switch {
	case answers > 1:
		panic(misuse("a decision may have one Reply or one DeferReply, and this has more; remove the others"))
	case effects > abi.MaxEffects:
		panic(misuse((&abi.TooManyEffectsError{Count: uint32(effects)}).Error()))
	case reply != nil && h.reply != nil && reflect.TypeOf(reply) != h.reply:
		panic(misuse("the reply is a " + reflect.TypeOf(reply).String() + ", but Replies declares " + h.reply.String() + "; change one"))
	}
	b := beginFrame(g.out[:0], uint8(abi.StatusOK))
	if reply == nil {
		b = appendU32(b, 0)
	} else {
		b = g.appendJSON(b, reply, "the reply")
	}
	b = appendU32(b, uint32(effects))
	if d.event != nil {
		start := len(b) + frameHeader
		b = patchLength(g.appendOwn(beginFrame(b, uint8(abi.EffectEmit)), d.event, &g.behaviour.events, abi.NoticeNone), start)
	}
	for i := len(steps) - 1; i >= 0; i-- {
		start := len(b) + frameHeader
		b = patchLength(g.appendEffect(beginFrame(b, uint8(steps[i].kind)), steps[i]), start)
		steps[i] = nil
	}
	g.out = b
	return nil
}

func refusal(s *step, d Decision) *abi.Result {
	switch {
	case s != d.last || d.reply != nil:
		panic(misuse("Reject and Stash change nothing, so nothing can be chained to them; start from Emit or Accept instead"))
	case s.kind == stepStash && s.delay <= 0:
		panic(misuse("a stash has no expiry; give it a positive one"))
	case s.kind == stepStash:
		return &abi.Result{Status: abi.StatusStashed, Expiry: millis(s.delay)}
	}
	return &abi.Result{Status: abi.StatusRejected, Code: rejectionCode(s.more), Detail: s.more.detail}
}

func rejectionCode(m *stepDetails) string {
	if m.code == "" {
		panic(misuse(`a rejection has no code; give it one that callers can rely on, such as "not_paid"`))
	}
	return m.code
}

// appendEffect appends the fields of s's effect, as abi.AppendResult would.
func (g *Guest) appendEffect(b []byte, s *step) []byte {
	switch s.kind {
	case abi.EffectEmit:
		return g.appendOwn(b, s.message, &g.behaviour.events, abi.NoticeNone)
	case abi.EffectTell:
		return g.appendSend(b, s)
	case abi.EffectAsk:
		return g.appendOwn(g.appendSend(b, s), s.more.then, &g.behaviour.commands, abi.NoticeAnswer)
	case abi.EffectStartTimer:
		b = g.appendOwn(appendText(b, s.text), s.message, &g.behaviour.commands, abi.NoticeNone)
		b = appendI64(b, millis(s.delay))
		if s.more == nil {
			return appendI64(appendI64(b, 0), 0) // No interval, cron line or zone.
		}
		if s.more.every <= 0 && s.more.cron == "" {
			panic(misuse("timer " + quote(s.text) + " would never repeat; give it a positive interval or a cron line"))
		}
		return appendText(appendText(appendI64(b, millis(s.more.every)), s.more.cron), s.more.zone)
	case abi.EffectCancelTimer:
		return appendText(b, s.text)
	case abi.EffectDeferReply:
		return appendI64(b, millis(s.delay))
	case abi.EffectReply:
		b = appendText(b, s.text)
		if s.more != nil {
			return appendText(appendText(appendU32(b, 0), rejectionCode(s.more)), s.more.detail)
		}
		if s.message == nil {
			return appendI64(appendU32(b, 0), 0)
		}
		return appendI64(g.appendJSON(b, s.message, "the reply"), 0) // No code or detail.
	case abi.EffectSpawn:
		if b = appendAddress(b, s.text); s.more.then == nil {
			return appendI64(b, 0) // No command or body.
		}
		return g.appendOwn(b, s.more.then, &g.behaviour.commands, abi.NoticeChildFailed)
	case abi.EffectDirect:
		if directiveName(s.more.directive) == "" {
			panic(misuse(directiveProblem))
		}
		return append(appendAddress(b, s.text), uint8(s.more.directive))
	case abi.EffectWatch:
		return g.appendOwn(appendAddress(b, s.text), s.more.then, &g.behaviour.commands, abi.NoticeEnded)
	case abi.EffectUnwatch:
		return appendAddress(b, s.text)
	case abi.EffectPublish:
		b = g.appendJSON(appendText(b, s.text), s.message, "the published value")
		return appendI64(appendText(b, s.more.key), millis(s.delay))
	case abi.EffectFetch:
		return g.appendOwn(g.appendRequest(b, s), s.more.then, &g.behaviour.commands, abi.NoticeAnswer)
	}
	return b
}

func (g *Guest) appendRequest(b []byte, s *step) []byte {
	if b = appendText(appendText(b, s.text), s.more.request); s.message == nil {
		b = appendU32(b, 0)
	} else {
		b = g.appendJSON(b, s.message, "the request's body")
	}
	return appendI64(b, millis(s.delay))
}

func (g *Guest) appendSend(b []byte, s *step) []byte {
	name, body, err := g.encoder.Split(s.message)
	if err != nil {
		panic(misuse("cannot send to " + s.text + ": " + err.Error()))
	}
	b = g.appendJSON(appendText(appendAddress(b, s.text), name), body, name)
	return appendI64(b, millis(s.delay))
}

// appendOwn appends a message that will come back to this behaviour, once sure that it has the handler.
func (g *Guest) appendOwn(b []byte, message any, t *table, notice abi.NoticeKind) []byte {
	name, body, err := g.encoder.Split(message)
	if err != nil {
		panic(misuse("cannot encode the " + t.noun + ": " + err.Error()))
	}
	switch h := t.find(name); {
	case h == nil && t == &g.behaviour.events:
		panic(misuse("event " + quote(name) + " is emitted but never applied; add an actor.Apply for it to actor.Define"))
	case h == nil:
		panic(misuse("command " + quote(name) + " would come back to no handler; add an actor.Decide for it to actor.Define"))
	case h.notice != notice && notice == abi.NoticeNone:
		panic(misuse("command " + quote(name) + " embeds " + callbackTypes[h.notice] + ", so a timer cannot deliver it; use another command"))
	case h.notice != notice:
		panic(misuse("command " + quote(name) + " must embed " + callbackTypes[notice] + " to be this effect's callback"))
	}
	return g.appendJSON(appendText(b, name), body, name)
}

func appendAddress(b []byte, address string) []byte {
	if !Address(address).Valid() {
		panic(misuse(quote(address) + ` is not an address; use "type/id", with an id of 1 to 512 bytes`))
	}
	a := Address(address).split()
	return appendText(appendText(b, a.Type), a.ID)
}

// millis rounds up, so that a short wait is neither early nor taken for the default.
func millis(d time.Duration) int64 {
	if d <= 0 {
		return 0
	}
	return int64((d-1)/time.Millisecond) + 1
}
