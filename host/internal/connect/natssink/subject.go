package natssink

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
)

// The subjects of requests on a host's own port start with one of these tokens.
const (
	Ask  = "ask"
	Tell = "tell"
)

// IsInbox reports whether a subject is for replies. A port replies on no other, and no sink publishes there.
func IsInbox(subject string) bool { return strings.HasPrefix(subject, "_INBOX") }

// maxTemplate, with each field once, keeps a subject within the 4 KiB that a server takes.
const maxTemplate = 256

var (
	fields = map[string]func(*feed.Entry) string{
		"{type}": func(e *feed.Entry) string { return e.Type },
		"{name}": func(e *feed.Entry) string { return e.Name },
		"{key}":  func(e *feed.Entry) string { return e.Key },
	}
	literal = regexp.MustCompile(`^[^\pC\pZ*>{}]+$`)
)

// template is a subject's tokens, of which some stand for an entry's fields.
type template []string

func parseTemplate(text string) (template, error) {
	if text == "" || len(text) > maxTemplate {
		return nil, fmt.Errorf(`the subject must have 1 to %d bytes, like "orders.{name}.{key}"`, maxTemplate)
	}
	tokens := strings.Split(text, ".")
	for _, token := range tokens {
		if fields[token] == nil && !literal.MatchString(token) || fields[token] != nil && strings.Count(text, token) > 1 {
			return nil, fmt.Errorf("the subject's token %q must be text with no space, *, > or brace, or else {type}, {name} or {key}, each at most once", token)
		}
	}
	switch {
	case tokens[0] == "{key}":
		return nil, errors.New("the subject cannot start with {key}, which would let users choose whom it reaches; put a name first")
	case text[0] == '$':
		return nil, errors.New("subjects that start with $ are the server's own; choose another")
	}
	return tokens, nil
}

func (t template) of(e *feed.Entry) string {
	subject := make([]byte, 0, 128)
	for _, token := range t {
		if field := fields[token]; field != nil {
			subject = appendToken(subject, field(e))
		} else {
			subject = append(subject, token...)
		}
		subject = append(subject, '.')
	}
	return string(subject[:len(subject)-1])
}

// appendToken makes any text one token, and no two texts the same one.
func appendToken(b []byte, text string) []byte {
	if text == "" {
		return append(b, '%')
	}
	for _, c := range []byte(text) {
		if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_' {
			b = append(b, c)
		} else {
			b = fmt.Appendf(b, "%%%02X", c)
		}
	}
	return b
}

// filter matches every subject that t can give.
func (t template) filter() string {
	return strings.NewReplacer("{type}", "*", "{name}", "*", "{key}", "*").Replace(strings.Join(t, "."))
}
