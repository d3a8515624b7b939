// Package secret keeps operators' credentials out of what other systems answer.
package secret

import (
	"encoding/base64"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// Hiding every "2" because of "X-Version: 2" would ruin answers, so short values
// stay: those under minCredential, and under minOther unless named like a credential.
const minCredential, minOther = 4, 8

var (
	credential = regexp.MustCompile(`(?i)auth|key|token|secret|pass|pwd|sig|cookie|session|cred`)
	public     = []string{"accept", "accept-language", "content-type", "user-agent"}
)

// Set is secrets in each spelling that a server may echo, longest first.
type Set []string

// OfRequest returns the secrets in a URL and in the headers that go with it.
func OfRequest(u *url.URL, headers map[string]string) (s Set) {
	if u.User != nil {
		s.addHeader("Authorization", BasicAuth(u.User))
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		name, value, named := strings.Cut(pair, "=")
		if !named {
			value = name
		}
		s.add(name, value)
		if decoded, err := url.QueryUnescape(value); err == nil {
			s.add(name, decoded)
		}
	}
	for name, value := range headers {
		if !slices.Contains(public, strings.ToLower(name)) {
			s.addHeader(name, strings.TrimSpace(value))
		}
	}
	slices.SortFunc(s, func(a, b string) int { return len(b) - len(a) })
	return s
}

// BasicAuth is the Authorization header that a URL's user stands for.
func BasicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

// addHeader adds the value and its parts: the token of "Bearer TOKEN", a cookie's value, a password.
func (s *Set) addHeader(name, value string) {
	s.add(name, value)
	if scheme, rest, ok := strings.Cut(value, " "); ok && !strings.Contains(scheme, "=") {
		value = strings.TrimSpace(rest)
		s.add(name, value)
		if pair, err := base64.StdEncoding.DecodeString(value); err == nil && strings.EqualFold(scheme, "Basic") {
			user, password, _ := strings.Cut(string(pair), ":")
			if s.add(name, password); password == "" { // Then the key is the user's name.
				s.add(name, user)
			}
		}
	}
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ';' || r == ',' }) {
		if field, v, ok := strings.Cut(part, "="); ok {
			s.add(field, strings.Trim(v, `" `))
		}
	}
}

func (s *Set) add(name, value string) {
	if len(value) < minCredential || len(value) < minOther && !credential.MatchString(name) {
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

// ShownURL is u without its user, the values in its query and its fragment.
func ShownURL(u *url.URL) string {
	shown := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}
	if u.RawQuery != "" {
		shown.RawQuery = Mark
	}
	return shown.String()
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
