// Package access says who a token stands for, and what they may do.
package access

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Role is a kind of token.
type Role string

// The roles.
const (
	Admin Role = "admin"
	Call  Role = "call"
	Read  Role = "read"
)

// maxListed bounds each list of a scope, which every request searches.
const maxListed = 1000

// Grant is what a token allows. With no list it reaches every actor, and with any only what its lists name.
type Grant struct {
	Role          Role     `json:"role"`
	Types         []string `json:"types,omitzero"`
	IDs           []string `json:"ids,omitzero"`
	Topics        []string `json:"topics,omitzero"`
	Subscriptions []string `json:"subscriptions,omitzero"`
	Endpoints     []string `json:"endpoints,omitzero"` // For check-backs.
	// MaxRate bounds its requests a second, and MaxOpen those under way, on each host. Zero is no bound.
	MaxRate float64 `json:"max_rate,omitzero"`
	MaxOpen int64   `json:"max_open,omitzero"`
}

// Check says what is wrong with a grant, and sorts its lists.
func (g *Grant) Check() error {
	switch g.Role = Role(strings.ToLower(string(g.Role))); {
	case g.Role != Admin && g.Role != Call && g.Role != Read:
		return fmt.Errorf("the role is %.100q, and must be admin, call or read", g.Role)
	case g.Role == Admin && g.Scoped():
		return errors.New("an admin can deploy code that reaches every actor, so an admin token takes no types, ids or other list; use the role call or read")
	case g.Role == Read && g.Endpoints != nil:
		return errors.New("endpoints is for the role call")
	case g.MaxOpen < 0:
		return errors.New("max_open cannot be negative")
	}
	return cmp.Or(catalog.CheckRate(g.MaxRate),
		checkList("types", &g.Types, "type", catalog.CheckName), checkList("ids", &g.IDs, "actor id", catalog.CheckID),
		checkList("topics", &g.Topics, "topic", catalog.CheckName), checkList("subscriptions", &g.Subscriptions, "subscription", catalog.CheckName),
		checkList("endpoints", &g.Endpoints, "endpoint", catalog.CheckName))
}

// decode reads JSON that holds a grant. A null, as from a template that lacked a value, must not pass for a list that was left out.
func decode(text []byte, into any) error {
	var fields map[string]jsontext.Value
	if err := cmp.Or(schema.ReadSettings(text, into), json.Unmarshal(text, &fields)); err != nil {
		return errors.New(schema.Cause(err))
	}
	for _, list := range []string{"types", "ids", "topics", "subscriptions", "endpoints"} {
		if fields[list].Kind() == 'n' {
			return fmt.Errorf("%s is null, and must be a list or be left out", list)
		}
	}
	return nil
}

func checkList(field string, list *[]string, what string, check func(what, name string) error) error {
	if *list != nil && len(*list) == 0 || len(*list) > maxListed { // An empty one must not pass for everything.
		return fmt.Errorf("%s has %d entries, and must have 1 to %d or be left out", field, len(*list), maxListed)
	}
	for _, name := range *list {
		if err := check(what, name); err != nil {
			return fmt.Errorf("%s: %w", field, err)
		}
	}
	slices.Sort(*list)
	*list = slices.Compact(*list)
	return nil
}

func listed(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

// Scoped reports whether it has any list.
func (g *Grant) Scoped() bool {
	return len(g.Types)+len(g.IDs)+len(g.Topics)+len(g.Subscriptions)+len(g.Endpoints) > 0
}

// SeesAll reports whether it may read whatever the cluster holds.
func (g *Grant) SeesAll() bool { return g.Role == Admin || g.Role == Read && !g.Scoped() }

// Is reports whether it has a role, as an admin has all.
func (g *Grant) Is(role Role) bool { return g.Role == role || g.Role == Admin }

// Knows reports whether it reaches any actor of a type.
func (g *Grant) Knows(typ string) bool {
	return listed(g.Types, typ) || g.Types == nil && (g.IDs != nil || !g.Scoped())
}

// HasType reports whether it reaches every actor of a type.
func (g *Grant) HasType(typ string) bool { return g.IDs == nil && g.Knows(typ) }

// HasActor reports whether it reaches an actor.
func (g *Grant) HasActor(a abi.Address) bool {
	return g.Knows(a.Type) && (g.IDs == nil || listed(g.IDs, a.ID))
}

// HasTopic reports whether it reaches a topic.
func (g *Grant) HasTopic(name string) bool { return g.SeesAll() || listed(g.Topics, name) }

// HasSubscription reports whether it reaches a subscription.
func (g *Grant) HasSubscription(name string) bool {
	return g.SeesAll() || listed(g.Subscriptions, name)
}

// HasEndpoint reports whether it may have the host call an endpoint.
func (g *Grant) HasEndpoint(name string) bool { return g.Role == Admin || listed(g.Endpoints, name) }

// HasMailOf reports whether it reaches the messages of an address, which may be a topic's or another of the host's own.
func (g *Grant) HasMailOf(a abi.Address) bool {
	if topic, ok := strings.CutPrefix(a.Type, entry.Topics); ok {
		return g.HasTopic(topic)
	}
	return g.SeesAll() || catalog.CheckName("type", a.Type) == nil && g.HasActor(a)
}
