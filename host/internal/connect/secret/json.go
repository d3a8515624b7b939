package secret

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// HideInBody is [Set.Hide] for an answer that may be JSON, whose escapes could
// spell a secret in any way. JSON stays JSON, and keeps its other bytes.
// A number or a field's name is not changed for what it shares with a secret by chance.
func (s Set) HideInBody(body []byte) []byte {
	if len(s) == 0 {
		return body
	}
	if !jsontext.Value(body).IsValid() {
		return []byte(s.Hide(string(body)))
	}
	var hidden []byte
	copied := 0
	for tokens := jsontext.NewDecoder(bytes.NewBuffer(body)); ; {
		if kind := tokens.PeekKind(); kind != '"' && kind != '0' {
			if _, err := tokens.ReadToken(); err != nil {
				return append(hidden, body[copied:]...)
			}
			continue
		}
		raw, _ := tokens.ReadValue() // It is valid.
		text := []byte(raw)
		if raw.Kind() == '"' {
			text, _ = jsontext.AppendUnquote(nil, raw)
		}
		within, count := tokens.StackIndex(tokens.StackDepth())
		if safe := s.hideInToken(string(text), raw.Kind(), within == '{' && count%2 == 1); safe != string(text) {
			end := int(tokens.InputOffset())
			hidden, _ = jsontext.AppendQuote(append(hidden, body[copied:end-len(raw)]...), safe)
			copied = end
		}
	}
}

func (s Set) hideInToken(text string, kind jsontext.Kind, isName bool) string {
	if kind == '0' && !slices.Contains(s, text) || isName && !slices.ContainsFunc(s, func(secret string) bool { return inName(text, secret) }) {
		return text
	}
	return s.Hide(text)
}
