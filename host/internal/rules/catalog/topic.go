package catalog

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Retention is how much of a topic is kept once every subscription has had it.
type Retention struct {
	MaxAge   string  `json:"max_age"`
	MaxBytes *uint64 `json:"max_bytes"` // In each partition.
	Millis   int64   `json:"-"`         // MaxAge, parsed.
}

// AuditTopic is no valid name, so it is nobody else's.
const AuditTopic = "$audit"

var (
	defaultRetention, _ = parseRetention([]byte("{}"))
	auditRetention, _   = parseRetention([]byte(`{"max_age":"9600h","max_bytes":"256MiB"}`))
)

func parseRetention(text []byte) (Retention, error) {
	const form = `a topic's settings are like {"max_age":"72h","max_bytes":"10GiB"}, and null takes one back`
	var given struct {
		MaxAge   *string        `json:"max_age"`
		MaxBytes jsontext.Value `json:"max_bytes"`
	}
	r := Retention{MaxAge: "168h"}
	if err := json.Unmarshal(text, &given, json.RejectUnknownMembers(true)); err != nil {
		return r, fmt.Errorf("%s; %s", schema.Cause(err), form)
	}
	if given.MaxAge != nil {
		r.MaxAge = *given.MaxAge
	}
	age, err := schedule.ParseDuration(r.MaxAge)
	if r.Millis = schedule.Millis(age); err != nil {
		return r, fmt.Errorf("max_age: %w", err)
	}
	if given.MaxBytes != nil && given.MaxBytes.Kind() != 'n' {
		var size string
		if json.Unmarshal(given.MaxBytes, &size) != nil {
			_ = given.MaxBytes.Canonicalize(jsontext.CanonicalizeRawInts(false)) // So that 1e9 is a whole number.
			size = string(given.MaxBytes)
		}
		n, err := humanize.ParseBytes(size)
		// A comma may be a decimal one, and a fraction has probably lost its unit.
		if r.MaxBytes = &n; err != nil || strings.Contains(size, ",") || strings.Contains(size, ".") && strings.Trim(size, "0123456789. ") == "" {
			return r, fmt.Errorf("max_bytes cannot be %.100s; %s", given.MaxBytes, form)
		}
	}
	if age == 0 || r.MaxBytes != nil && *r.MaxBytes == 0 {
		return r, errors.New("a limit of zero would keep nothing; give a larger one, or null for the default")
	}
	return r, nil
}

// Retention returns a topic's.
func (c *Catalog) Retention(topic string) Retention {
	if r, ok := c.Topics[topic]; ok {
		return r
	} else if topic == AuditTopic {
		return auditRetention
	}
	return defaultRetention
}

// PatchTopic returns the entry that lays a JSON merge patch over a topic's settings.
func (c *Catalog) PatchTopic(topic string, patch []byte) (*entry.Setting, error) {
	chosen, err := choices{}.with(c.Settings[topicSetting+topic])
	if err == nil {
		chosen, err = chosen.with(patch)
	}
	if err != nil {
		return nil, errors.New(`a topic's settings must be a JSON object, such as {"max_age":"72h"}`)
	}
	value, err := json.Marshal(chosen, json.Deterministic(true))
	return &entry.Setting{Name: topicSetting + topic, Value: value}, err
}
