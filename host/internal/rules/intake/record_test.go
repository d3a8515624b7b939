package intake

import (
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/store/entry"
)

func TestARecordIsReadOrItsDeadLetterSaysWhyNot(t *testing.T) {
	types, err := (&catalog.Catalog{Types: map[string]*catalog.Type{}}).After(&entry.Deploy{Type: "t", Version: 1, Manifest: []byte(`{"type":"t","commands":{"c":{}}}`)})
	if err != nil {
		t.Fatal(err)
	}
	for value, cause := range map[string]string{
		"\ufeff\r\n{}\r\n\r\n":  "",
		"\ufeff\r\n":            "no value",
		"\xff\xfe{\x00}\x00":    "UTF-16",
		"\x00{\x00}":            "UTF-16",
		"\"caf\xe9\"":           "UTF-8",
		"{}\n{}":                "more after the value",
		"\x00\x00\x00\x00\x07a": "schema_registry",
	} {
		m := Arrival(types, entry.NewMinter(1, 1), "s", &Record{To: abi.Address{Type: "t", ID: "a"}, Command: "c", Body: []byte(value)}).Message
		if dead := m.Place == entry.Dead; dead != (cause != "") || !strings.Contains(m.Outcome.Detail, cause) || !dead && string(m.Body) != "{}" {
			t.Errorf("%q gives %s, %q; want %q", value, m.Body, m.Outcome.Detail, cause)
		}
	}
}
