package actortest

import (
	"fmt"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/canonical"
)

// describe puts an effect in words. Effects are compared by these words, so a
// failure shows exactly what differs.
func describe(e abi.Effect) string {
	message := e.Name + " " + canonical.JSON(e.Data)
	then := ""
	if e.Then != "" {
		then = ", then " + e.Then + " " + canonical.JSON(e.ThenData)
	}
	switch e.Kind {
	case abi.EffectEmit:
		return message
	case abi.EffectTell:
		return fmt.Sprintf("tell %s %s%s", e.To, message, span("after", e.Delay))
	case abi.EffectAsk:
		return fmt.Sprintf("ask %s %s%s%s", e.To, message, span("within", e.Delay), then)
	case abi.EffectStartTimer:
		if e.Cron != "" {
			return fmt.Sprintf("start timer %q: %s at %q in zone %q", e.Key, message, e.Cron, e.Zone)
		}
		return fmt.Sprintf("start timer %q: %s%s%s", e.Key, message, span("after", e.Delay), span("every", e.Every))
	case abi.EffectCancelTimer:
		return fmt.Sprintf("cancel timer %q", e.Key)
	case abi.EffectDeferReply:
		return "defer the reply" + span("for", e.Delay)
	case abi.EffectReply:
		if e.Code != "" {
			return fmt.Sprintf("reject %q with code %s", e.Key, e.Code)
		}
		return fmt.Sprintf("reply to %q with %s", e.Key, canonical.JSON(e.Data))
	case abi.EffectSpawn:
		return fmt.Sprintf("spawn %s%s", e.To, then)
	case abi.EffectDirect:
		names := map[abi.Directive]string{abi.Restart: "restart", abi.Resume: "resume", abi.Stop: "stop", abi.Escalate: "escalate"}
		return fmt.Sprintf("direct %s to %s", e.To, names[e.Directive])
	case abi.EffectWatch:
		return fmt.Sprintf("watch %s%s", e.To, then)
	case abi.EffectUnwatch:
		return fmt.Sprintf("unwatch %s", e.To)
	case abi.EffectStop:
		return "stop"
	case abi.EffectPublish:
		return fmt.Sprintf("publish %s with key %q%s", message, e.Key, span("after", e.Delay))
	case abi.EffectFetch:
		if len(e.Data) == 0 {
			message = e.Name // No body is not the body {}.
		}
		return fmt.Sprintf("fetch %s %s%s%s", e.Key, message, span("within", e.Delay), then)
	}
	return fmt.Sprintf("%+v", e)
}

func span(preposition string, millis int64) string {
	if millis == 0 {
		return ""
	}
	return fmt.Sprintf(" %s %s", preposition, time.Duration(millis)*time.Millisecond)
}

func verdict(res abi.Result) string {
	switch res.Status {
	case abi.StatusRejected:
		return fmt.Sprintf("was rejected with code %s: %s", res.Code, res.Detail)
	case abi.StatusInvalid:
		return "is invalid: " + res.Detail
	case abi.StatusPanicked:
		return "failed: " + res.Detail
	case abi.StatusStashed:
		return "was stashed" + span("for", res.Expiry)
	}
	return "was accepted"
}

func list(lines []string) string {
	if len(lines) == 0 {
		return "none"
	}
	return strings.Join(lines, "\n      ")
}
