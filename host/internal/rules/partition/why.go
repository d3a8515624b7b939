package partition

import (
	"fmt"
	"strings"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// condition is one word for what an actor is doing.
func (p *Partition) condition(typ string, a *state.Actor) string {
	switch head := p.state.Head(a); {
	case a.Life != entry.Running:
		return "stopped"
	case head == nil:
		return "idle"
	case p.catalog.Types[typ] == nil:
		return "undeployed"
	case head.Attempts > 0:
		return "retrying"
	}
	return "busy"
}

// Mailbox says what an actor waits for, and what to do about it.
func (p *Partition) Mailbox(actor abi.Address) view.Mailbox {
	a := p.state.Actor(actor)
	if a == nil {
		return view.Mailbox{Status: "idle", Explanation: "Its mailbox is empty, and nothing is stored for it.", Advice: "If it should exist, check its id."}
	}
	v := view.Mailbox{Status: p.condition(actor.Type, a), Depth: a.Mailbox.Count, Stashed: a.Stash.Count}
	if a.Parent != nil {
		v.Parent = view.Address(a.Parent.Actor)
	}
	head := p.state.Head(a)
	if head != nil {
		v.Head = new(show(head))
	}
	switch waiting := count(v.Depth, "message"); {
	case a.Life == entry.Escalated:
		v.Explanation = fmt.Sprintf("It escalated a failure, and waits for its parent %s to choose what to do. The cause: %s", a.Parent.Actor, a.Text)
		v.Advice = "See why the parent has not chosen. Or choose for it: resume this actor, or skip its message."
	case a.Life == entry.Stopped && a.Reason == reasonParentStopped:
		v.Explanation = fmt.Sprintf("It is stopped, with %s waiting, because %s.", waiting, a.Text)
		v.Advice = "Resume the parent, which resumes its children."
	case a.Life == entry.Stopped && (head == nil || head.Attempts == 0):
		v.Explanation = fmt.Sprintf("It is stopped, with %s waiting: %s.", waiting, a.Text)
		v.Advice = "Resume it if it should take mail again."
	case a.Life == entry.Stopped:
		v.Explanation = fmt.Sprintf("It is stopped, with %s waiting, because %q failed: %s", waiting, head.Command, head.Outcome.Detail)
		v.Advice = "Deploy a fix and resume it, or skip the message to make it a dead letter."
	case v.Status == "undeployed":
		v.Explanation = fmt.Sprintf("It has %s, but the type %q is not deployed.", waiting, actor.Type)
		v.Advice = "Deploy the type, and the mail is handled in order."
	case v.Status == "retrying":
		v.Explanation = fmt.Sprintf("Its first message, %q, has failed %s and is tried again at %s, with %s behind it. The cause: %s",
			head.Command, count(uint64(head.Attempts), "time"), schedule.FormatTime(max(head.Due, p.now)), count(v.Depth-1, "message"), head.Outcome.Detail)
		v.Advice = "Deploy a fix, which retries at once; resume it to retry now; or skip the message to make it a dead letter."
	case v.Status == "busy":
		v.Explanation = fmt.Sprintf("It is working through %s.", waiting)
	default:
		v.Explanation = "Its mailbox is empty." + p.expecting(a)
		if a.Owed > 0 {
			v.Explanation += fmt.Sprintf(" It has put off its reply to %s, which a later turn must give.", count(a.Owed, "message"))
		}
	}
	return v
}

// expecting names what will wake an idle actor.
func (p *Partition) expecting(a *state.Actor) string {
	const mostNamed = 5
	var things []string
	if a.Stash.Count > 0 {
		things = append(things, fmt.Sprintf("its next event, before it takes %s", count(a.Stash.Count, "stashed message")))
	}
	named := 0
	p.state.Names(a, "", "", func(m *state.Message) bool {
		switch due := schedule.FormatTime(m.Due); {
		case m.Timer != nil:
			things = append(things, fmt.Sprintf("its timer %q at %s", strings.TrimPrefix(m.Name, timerPrefix), due))
		case m.Place == entry.Awaiting:
			things = append(things, fmt.Sprintf("%s to stop", m.Sender))
		default:
			things = append(things, fmt.Sprintf("an answer from %s, until %s", m.Sender, due))
		}
		named++
		return named < mostNamed
	})
	if a.Names > mostNamed {
		things = append(things, fmt.Sprintf("%d more", a.Names-mostNamed))
	}
	if len(things) == 0 {
		return " It waits for nothing but its next message."
	}
	return " It waits for " + strings.Join(things, "; ") + "."
}

func count(n uint64, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", n, thing)
}
