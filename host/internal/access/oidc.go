package access

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/internal/machine"
)

const (
	// A JWT's signature is checked again after trustFor, and maxTrusted are remembered meanwhile.
	trustFor   = time.Minute
	maxTrusted = 10_000
)

// OIDC names an issuer whose JWTs hold as tokens. Package host describes its fields.
type OIDC struct {
	Issuer, Audience string
	Claim            string
	Groups           map[string]string
	GroupsClaim      string
}

func (o *OIDC) check() error {
	u, err := url.Parse(o.Issuer)
	if err != nil || u.Host == "" || !private(u) {
		return fmt.Errorf("the OIDC issuer %q must be an https URL, as in its tokens' iss", o.Issuer)
	}
	if o.Audience == "" {
		return errors.New("an OIDC issuer needs an audience, or the tokens that it gives for other services would hold here")
	}
	for group, role := range o.Groups {
		if err := (&Grant{Role: Role(role)}).Check(); err != nil {
			return fmt.Errorf("the OIDC group %q: %w", group, err)
		}
	}
	return nil
}

// private reports whether nobody on the way can change what a URL gives.
func private(u *url.URL) bool {
	return u.Scheme == "https" || u.Scheme == "http" && machine.IsLoopback(u.Hostname())
}

// IsJWT reports whether a secret has the form of one.
func IsJWT(secret []byte) bool { return bytes.Count(secret, []byte{'.'}) == 2 }

// Issuer checks JWTs. It calls the issuer only once one has come, and is safe for concurrent use.
type Issuer struct {
	OIDC
	keys *issuerKeys

	mu      sync.Mutex
	trusted map[hash]trust
	usages  map[subject]*Usage // Or each new JWT, and each spelling of one, would have a quota of its own.
}

type subject struct {
	name    string
	maxRate float64
	maxOpen int64
}

type trust struct {
	caller *Caller
	since  time.Time
}

// NewIssuer checks the settings, and calls nobody.
func NewIssuer(o OIDC) (*Issuer, error) {
	o.Claim, o.GroupsClaim = cmp.Or(o.Claim, "wasmactor"), cmp.Or(o.GroupsClaim, "groups")
	return &Issuer{OIDC: o, keys: newIssuerKeys(o.Issuer), trusted: map[hash]trust{}, usages: map[subject]*Usage{}}, o.check()
}

var asymmetric = []string{oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA}

// Find returns whose a JWT is.
func (i *Issuer) Find(ctx context.Context, jwt []byte) (*Caller, *problem.Problem) {
	h := sha256.Sum256(jwt)
	i.mu.Lock()
	known := i.trusted[h]
	i.mu.Unlock()
	if known.caller != nil && time.Since(known.since) < trustFor {
		return known.caller, nil
	}
	t, p := i.verify(ctx, string(jwt))
	if p != nil {
		return nil, p
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if known = i.trusted[h]; known.caller == nil {
		known.caller = NewCaller(t)
		who := subject{t.Name, t.MaxRate, t.MaxOpen}
		known.caller.Usage = cmp.Or(i.usages[who], known.caller.Usage)
		remember(i.usages, who, known.caller.Usage)
	}
	remember(i.trusted, h, trust{known.caller, time.Now()})
	return known.caller, nil
}

// remember forgets another at random, if that is needed to stay within maxTrusted.
func remember[K comparable, V any](all map[K]V, key K, value V) {
	delete(all, key)
	for other := range all {
		if len(all) < maxTrusted {
			break
		}
		delete(all, other)
	}
	all[key] = value
}

func (i *Issuer) verify(ctx context.Context, jwt string) (t Token, _ *problem.Problem) {
	check := &signatureCheck{keys: i.keys}
	verified, err := oidc.NewVerifier(i.Issuer, check, &oidc.Config{ClientID: i.Audience, SupportedSigningAlgs: asymmetric}).Verify(ctx, jwt)
	var claims map[string]jsontext.Value
	switch {
	case check.unreachable != nil:
		return t, problem.New(problem.Unavailable, "issuer_unreachable", "the JWT cannot be checked now, since its issuer's keys could not be read: %v", check.unreachable)
	case err != nil || verified.Claims(&claims) != nil:
		return t, Unauthorized("the token is not a valid JWT of the configured issuer: %.300v", err)
	}
	t = Token{Name: "oidc:" + verified.Subject, Expires: verified.Expiry.UTC()}
	if t.Grant, err = i.grantOf(claims); err != nil {
		return t, problem.New(problem.Forbidden, "forbidden", "the JWT of %.200q is valid, but %v", verified.Subject, err)
	}
	return t, nil
}

func (i *Issuer) grantOf(claims map[string]jsontext.Value) (g Grant, err error) {
	if claim := claims[i.Claim]; claim != nil {
		var text string // Some issuers' claims can only be text.
		if json.Unmarshal(claim, &text) == nil {
			claim = []byte(text)
		}
		if claim.Kind() != '{' {
			g.Role = Role(claim)
		} else if err := decode(claim, &g); err != nil {
			return g, fmt.Errorf("its claim %q is not a role and a scope: %w", i.Claim, err)
		}
		return g, g.Check()
	}
	groups := make([]string, 1)
	if claim := claims[i.GroupsClaim]; json.Unmarshal(claim, &groups[0]) != nil {
		_ = json.Unmarshal(claim, &groups) // Anything else names no group.
	}
	for _, g.Role = range []Role{Admin, Call, Read} {
		if slices.ContainsFunc(groups, func(group string) bool { return strings.EqualFold(i.Groups[group], string(g.Role)) }) {
			return g, nil
		}
	}
	return g, fmt.Errorf("it has no claim %q, and no group in %q that has a role here; ask whoever runs the issuer for one", i.Claim, i.GroupsClaim)
}
