package access

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// Token describes one, without its secret.
type Token struct {
	ID   string `json:"id,omitzero"` // Only one that was made through the API has it.
	Name string `json:"name"`
	Grant
	Created time.Time `json:"created,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
}

// Expired reports whether its time is over.
func (t *Token) Expired(now time.Time) bool { return !t.Expires.IsZero() && !now.Before(t.Expires) }

// Caller is a token in use on this host. It is safe for concurrent use.
type Caller struct {
	Token
	*Usage
	now     func() time.Time
	revoked context.Context
	revoke  context.CancelFunc
}

// NewCaller takes a token whose grant has been checked.
func NewCaller(t Token) *Caller {
	c := &Caller{Token: t, now: time.Now, Usage: &Usage{meter: newMeter(t.MaxRate)}}
	c.revoked, c.revoke = context.WithCancel(context.Background())
	return c
}

// HostAdmin is whoever has a host's own token. A standalone host has no name.
func HostAdmin(host string) *Caller {
	if host != "" {
		host = "@" + host
	}
	return NewCaller(Token{Name: "admin" + host, Grant: Grant{Role: Admin}})
}

// Unauthorized is the 401 with a cause.
func Unauthorized(format string, args ...any) *problem.Problem {
	return problem.New(http.StatusUnauthorized, "unauthorized", format, args...)
}

// Ended says why the token no longer holds, or returns nil.
func (c *Caller) Ended() *problem.Problem {
	switch {
	case c.revoked.Err() != nil:
		return Unauthorized("the token %q no longer holds, since it was revoked or replaced; connect with a current one", c.Name)
	case !c.Expires.IsZero() && c.Expired(c.now()):
		return Unauthorized("the token %q expired at %s; get a new one", c.Name, c.Expires.UTC().Format(time.RFC3339))
	}
	return nil
}

// AfterEnd calls f, perhaps twice, once the token is revoked or has expired.
func (c *Caller) AfterEnd(f func()) (cancel func()) {
	stop := context.AfterFunc(c.revoked, f)
	if c.Expires.IsZero() {
		return func() { stop() }
	}
	expiry := time.AfterFunc(c.Expires.Sub(c.now())+time.Millisecond, f)
	return func() { stop(); expiry.Stop() }
}

// Forbidden is the 403 for something that the caller may not do, such as "read order/42".
func (c *Caller) Forbidden(format string, args ...any) *problem.Problem {
	return problem.New(problem.Forbidden, "forbidden", "the token %q, whose role is %s, may not %s; GET /v1/whoami shows its scope, and an admin can make another",
		c.Name, c.Role, fmt.Sprintf(format, args...))
}

// MaySend checks a command, or a message for a topic, with all that it would have the host do.
func (c *Caller) MaySend(command *intake.Command) *problem.Problem {
	if c.Role == Admin {
		return nil
	}
	switch check := command.Prepare; {
	case c.Role != Call || command.Topic && !c.HasMailOf(command.To) || !command.Topic && !c.HasActor(command.To):
		return c.Forbidden("send to %.200q", command.To)
	case check != nil && check.Endpoint != "" && !c.HasEndpoint(check.Endpoint):
		return c.Forbidden("check back with the endpoint %.200q", check.Endpoint)
	case check != nil && check.Actor.Type != "" && !c.HasActor(check.Actor):
		return c.Forbidden("check back with %.200q", check.Actor)
	}
	return nil
}
