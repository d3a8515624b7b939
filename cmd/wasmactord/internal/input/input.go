// Package input reads the text or JSON that a command line gives or points to.
package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	strict "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBytes stops a mistaken @FILE from filling memory. It is far above what a
// host takes, so that the host states its own limit.
const maxBytes = 64 << 20

// Text returns arg itself, the file named by @FILE, or stdin for "-". A
// byte-order mark is dropped, and UTF-16 that starts with one becomes UTF-8.
func Text(arg string, stdin io.Reader) ([]byte, error) {
	source := io.Reader(strings.NewReader(arg))
	if arg == "-" {
		source = stdin
	} else if path, ok := strings.CutPrefix(arg, "@"); ok {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", NameOf(arg), err)
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%s is over %d MiB, more than any host takes; split it", NameOf(arg), maxBytes>>20)
	}
	return text, nil
}

// File is [Text] for a file that a person may have written.
func File(path string) ([]byte, error) { return Text("@"+path, nil) }

const literal = "the argument"

// NameOf says, for a message, where [Text] reads from.
func NameOf(arg string) string {
	if path, ok := strings.CutPrefix(arg, "@"); ok {
		return path
	} else if arg == "-" {
		return "standard input"
	}
	return literal
}

// JSON is [Text] that must be JSON as a host takes it: in UTF-8, and with no key repeated. Blank input gives nil.
func JSON(arg string, stdin io.Reader) (json.RawMessage, error) {
	text, err := Text(arg, stdin)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	var value jsontext.Value
	if err := strict.Unmarshal(text, &value); err != nil {
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			err = syntax.Err
			if errors.Is(err, jsontext.ErrDuplicateName) {
				err = fmt.Errorf("the key %q is given twice", syntax.JSONPointer.LastToken())
			}
			if before := bytes.Count(text[:syntax.ByteOffset], []byte{'\n'}); before > 0 {
				err = fmt.Errorf("line %d: %w", before+1, err)
			}
		}
		if NameOf(arg) == literal {
			err = fmt.Errorf(`%w; quote it for the shell, as in '{"by":1}', or pass @FILE`, err)
		}
		return nil, fmt.Errorf("%s is not JSON: %w", NameOf(arg), err)
	}
	return json.RawMessage(value), nil
}
