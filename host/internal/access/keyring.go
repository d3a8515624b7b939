package access

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
)

type hash = [sha256.Size]byte

// Keyring is the tokens of the control journal, as this host last saw it. The zero value has none.
// One goroutine updates it, while any may read.
type Keyring struct {
	// Now, if not nil, is the clock by which they expire.
	Now func() time.Time

	callers atomic.Pointer[map[hash]*Caller]
}

func (k *Keyring) at(h hash) *Caller {
	if callers := k.callers.Load(); callers != nil {
		return (*callers)[h]
	}
	return nil
}

// Find returns whose a secret is, or nil. Only its hash is compared, so the time that this takes tells nothing.
func (k *Keyring) Find(secret []byte) *Caller { return k.at(sha256.Sum256(secret)) }

// Update takes on a catalog, and ends the callers whose tokens it lacks. It leaves out this host's own
// token, which may be the one that it has just been restarted to replace. A standalone host has no name.
func (k *Keyring) Update(c *catalog.Catalog, self string) {
	next := map[hash]*Caller{}
	for name, value := range c.Settings {
		if h, caller := k.read(name, value); caller != nil {
			next[h] = caller
		}
	}
	for name, value := range c.Settings {
		host, ok := strings.CutPrefix(name, HostSetting)
		if !ok || self == "" || host == self || len(value) != sha256.Size {
			continue
		}
		if next[hash(value)] = k.at(hash(value)); next[hash(value)] == nil {
			next[hash(value)] = HostAdmin(host)
		}
	}
	if before := k.callers.Swap(&next); before != nil {
		for h, caller := range *before {
			if next[h] == nil {
				caller.revoke()
			}
		}
	}
}

// read returns the caller of a setting that holds a token. One with a limit that this release does not know holds for nobody.
func (k *Keyring) read(name string, value []byte) (h hash, _ *Caller) {
	text, ok := strings.CutPrefix(name, tokenSetting)
	if !ok || len(text) != hex.EncodedLen(len(h)) {
		return h, nil
	}
	_, err := hex.Decode(h[:], []byte(text))
	if known := k.at(h); known != nil { // A token never changes.
		return h, known
	}
	var t Token
	if err != nil || json.Unmarshal(value, &t, json.RejectUnknownMembers(true)) != nil {
		return h, nil
	}
	caller := NewCaller(t)
	if k.Now != nil {
		caller.now = k.Now
	}
	return h, caller
}

// stored yields a catalog's tokens, with the names of their settings.
func (k *Keyring) stored(c *catalog.Catalog) iter.Seq2[string, *Token] {
	return func(yield func(string, *Token) bool) {
		for name, value := range c.Settings {
			if _, caller := k.read(name, value); caller != nil && !yield(name, &caller.Token) {
				return
			}
		}
	}
}
