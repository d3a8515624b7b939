package httpapi

import (
	"cmp"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// audience is whose tokens a route takes, besides admins': which roles, and what in the path must be in their scope.
type audience struct {
	call, read bool
	has        func(*call) bool
	open       bool // It needs no token.
	// metered says that the handler counts the request against the token's rate, as so many commands.
	metered bool
}

var (
	admins = audience{}
	anyone = audience{open: true}
	// The handlers of these keep to the token's scope themselves.
	holders       = audience{call: true, read: true}
	callers       = audience{call: true}
	senders       = audience{call: true, metered: true}
	scopedReaders = audience{read: true}

	readers             = audience{read: true, has: func(c *call) bool { return c.caller.SeesAll() }}
	typeReaders         = audience{read: true, has: (*call).hasType}
	typeUsers           = audience{call: true, read: true, has: (*call).hasType}
	actorReaders        = audience{read: true, has: (*call).hasActor}
	actorUsers          = audience{call: true, read: true, has: (*call).hasActor}
	actorSenders        = audience{call: true, has: (*call).hasActor, metered: true}
	topicReaders        = audience{read: true, has: (*call).hasTopic}
	topicUsers          = audience{call: true, read: true, has: (*call).hasTopic}
	topicSenders        = audience{call: true, has: (*call).hasTopic, metered: true}
	subscriptionUsers   = audience{call: true, read: true, has: (*call).hasSubscription}
	subscriptionCallers = audience{call: true, has: (*call).hasSubscription}
)

func (c *call) hasType() bool         { return c.caller.HasType(c.args[0]) }
func (c *call) hasActor() bool        { return c.caller.HasActor(c.actor()) }
func (c *call) hasTopic() bool        { return c.caller.HasTopic(c.args[0]) }
func (c *call) hasSubscription() bool { return c.caller.HasSubscription(c.args[0]) }

func (a *audience) adminsOnly() bool { return !a.call && !a.read && !a.open }

// admit comes before anything is looked up, so that a refusal tells nothing of what exists.
func (a *audience) admit(c *call) *problem.Problem {
	role := c.caller.Role
	inRole := a.call && role == access.Call || a.read && role == access.Read
	switch allowed := role == access.Admin || inRole && (a.has == nil || a.has(c)); {
	case !allowed:
		return cmp.Or(c.caller.Spend(1), c.forbidden())
	case a.metered:
		return c.caller.Spend(0)
	}
	return c.caller.Spend(1)
}

func (c *call) forbidden() *problem.Problem {
	return c.caller.Forbidden("%s %.300q", c.Method(), c.URI().PathOriginal())
}
