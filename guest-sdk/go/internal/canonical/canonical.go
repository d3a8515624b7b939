// Package canonical puts JSON in the form in which the test kits compare it.
package canonical

import (
	"bytes"
	"encoding/json"
	"strings"
)

// JSON sorts keys and leaves numbers as written. Nothing is {}, as at the host.
func JSON(data []byte) string {
	if len(data) == 0 {
		return "{}"
	}
	var v any
	var out strings.Builder
	decoder, encoder := json.NewDecoder(bytes.NewReader(data)), json.NewEncoder(&out)
	decoder.UseNumber()
	encoder.SetEscapeHTML(false)
	if decoder.Decode(&v) != nil || encoder.Encode(v) != nil {
		return string(data)
	}
	return strings.TrimSpace(out.String())
}
