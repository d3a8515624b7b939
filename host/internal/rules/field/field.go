// Package field picks values out of JSON by a dotted path, for filters and indexes.
package field

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

const maxPath = 256

// Check says what is wrong with a path.
func Check(path string) error {
	if len(path) > maxPath || slices.Contains(strings.Split(path, "."), "") {
		return fmt.Errorf(`%.300q is not a field; give its name, or a path of up to %d bytes such as "address.city"`, path, maxPath)
	}
	return nil
}

type reader struct {
	input bytes.Buffer
	jsontext.Decoder
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// Values visits the [Text] of each value at a path, or of the document itself if that is
// empty. An array on the way stands for each of its elements. An object is no value.
func Values(document []byte, path string, visit func(text string)) {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	r.input = *bytes.NewBuffer(document)
	r.Reset(&r.input, jsontext.AllowDuplicateNames(true)) // It was checked when it came.
	r.walk(path, visit)
}

func (r *reader) walk(path string, visit func(string)) (ok bool) {
	kind := r.PeekKind()
	if kind != '[' && (kind != '{' || path == "") {
		raw, err := r.ReadValue()
		if err == nil && path == "" && kind != '{' {
			visit(Text(raw))
		}
		return err == nil
	}
	wanted, rest, _ := strings.Cut(path, ".")
	_, err := r.ReadToken()
	for ok = err == nil; ok && r.PeekKind() != ']' && r.PeekKind() != '}'; {
		if kind == '[' {
			ok = r.walk(path, visit)
		} else if name, err := r.ReadToken(); err == nil && name.String() == wanted {
			ok = r.walk(rest, visit)
		} else {
			ok = err == nil && r.SkipValue() == nil
		}
	}
	_, err = r.ReadToken()
	return ok && err == nil
}

// Text is a quotation mark and a string's content, or else the value as JSON has it, with one spelling for each number.
func Text(scalar jsontext.Value) string {
	switch scalar.Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote([]byte{'"'}, scalar)
		return string(text)
	case '0':
		if n, err := strconv.ParseFloat(string(scalar), 64); err == nil && n == 0 {
			return "0"
		} else if err == nil && bytes.ContainsAny(scalar, ".eE") {
			return strconv.FormatFloat(n, 'f', -1, 64)
		}
	}
	return string(scalar)
}

// Meanings returns the [Text] of each value that a query string could mean: a string, and perhaps a number, a boolean or null.
func Meanings(typed string) []string {
	meanings := []string{`"` + typed}
	if v := jsontext.Value(typed); v.IsValid() && typed == strings.TrimSpace(typed) && !strings.ContainsAny(typed, `"[{`) {
		meanings = append(meanings, Text(v))
	}
	return meanings
}
