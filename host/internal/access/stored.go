package access

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/store/entry"
)

const (
	// HostSetting, with a host's name, holds the hash of its admin token.
	HostSetting = catalog.ClusterSetting + "admin/"
	// tokenSetting, with a token's hash in hex, holds the token. A secret has 130 random bits, so a fast hash is enough.
	tokenSetting = catalog.ClusterSetting + "token/"
	// prefix lets people and secret scanners recognise a token.
	prefix = "wat_"
	// maxTokens bounds what every host holds in memory, and goes through at each change of a setting.
	maxTokens = 10_000
	maxName   = 128
	idLength  = 16
)

// Issued reports whether a secret has the form of those that [Issue] makes.
func Issued(secret []byte) bool { return bytes.HasPrefix(secret, []byte(prefix)) }

// Issue makes the token that a request describes. Only the setting is to be stored.
func Issue(request []byte, now time.Time) (secret string, t Token, _ *entry.Setting, _ error) {
	var asked struct {
		Name string `json:"name"`
		Grant
		ExpiresIn *string `json:"expires_in"`
	}
	if err := decode(request, &asked); err != nil {
		return "", t, nil, fmt.Errorf(`%w; a token is like {"name":"shop","role":"call","types":["order"],"expires_in":"720h"}`, err)
	}
	if err := cmp.Or(checkName(asked.Name), asked.Check()); err != nil {
		return "", t, nil, err
	}
	secret = prefix + rand.Text()
	hash := sha256.Sum256([]byte(secret))
	name := hex.EncodeToString(hash[:])
	t = Token{ID: name[:idLength], Name: asked.Name, Grant: asked.Grant, Created: now.UTC().Truncate(time.Millisecond)}
	if asked.ExpiresIn != nil {
		life, err := schedule.ParseDuration(*asked.ExpiresIn)
		if err == nil && life <= 0 {
			err = errors.New("it must be more than zero; leave it out for a token that lasts")
		}
		if t.Expires = t.Created.Add(life); err != nil {
			return "", t, nil, fmt.Errorf("expires_in: %w", err)
		}
	}
	value, err := json.Marshal(t)
	return secret, t, &entry.Setting{Name: tokenSetting + name, Value: value}, err
}

func checkName(name string) error {
	if strings.TrimSpace(name) == "" || len(name) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("the token's name must have 1 to %d bytes and no control character; say who will hold it", maxName)
	}
	return nil
}

// Adding returns the entries that store a token, and remove those that have expired.
func (k *Keyring) Adding(c *catalog.Catalog, token *entry.Setting, now time.Time) (changes []*entry.Setting, _ *problem.Problem) {
	live := 0
	for name, t := range k.stored(c) {
		if t.Expired(now) {
			changes = append(changes, &entry.Setting{Name: name})
		} else if name != token.Name {
			live++
		}
	}
	if live >= maxTokens {
		return nil, problem.New(problem.Conflict, "too_many_tokens", "there are %d tokens, which is the limit; revoke some, or let an OIDC issuer give users theirs", live)
	}
	return append(changes, token), nil
}

// Revoking returns the entry that removes the token with an id, or the only one with that name.
func (k *Keyring) Revoking(c *catalog.Catalog, which string) (*entry.Setting, Token, *problem.Problem) {
	var setting string
	var found Token
	var names, ids []string
	for name, t := range k.stored(c) {
		if t.ID == which {
			return &entry.Setting{Name: name}, *t, nil
		}
		if names = append(names, t.Name); t.Name == which {
			setting, found, ids = name, *t, append(ids, t.ID)
		}
	}
	switch len(ids) {
	case 0:
		missing := problem.NoSuch("unknown_token", "token", which, names)
		_, nearest, _ := strings.Cut(missing.Detail, "; nearest first") // What was given may be a secret, and is not to be repeated.
		missing.Detail = "no token has that id or name, and a secret is neither; a host's own is replaced by restarting it with another"
		if nearest != "" {
			missing.Detail += "; nearest first" + nearest
		}
		return nil, found, missing
	case 1:
		return &entry.Setting{Name: setting}, found, nil
	}
	return nil, found, problem.New(problem.Conflict, "ambiguous_token", "%d tokens are named %q; revoke one by its id: %s", len(ids), which, strings.Join(ids, ", "))
}

// List returns the tokens that have not expired, by a key that sorts them by name.
func (k *Keyring) List(c *catalog.Catalog, now time.Time) map[string]*Token {
	all := map[string]*Token{}
	for _, t := range k.stored(c) {
		if !t.Expired(now) {
			all[t.Name+"\x00"+t.ID] = t
		}
	}
	return all
}
