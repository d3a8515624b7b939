package schema

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var asSettings = json.JoinOptions(json.RejectUnknownMembers(true),
	json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFunc(readWhole[int]), json.UnmarshalFunc(readWhole[int64]))))

// ReadSettings refuses a field that into lacks. As for a command, 100.0 and 1e2 are whole numbers.
func ReadSettings(text []byte, into any) error { return json.Unmarshal(text, into, asSettings) }

func readWhole[T int | int64](text []byte, n *T) error {
	number := jsontext.Value(text).Clone()
	_ = number.Canonicalize(jsontext.CanonicalizeRawInts(false)) // It was read as valid.
	return json.Unmarshal(number, n)
}
