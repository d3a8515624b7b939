package codec

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// special marks the first of eight bytes that is a quote, a backslash, a
// control or not ASCII. Bytes after that one may be marked wrongly.
func special(w uint64) uint64 {
	return (w | (w - lowBits*' ') | (w ^ lowBits*'"' - lowBits) | (w ^ lowBits*'\\' - lowBits)) & highBits
}

func plain(c byte) bool { return c-' ' < utf8.RuneSelf-' ' && c != '"' && c != '\\' }

// AppendString appends s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendString(b []byte, s string) []byte {
	n, i := len(b), 0
	if cap(b)-n < len(s)+2 {
		b = append(b, make([]byte, len(s)+2)...)
	}
	b = b[:n+len(s)+2]
	b[n] = '"'
	in, out := bytesOf(s), b[n+1:]
	for ; i+8 <= len(in); i += 8 {
		w := binary.LittleEndian.Uint64(in[i:])
		if special(w) != 0 {
			break
		}
		binary.LittleEndian.PutUint64(out[i:], w)
	}
	for ; i < len(in); i++ {
		if !plain(in[i]) {
			return appendEscaped(b[:n+1+i], s[i:])
		}
		out[i] = in[i]
	}
	out[i] = '"'
	return b
}

const (
	escapeLetters = `"\bfnrt/`
	escapedBytes  = "\"\\\b\f\n\r\t/"
	hexDigits     = "0123456789abcdef"
)

func appendEscaped(b []byte, s string) []byte {
	for _, r := range s {
		if r >= ' ' && r != '"' && r != '\\' {
			b = utf8.AppendRune(b, r)
		} else if i := strings.IndexByte(escapedBytes, byte(r)); i >= 0 {
			b = append(b, '\\', escapeLetters[i])
		} else {
			b = append(b, '\\', 'u', '0', '0', hexDigits[r>>4], hexDigits[r&15])
		}
	}
	return append(b, '"')
}

// shareLimit is the largest input whose strings share one copy of it. That
// saves an allocation for each, and a string that is kept pins the whole copy.
const shareLimit = 256

// string reads the string whose opening quote is at i.
func (d *Decoder) string(i int, s *string) int {
	end, escaped := d.stringEnd(i)
	switch {
	case end < 0:
	case escaped:
		*s = unescape(d.in[i+1 : end-1])
	case len(d.in) > shareLimit:
		*s = string(d.in[i+1 : end-1])
	default:
		if d.shared == "" {
			d.shared = string(d.in)
		}
		*s = d.shared[i+1 : end-1]
	}
	return end
}

// stringEnd checks the string that opens at i, and returns the position after it.
func (d *Decoder) stringEnd(i int) (end int, escaped bool) {
	in := d.in
	for i++; i < len(in); i++ {
		if i+8 <= len(in) {
			marks := special(binary.LittleEndian.Uint64(in[i:]))
			if marks == 0 {
				i += 7
				continue
			}
			i += bits.TrailingZeros64(marks) >> 3
		}
		switch c := in[i]; {
		case c == '"':
			return i + 1, escaped
		case c < ' ':
			return d.malformed(i), false
		case c == '\\':
			escaped = true
			if _, ok := unicodeEscape(in[i:]); ok {
				i += 5
			} else if i++; i == len(in) || strings.IndexByte(escapeLetters, in[i]) < 0 {
				return d.malformed(i), false
			}
		}
	}
	return d.malformed(len(in)), false
}

// unicodeEscape reads \uXXXX from the start of b.
func unicodeEscape(b []byte) (rune, bool) {
	if len(b) < 6 || b[0] != '\\' || b[1] != 'u' {
		return 0, false
	}
	r, err := strconv.ParseUint(view(b[2:6]), 16, 16)
	return rune(r), err == nil
}

// unescape decodes the inside of a string that stringEnd has checked.
func unescape(in []byte) string {
	out := make([]byte, 0, len(in))
	for i := 0; i < len(in); i++ {
		if in[i] != '\\' {
			out = append(out, in[i])
			continue
		}
		r, ok := unicodeEscape(in[i:])
		if !ok {
			i++
			out = append(out, escapedBytes[strings.IndexByte(escapeLetters, in[i])])
			continue
		}
		i += 5
		if low, ok := unicodeEscape(in[i+1:]); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
			r = utf16.DecodeRune(r, low)
			i += 6
		}
		out = utf8.AppendRune(out, r)
	}
	return view(out)
}
