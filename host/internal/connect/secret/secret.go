// Package secret keeps operators' credentials out of what other systems answer.
package secret

import (
	"cmp"
	"encoding/base64"
	"html"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// Hiding every "2" because of "X-Key-Version: 2" would ruin answers, so values under minSecret
// bytes stay. So do a credential's parts under minPart, such as the cookie lang=en-US.
const minSecret, minPart = 4, 8

var public = []string{"accept", "accept-language", "content-type", "user-agent"}

// Set is secrets in each spelling that a server may echo, longest first.
type Set []string

// OfRequest returns the secrets in a URL and in the headers that go with it: the
// password, and the values that are named like a credential or look random.
func OfRequest(u *url.URL, headers map[string]string) (s Set) {
	if u.User != nil {
		s.addHeader("Authorization", BasicAuth(u.User))
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		name, value, named := strings.Cut(pair, "=")
		if !named {
			name, value = "", name
		}
		name, _ = url.QueryUnescape(name)      // What is malformed has no name.
		decoded, _ := url.QueryUnescape(value) // Nor a second spelling.
		if namesCredential(name) || looksRandom(cmp.Or(decoded, value)) {
			s.add(value, true)
			s.add(decoded, true)
		}
	}
	for name, value := range headers {
		if !slices.Contains(public, strings.ToLower(name)) {
			s.addHeader(name, strings.TrimSpace(value))
		}
	}
	s.sort()
	return s
}

// BasicAuth is the Authorization header that a URL's user stands for.
func BasicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

// addHeader adds the value and its parts: the token of "Bearer TOKEN", a cookie's value, a password.
func (s *Set) addHeader(name, value string) {
	scheme, rest, spaced := strings.Cut(value, " ")
	basic := spaced && strings.EqualFold(scheme, "Basic")
	credential := namesCredential(name) || basic || spaced && namesCredential(scheme)
	s.add(value, credential)
	if spaced && !strings.Contains(scheme, "=") {
		value = strings.TrimSpace(rest)
		s.add(value, credential)
	}
	if pair, err := base64.StdEncoding.DecodeString(value); err == nil && basic {
		user, password, _ := strings.Cut(string(pair), ":")
		s.add(password, true)
		s.add(user, len(password) < minSecret) // Then the key is the user's name.
	}
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ';' || r == ',' }) {
		if field, v, ok := strings.Cut(part, "="); ok {
			v = strings.Trim(v, `" `)
			s.add(v, namesCredential(field) || credential && len(v) >= minPart)
		}
	}
}

func (s *Set) add(value string, credential bool) {
	if len(value) < minSecret || !credential && !looksRandom(value) {
		return
	}
	quoted := strconv.Quote(value)
	for _, spelling := range []string{
		value, url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value), quoted[1 : len(quoted)-1],
		strings.ReplaceAll(value, "/", `\/`), base64.RawStdEncoding.EncodeToString([]byte(value)),
	} {
		if !slices.Contains(*s, spelling) {
			*s = append(*s, spelling)
		}
	}
}

// Hide replaces each secret in text with [Mark].
func (s Set) Hide(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, Mark)
	}
	return text
}

// WithPath adds the parts of a URL's path that look random, which is where chat services keep their webhooks' keys.
func (s Set) WithPath(u *url.URL) Set {
	for part := range strings.SplitSeq(u.Path, "/") {
		s.add(part, false)
	}
	s.sort()
	return s
}

func (s Set) sort() { slices.SortFunc(s, func(a, b string) int { return len(b) - len(a) }) }

// ShownURL is u without its user, its query, its fragment, and the parts of its path that look random.
func ShownURL(u *url.URL) string {
	parts := strings.Split(u.EscapedPath(), "/")
	for i, part := range parts {
		if plain, _ := url.PathUnescape(part); looksRandom(plain) { // It was escaped a moment ago.
			parts[i] = Mark
		}
	}
	shown := (&url.URL{Scheme: u.Scheme, Host: u.Host}).String() + strings.Join(parts, "/")
	if u.RawQuery != "" {
		shown += "?" + Mark
	}
	return shown
}

// ShownHeaders is the headers without their values.
func ShownHeaders(headers map[string]string) map[string]string {
	shown := maps.Clone(headers)
	for name := range shown {
		shown[name] = Mark
	}
	return shown
}

// Shown is what is shown of a setting that is secret as a whole.
func Shown(value string) string {
	if value == "" {
		return ""
	}
	return Mark
}

// Astray reports whether a server's URL looks as if a bare /, ? or # had moved the rest of its password to a part that is shown.
func Astray(text string) bool {
	_, rest, _ := strings.Cut(text, "://")
	end := strings.IndexAny(rest, "/?#")
	return end >= 0 && strings.ContainsAny(rest[end:], "@#")
}
