package term

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// JSON prints v and a newline. Numbers in a [json.RawMessage] stay as written.
func JSON(w io.Writer, v any, indent bool) error {
	text, err := encode(v, indent)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, text)
	return err
}

func encode(v any, indent bool) (string, error) {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if indent {
		enc.SetIndent("", "  ")
	}
	err := enc.Encode(v)
	return Text(strings.TrimSpace(b.String())), err
}

// List prints {"items":[...]} an item at a time, so that a long list is never
// held in memory.
type List struct {
	w       io.Writer
	started bool
}

const listOpening = `{"items":[`

// NewList returns a list that has printed nothing yet.
func NewList(w io.Writer) *List { return &List{w: w} }

// Add prints one item.
func (l *List) Add(item any) error {
	text, err := encode(item, false)
	if err != nil {
		return err
	}
	before := ","
	if !l.started {
		before, l.started = listOpening, true
	}
	_, err = io.WriteString(l.w, before+text)
	return err
}

// Close ends the list.
func (l *List) Close() error {
	end := "]}\n"
	if !l.started {
		end = listOpening + end
	}
	_, err := io.WriteString(l.w, end)
	return err
}
