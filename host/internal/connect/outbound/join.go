package outbound

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// join adds a checked path to an endpoint's URL.
func join(base *url.URL, guest string) string {
	path, query, _ := strings.Cut(guest, "?")
	whole := base.EscapedPath()
	if path != "" {
		whole = strings.TrimSuffix(whole, "/") + escape(path, `"<>[]^{|}`+"`")
	}
	if query = joinQueries(base.RawQuery, escape(query, `"<>\;`)); query != "" { // To some servers ; is &.
		whole += "?" + query
	}
	return (&url.URL{Scheme: base.Scheme, User: base.User, Host: base.Host}).String() + whole
}

// joinQueries drops the guest's parameters that the endpoint sets, since servers differ on which of two counts.
func joinQueries(own, guest string) string {
	if own == "" || guest == "" {
		return own + guest
	}
	var taken []string
	for pair := range strings.SplitSeq(own, "&") {
		taken = append(taken, nameOf(pair))
	}
	for pair := range strings.SplitSeq(guest, "&") {
		if !slices.Contains(taken, nameOf(pair)) {
			own += "&" + pair
		}
	}
	return own
}

// nameOf is the same for the names that some servers take as one: "key", "KEY", "k%65y" and "key[]".
func nameOf(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	if decoded, err := url.QueryUnescape(name); err == nil {
		name = decoded
	}
	return strings.ToLower(strings.TrimSuffix(name, "[]"))
}

// escape percent-encodes the signs and all that is not ASCII, and keeps the escapes that text has.
func escape(text, signs string) string {
	escaped := make([]byte, 0, len(text))
	for _, c := range []byte(text) {
		if c >= 0x80 || strings.IndexByte(signs, c) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}
