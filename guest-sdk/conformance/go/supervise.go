package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

type (
	// Spawn makes a child of this actor's type.
	Spawn struct{ ID string }
	// ChildFailed appends {"child_failed":ID} and leaves the child stopped.
	ChildFailed struct{ actor.ChildFailed }
	// Direct tells a child to "restart", "resume", "stop" or "escalate".
	Direct struct{ ID, Directive string }
	// Watch watches any actor.
	Watch struct{ Type, ID string }
	// Unwatch undoes Watch.
	Unwatch Watch
	// Ended appends {"ended":ID}.
	Ended struct{ actor.Ended }
	// Stop stops this actor.
	Stop struct{}
)

var directives = map[string]actor.Directive{
	"restart": actor.Restart, "resume": actor.Resume, "stop": actor.Stop, "escalate": actor.Escalate,
}

func (p Probe) spawn(ctx *actor.Context, c Spawn) actor.Decision {
	return p.accept().Spawn(sibling(ctx, c.ID), nil, ChildFailed{})
}

func (p Probe) childFailed(c ChildFailed) actor.Decision {
	return p.record(struct{ ChildFailed string }{c.Child.ID()})
}

func (p Probe) direct(ctx *actor.Context, c Direct) actor.Decision {
	directive, ok := directives[c.Directive]
	if !ok {
		return actor.Reject("unknown_directive", "the directive must be restart, resume, stop or escalate")
	}
	return p.accept().Direct(sibling(ctx, c.ID), directive)
}

func (p Probe) watch(c Watch) actor.Decision {
	return p.accept().Watch(actor.At(c.Type, c.ID), Ended{})
}

func (p Probe) unwatch(c Unwatch) actor.Decision { return p.accept().Unwatch(actor.At(c.Type, c.ID)) }

func (p Probe) ended(c Ended) actor.Decision { return p.record(struct{ Ended string }{c.Actor.ID()}) }

func (p Probe) stop(Stop) actor.Decision { return p.accept().Stop() }
