package host

import (
	"errors"
	"net"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/api/httpapi"
)

// Access says who may call. It needs a Token, or LoopbackOnly.
type Access struct {
	// Token is this host's admin token. Other hosts' hold too, and those made through the API. With none, every caller is an admin.
	Token string
	// LoopbackOnly needs a loopback listener, and refuses a Host or Origin header that names anything else.
	LoopbackOnly bool
	// Origins are those whose pages may call from a browser, such as https://shop.example, or * for all.
	Origins []string
	// OIDC, if set, makes an issuer's JWTs hold as tokens.
	OIDC *OIDC
}

// OIDC names an OpenID Connect issuer, and says how its JWTs get their roles.
type OIDC struct {
	// Issuer is its URL, exactly as in its tokens' iss. Audience must be among their aud.
	Issuer, Audience string
	// Claim names the claim that holds a token's role and scope, as POST /v1/tokens takes them. The default is "wasmactor".
	Claim string
	// Groups gives a role to each group in GroupsClaim, by default "groups", for JWTs that lack Claim.
	Groups      map[string]string
	GroupsClaim string
}

// Check says what is wrong with Origins or OIDC, as serving would.
func (a Access) Check() error {
	_, err := a.parse()
	return err
}

func (a Access) parse() (parsed httpapi.Access, err error) {
	parsed = httpapi.Access{Token: a.Token, LoopbackOnly: a.LoopbackOnly}
	if a.OIDC != nil {
		if parsed.Issuer, err = access.NewIssuer(access.OIDC(*a.OIDC)); err != nil {
			return parsed, err
		}
	}
	parsed.Origins, err = httpapi.ParseOrigins(a.Origins)
	return parsed, err
}

func (h *Host) allow(a Access, ln net.Listener) (none httpapi.Access, _ error) {
	if a.Token == "" && !a.LoopbackOnly {
		return none, errors.New("serving needs a token, or LoopbackOnly")
	}
	if addr, ok := ln.Addr().(*net.TCPAddr); a.LoopbackOnly && ok && !addr.IP.IsLoopback() {
		return none, errors.New("LoopbackOnly needs a listener on 127.0.0.1 or [::1], not " + addr.String())
	}
	allowed, err := a.parse()
	if allowed.Issuer != nil && err == nil { // A JWT's quotas count on all ports together.
		shared, _ := h.issuers.LoadOrStore(a.OIDC, allowed.Issuer)
		allowed.Issuer = shared.(*access.Issuer)
	}
	return allowed, err
}
