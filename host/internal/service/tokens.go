package service

import (
	"cmp"
	"context"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// tokensFormat is the first whose hosts all know these tokens, and keep an audit trail.
const tokensFormat = 4

var changeTokens = mesh.Atomically("tokens", mesh.Freely, func(p *partition.Partition, changes []*entry.Setting) (uint64, *problem.Problem) {
	for _, change := range changes {
		if err := p.Configure(change); err != nil {
			return 0, problem.From(err)
		}
	}
	return p.Catalog().Revision, nil
})

// IssuedToken is a new token, with the secret that nothing keeps.
type IssuedToken struct {
	Secret string `json:"token"`
	access.Token
}

// IssueToken makes the token that a request describes, and returns once it holds on every host that is in touch.
func (s Service) IssueToken(ctx context.Context, request []byte) (issued IssuedToken, _ *problem.Problem) {
	// By a wrong clock it would last too long, and others would be removed as expired.
	if p := s.ConfirmTokens(ctx); p != nil {
		return issued, p
	}
	secret, token, setting, err := access.Issue(request, s.Engine.Now())
	if err != nil {
		return issued, problem.New(problem.Invalid, "invalid_body", "%v", err)
	}
	now, p := s.CurrentCatalog(ctx)
	if p = cmp.Or(p, s.NeedFormat(tokensFormat)); p != nil {
		return issued, p
	}
	changes, p := s.Tokens.Adding(now, setting, s.Engine.Now())
	if p != nil {
		return issued, p
	}
	revision, p := changeTokens.At(ctx, s.Mesh, mesh.ControlSlot, changes)
	if p != nil {
		return issued, p
	}
	return IssuedToken{secret, token}, s.AwaitTokens(ctx, revision, false)
}

// RevokeToken takes a token's id or name, and returns once it holds on no host.
func (s Service) RevokeToken(ctx context.Context, which string) (revoked access.Token, _ *problem.Problem) {
	now, p := s.CurrentCatalog(ctx)
	if p != nil {
		return revoked, p
	}
	removal, revoked, p := s.Tokens.Revoking(now, which)
	if p != nil {
		return revoked, p
	}
	revision, p := changeTokens.At(ctx, s.Mesh, mesh.ControlSlot, []*entry.Setting{removal})
	if p != nil {
		return revoked, p
	}
	return revoked, s.AwaitTokens(ctx, revision, true)
}
