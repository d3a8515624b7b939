package service

import (
	"cmp"
	"context"
	"crypto/subtle"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// Verifier tells callers by their tokens, the same on every port.
type Verifier struct {
	owner   *access.Caller // Has the host's own token, which holds for as long as the host runs.
	service Service
	token   []byte
	issuer  *access.Issuer
}

// NewVerifier takes the host's own token; with none, everybody is its owner. The issuer may be nil.
func (s Service) NewVerifier(token string, issuer *access.Issuer) *Verifier {
	return &Verifier{owner: access.HostAdmin(s.Member()), service: s, token: []byte(token), issuer: issuer}
}

// Identify returns whose a token is, if it holds.
func (v *Verifier) Identify(ctx context.Context, token []byte) (caller *access.Caller, p *problem.Problem) {
	if len(v.token) == 0 || subtle.ConstantTimeCompare(token, v.token) == 1 {
		return v.owner, nil
	}
	if access.Issued(token) {
		p = v.service.ConfirmTokens(ctx)
	}
	switch caller = v.service.Tokens.Find(token); {
	case p != nil:
	case caller != nil:
	case v.issuer != nil && access.IsJWT(token):
		caller, p = v.issuer.Find(ctx, token)
	case len(token) > 0 && !v.service.KnowsTokens():
		p = problem.New(problem.Unavailable, "unavailable", "the host has not joined its cluster yet, so it knows no token but its own; its log says why")
	case len(token) > 0:
		p = access.Unauthorized("the token is not one that holds here: it is mistyped, revoked, expired or another cluster's; an admin can make one with `wasmactord tokens create`")
	default:
		p = access.Unauthorized("the request has no valid token; send the header Authorization: Bearer TOKEN, " +
			"with one from `wasmactord tokens create`, the host's WASMACTOR_ADMIN_TOKEN or the admin.token in its data directory")
	}
	if p == nil {
		p = caller.Ended()
	}
	if p != nil {
		return nil, p
	}
	return caller, nil
}

// Holds checks a caller again, for what lasts longer than a request.
func (s Service) Holds(ctx context.Context, caller *access.Caller) *problem.Problem {
	if caller.ID != "" {
		if p := s.ConfirmTokens(ctx); p != nil {
			return p
		}
	}
	return caller.Ended()
}

// Admit checks a command from outside against its caller's scope and rate, and its type's rate.
func (s Service) Admit(caller *access.Caller, c *intake.Command) *problem.Problem {
	if p := cmp.Or(caller.Spend(1), caller.MaySend(c)); p != nil {
		return p
	}
	if known := s.KnownCatalog(); known != nil {
		if t := known.Types[c.To.Type]; t != nil {
			p := s.rates.Spend(t.Name, t.Settings.MaxRate)
			if p != nil {
				s.Engine.Metrics.Types.Of(t.Name).OverQuota.Add(1)
			}
			return p
		}
	}
	return nil
}
